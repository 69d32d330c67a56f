/* The server's jobs, attempts and events, in words. */
#ifndef TQ_CLI_JOB_TEXT_H
#define TQ_CLI_JOB_TEXT_H

#include "analysis/text.h"
#include "live/wire.h"

struct tq_items {
    char text[1024];
};

/* Adds an item, after `joint` unless it is the first. What does not fit is cut off. */
void tq_items_add(struct tq_items *words, const char *joint, const char *format, ...)
    TQ_PRINTF(3, 4);

bool tq_job_has_finished(const json_t *job);

/* Of a job or an attempt: its outcome once it has one, or else its state. */
const char *tq_state_word(const json_t *job);

/* Of a job, an attempt or an event: its message, and "exit code 3" or "killed by SIGTERM". */
struct tq_items tq_show_cause(const json_t *job);

/* "failed: exit code 3" */
struct tq_items tq_show_ending(const json_t *job);

/* What its holds and dependencies make a job wait for; empty if nothing. */
struct tq_items tq_show_holds(const json_t *job);

/* "8 cores, 16G, 1 GPU on 2 nodes, exclusive" */
struct tq_items tq_show_request(const json_t *request);

/* "2026-03-02 08:00:00" in local time, "4.2s" or "1:02:03", and "1.5G". Each is "-" for TQ_NO_TIME.
 */
struct tq_figure tq_show_local_time(int64_t time_ms);
struct tq_figure tq_show_span(int64_t duration_ms);
struct tq_figure tq_show_memory(int64_t size_mib);

#endif
