/* The files of live/web/page, which are built into the program. */
#ifndef TQ_LIVE_WEB_PAGE_FILES_H
#define TQ_LIVE_WEB_PAGE_FILES_H

#include <stdbool.h>

struct tq_page_file {
    const char *text, *media_type;
};

/* False if no file has that path. */
bool tq_page_find(const char *path, struct tq_page_file *file);

#endif
