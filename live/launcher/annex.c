/* An annex is its counts, a shelf for each node that is sampled, and its runs. */
#include "live/launcher/annex.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/table.h"

#define READ_TRIES 8

struct counts {
    uint64_t node_count, run_count, runs_check, check;
};

struct shelf {
    struct tq_node_samples samples;
    uint64_t check;
};

#define CHECK_OF(part) tq_hash_bytes(1, (part), sizeof *(part) - sizeof(part)->check)

static size_t shelf_count(uint64_t node_count)
{
    return node_count < TQ_MOST_SAMPLED_NODES ? node_count : TQ_MOST_SAMPLED_NODES;
}

static off_t start_of(const struct tq_heading *heading)
{
    return (off_t)(sizeof(struct tq_record_front) + heading->briefing_size);
}

static size_t size_before_shelf(size_t node)
{
    return sizeof(struct counts) + node * sizeof(struct shelf);
}

char *tq_annex_append(char *record, size_t *size, const struct tq_annex *annex)
{
    size_t lead = size_before_shelf(shelf_count(annex->node_count));
    size_t runs_size = annex->run_count * sizeof *annex->runs;
    struct counts counts = { .node_count = annex->node_count,
                             .run_count = annex->run_count,
                             .runs_check = tq_hash_bytes(0, annex->runs, runs_size) };
    counts.check = CHECK_OF(&counts);
    char *longer = realloc(record, *size + lead + runs_size);
    if (!longer) {
        free(record);
        return NULL;
    }
    memset(longer + *size, 0, lead);
    memcpy(longer + *size, &counts, sizeof counts);
    memcpy(longer + *size + lead, annex->runs, runs_size);
    *size += lead + runs_size;
    return longer;
}

static bool read_counts(int fd, const struct tq_heading *heading, struct counts *counts)
{
    return pread(fd, counts, sizeof *counts, start_of(heading)) == sizeof *counts &&
           counts->check == CHECK_OF(counts);
}

bool tq_annex_read(int fd, const struct tq_heading *heading, struct tq_annex *annex)
{
    struct counts counts;
    if (!read_counts(fd, heading, &counts))
        return false;
    size_t size = counts.run_count * sizeof *annex->runs;
    off_t offset = start_of(heading) + (off_t)size_before_shelf(shelf_count(counts.node_count));
    struct tq_annex_run *runs = malloc(size);
    if (!runs || pread(fd, runs, size, offset) != (ssize_t)size ||
        tq_hash_bytes(0, runs, size) != counts.runs_check) {
        free(runs);
        return false;
    }
    *annex = (struct tq_annex){ counts.node_count, counts.run_count, runs };
    return true;
}

bool tq_annex_write_samples(int fd, const struct tq_heading *heading, size_t node,
                            const struct tq_node_samples *samples)
{
    struct shelf shelf;
    memcpy(&shelf.samples, samples, sizeof *samples);
    shelf.check = CHECK_OF(&shelf);
    return pwrite(fd, &shelf, sizeof shelf, start_of(heading) + (off_t)size_before_shelf(node)) ==
           sizeof shelf;
}

/* False also if nothing has been written there yet. */
static bool read_shelf(int fd, off_t offset, struct tq_node_samples *samples)
{
    struct shelf shelf;
    for (int try = 0; try < READ_TRIES; try++) {
        if (pread(fd, &shelf, sizeof shelf, offset) != sizeof shelf || !shelf.samples.count)
            return false;
        if (shelf.check == CHECK_OF(&shelf)) {
            *samples = shelf.samples;
            return true;
        }
        sched_yield();
    }
    return false;
}

size_t tq_annex_read_samples(int fd, const struct tq_heading *heading,
                             struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES])
{
    struct counts counts;
    size_t found = 0,
           count = read_counts(fd, heading, &counts) ? shelf_count(counts.node_count) : 0;
    while (found < count &&
           read_shelf(fd, start_of(heading) + (off_t)size_before_shelf(found), &nodes[found]))
        found++;
    return found;
}
