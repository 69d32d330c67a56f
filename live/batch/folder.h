/* An attempt's folder on a node, and its scratch folder. Each has the same path on every node, and
 * nodes may share the disk that it is on. Each function returns false with errno set. */
#ifndef TQ_LIVE_BATCH_FOLDER_H
#define TQ_LIVE_BATCH_FOLDER_H

#include "live/launcher/briefing.h"

/* True also if the caller's user has it already. */
bool tq_make_own_folder(const char *path);

/* Into the attempt's folder. */
bool tq_write_briefed_files(const struct tq_briefing *briefing);

#endif
