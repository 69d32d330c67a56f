#include "live/local/cgroup_pool.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "live/system.h"

#define FOLDER_PREFIX "twinq-%012" PRIx64 "-"
#define LIFE_PREFIX FOLDER_PREFIX "%06" PRIx32 "-"

struct tq_cgroup tq_cgroup_pool_describe(const struct tq_cgroup_pool *pool, uint64_t number,
                                         char name[TQ_CGROUP_NAME_SIZE])
{
    struct tq_cgroup cgroup = pool->hierarchy.cgroup;
    snprintf(name, TQ_CGROUP_NAME_SIZE, LIFE_PREFIX "%" PRIu64, pool->folder_mark, pool->life_mark,
             number);
    cgroup.name = tq_hierarchy_is_usable(&pool->hierarchy) ? name : NULL;
    return cgroup;
}

static void cut_out(struct tq_cgroup_pool *pool, size_t first, size_t count)
{
    struct tq_lent_cgroup *spares = pool->spares.items;
    pool->spares.count -= count;
    memmove(spares + first, spares + first + count, (pool->spares.count - first) * sizeof *spares);
}

bool tq_cgroup_pool_take(struct tq_cgroup_pool *pool, struct tq_lent_cgroup *wanted)
{
    for (size_t i = pool->spares.count; i-- > 0;) {
        const struct tq_lent_cgroup *spare = &pool->spares.items[i];
        if (spare->millicores == wanted->millicores && spare->memory_mib == wanted->memory_mib) {
            wanted->number = spare->number;
            cut_out(pool, i, 1);
            return true;
        }
    }
    return false;
}

static void remove_numbered(const struct tq_cgroup_pool *pool, uint64_t number)
{
    char name[TQ_CGROUP_NAME_SIZE];
    struct tq_cgroup cgroup = tq_cgroup_pool_describe(pool, number, name);
    tq_cgroup_remove(&cgroup);
}

void tq_cgroup_pool_give_back(struct tq_cgroup_pool *pool, struct tq_lent_cgroup lent)
{
    lent.spare_since_ms = tq_steady_ms();
    if (!TQ_PUSH(pool->spares, lent))
        remove_numbered(pool, lent.number);
}

void tq_cgroup_pool_expire(struct tq_cgroup_pool *pool, int64_t by_ms)
{
    size_t count = 0;
    for (; count < pool->spares.count && pool->spares.items[count].spare_since_ms <= by_ms; count++)
        remove_numbered(pool, pool->spares.items[count].number);
    if (count)
        cut_out(pool, 0, count);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

void tq_cgroup_pool_sweep(const struct tq_cgroup_pool *pool, const char *const *kept, size_t count)
{
    char folders[TQ_CGROUP_NAME_SIZE], own[TQ_CGROUP_NAME_SIZE];
    snprintf(folders, sizeof folders, FOLDER_PREFIX, pool->folder_mark);
    snprintf(own, sizeof own, LIFE_PREFIX, pool->folder_mark, pool->life_mark);
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++) {
        const struct tq_cgroup *cgroup = &pool->hierarchy.cgroup;
        DIR *parent = tq_cgroup_has_own_folder(cgroup, c) ? opendir(cgroup->parents[c]) : NULL;
        if (!parent)
            continue;
        for (const struct dirent *entry; (entry = readdir(parent));)
            if (strncmp(entry->d_name, folders, strlen(folders)) == 0 &&
                strncmp(entry->d_name, own, strlen(own)) != 0 &&
                !is_among(entry->d_name, kept, count))
                unlinkat(dirfd(parent), entry->d_name, AT_REMOVEDIR);
        closedir(parent);
    }
}
