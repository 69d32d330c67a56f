#include "live/web/page_files.h"

#include <string.h>

#include "core/base/array.h"

/* Each file's name and then its text, both with a NUL. An empty name ends them. The Makefile lists
 * the names. */
__asm__(".pushsection .rodata\n"
        ".globl tq_page_files\n"
        "tq_page_files:\n"
        ".irp name, " TQ_PAGE_FILES "\n"
        ".asciz \"\\name\"\n"
        ".incbin \"live/web/page/\\name\"\n"
        ".byte 0\n"
        ".endr\n"
        ".byte 0\n"
        ".popsection");
extern const char tq_page_files[];

static const char *media_type_of(const char *name)
{
    static const char *const types[][2] = { { ".html", "text/html; charset=utf-8" },
                                            { ".css", "text/css; charset=utf-8" },
                                            { ".js", "text/javascript; charset=utf-8" },
                                            { ".svg", "image/svg+xml" } };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < TQ_COUNT_OF(types); i++)
        if (strcmp(ending, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

bool tq_page_find(const char *path, struct tq_page_file *file)
{
    if (*path != '/')
        return false;
    const char *wanted = path[1] ? path + 1 : "index.html";
    if (!(file->media_type = media_type_of(wanted)))
        return false;
    for (const char *name = tq_page_files; *name; name = strchr(file->text, '\0') + 1) {
        file->text = strchr(name, '\0') + 1;
        if (strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}
