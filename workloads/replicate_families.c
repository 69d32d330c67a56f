#include <stdlib.h>

#include "workloads/replicate_pieces.h"

/* Disjoint sets, each under its first row. */
struct kinship {
    const struct tq_trace_job *jobs;
    uint32_t *elders;    /* for each row, an earlier one of its family, or itself */
    uint32_t *last_rows; /* for each first row */
};

static uint32_t first_row_of(const struct kinship *kinship, uint32_t row)
{
    uint32_t *elders = kinship->elders;
    while (elders[row] != row)
        row = elders[row] = elders[elders[row]];
    return row;
}

static void join(const struct kinship *kinship, uint32_t row, uint32_t other, int64_t longest_ms)
{
    uint32_t a = first_row_of(kinship, row), b = first_row_of(kinship, other);
    uint32_t first = a < b ? a : b;
    uint32_t last = (uint32_t)tq_max(kinship->last_rows[a], kinship->last_rows[b]);
    if (kinship->jobs[last].submit_ms - kinship->jobs[first].submit_ms > longest_ms)
        return;
    kinship->elders[a] = kinship->elders[b] = first;
    kinship->last_rows[first] = last;
}

static void join_all(const struct kinship *kinship, const struct tq_originals *originals,
                     int64_t longest_ms)
{
    for (size_t row = originals->first_row; row < originals->end_row; row++)
        kinship->elders[row] = kinship->last_rows[row] = (uint32_t)row;
    for (size_t row = originals->first_row, count; row < originals->end_row; row++) {
        const struct tq_dependency *links = tq_original_links(originals, row, &count);
        for (size_t i = 0; i < count; i++)
            if (links[i].on >= originals->first_row && links[i].on < originals->end_row)
                join(kinship, (uint32_t)row, (uint32_t)links[i].on, longest_ms);
    }
}

static bool list_families(struct tq_families *families, const struct kinship *kinship,
                          const struct tq_originals *originals)
{
    for (uint32_t row = (uint32_t)originals->first_row; row < originals->end_row; row++) {
        uint32_t first = first_row_of(kinship, row);
        if (first != row) {
            families->next_rows[kinship->last_rows[first]] = row;
            tq_work_add(&families->work[first], &families->work[row], 1);
        } else if (!TQ_PUSH(families->all, row)) {
            return false;
        }
        kinship->last_rows[first] = row;
    }
    return true;
}

bool tq_families_init(struct tq_families *families, const struct tq_originals *originals,
                      struct tq_work *work, int64_t longest_ms)
{
    size_t count = originals->end_row;
    *families = (struct tq_families){ .next_rows = calloc(count, sizeof(uint32_t)), .work = work };
    struct kinship kinship = { originals->trace->jobs.items, calloc(count, sizeof(uint32_t)),
                               calloc(count, sizeof(uint32_t)) };
    bool has_room = families->next_rows && kinship.elders && kinship.last_rows;
    if (has_room)
        join_all(&kinship, originals, longest_ms);
    has_room = has_room && list_families(families, &kinship, originals);
    free(kinship.elders);
    free(kinship.last_rows);
    return has_room;
}

void tq_families_free(struct tq_families *families)
{
    free(families->next_rows);
    free(families->work);
    free(families->all.items);
}
