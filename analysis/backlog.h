/* Tells a queue that grows without bound from one that has busy spells. */
#ifndef TQ_ANALYSIS_BACKLOG_H
#define TQ_ANALYSIS_BACKLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TQ_BACKLOG_PARTS 4

/* The fewest jobs waiting in each quarter of the period of submissions. */
struct tq_backlog {
    int64_t from_ms, to_ms;
    size_t part;
    int64_t part_end_ms;
    size_t waiting;
    size_t fewest[TQ_BACKLOG_PARTS];
};

struct tq_backlog tq_backlog_over(int64_t first_submit_ms, int64_t last_submit_ms);

/* From `time_ms`, which never goes back, so many jobs wait. */
void tq_backlog_see(struct tq_backlog *backlog, int64_t time_ms, size_t waiting);

/* A stable queue keeps coming back down, however high it gets. This is true of one that has not
 * done so in the whole second half, and whose lowest point has been rising. */
bool tq_backlog_grows(const struct tq_backlog *backlog);

#endif
