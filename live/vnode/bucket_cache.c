#include "live/vnode/bucket_cache.h"

#include <errno.h>
#include <fts.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

static bool is_unsent(const FTSENT *entry)
{
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP || entry->fts_errno == ENOENT)
        return false;
    json_t *record = json_load_file(entry->fts_accpath, 0, NULL);
    bool is_sent = json_is_false(json_object_get(record, "Dirty"));
    json_decref(record);
    return !is_sent;
}

struct tq_unsent tq_find_unsent(const char *cache_folder)
{
    char path[PATH_MAX], *paths[] = { path, NULL };
    snprintf(path, sizeof path, "%s/vfsMeta", cache_folder);
    FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct tq_unsent unsent = { .count = !walk };
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (is_unsent(entry) && !unsent.count++)
            snprintf(unsent.example, sizeof unsent.example, "%s", entry->fts_name);
    if (walk)
        fts_close(walk);
    return unsent;
}
