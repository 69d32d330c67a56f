/* One node's part in an attempt: its folders, and an ordinary launcher for its processes, if it has
 * any. The relay that has it runs as the owner. */
#ifndef TQ_LIVE_BATCH_RELAY_H
#define TQ_LIVE_BATCH_RELAY_H

#include <sys/signalfd.h>

#include "core/outcome.h"
#include "live/batch/notes.h"
#include "live/batch/parcel.h"
#include "live/batch/step_meter.h"
#include "live/launcher/record.h"

/* What all nodes are told once all are ready. It goes as its texts in turn, each with a NUL. */
struct tq_start_texts {
    const char **gpus;      /* for each run: what Slurm gave its node, as in CUDA_VISIBLE_DEVICES */
    const char **variables; /* Slurm's for the job, then NULL */
};

struct tq_relay {
    const char *name;
    size_t number, count; /* among the job's nodes; the lead's is 0 */
    struct tq_parcel parcel;
    struct tq_arena arena;
    struct tq_orders orders;
    /* Its stage is TQ_STAGE_BEGUN once it is ready, TQ_STAGE_ENDED once none of its processes is
     * left, and TQ_STAGE_CLEARED once its folder has gone. */
    struct tq_launcher_report report;
    bool has_news;               /* in the report; for the relay to reset */
    bool is_told_by_slurm;       /* to end */
    bool is_out_of_memory;       /* in a way that the launcher does not see */
    const char *address;         /* for vnodes, or NULL */
    struct tq_briefing briefing; /* its launcher's */
    int record, recoveries;
    pid_t launcher;
    int64_t launchers_cpu_ms;
    int64_t started_ms, next_look_ms, next_steps_look_ms;
    struct tq_step_meter steps;
    struct tq_notes notes;
};

void tq_relay_init(struct tq_relay *relay, size_t number, size_t count);

/* It is made ready by the next looks. If the parcel cannot be read, it has ended. */
void tq_relay_take_parcel(struct tq_relay *relay, const char *line);

/* Starts its processes. `texts` are those of a tq_start_texts. */
void tq_relay_start(struct tq_relay *relay, const char *texts, size_t size);

/* One of orders.h. */
void tq_relay_obey(struct tq_relay *relay, int order);

/* Acts on the signals by which Slurm and the system speak to a relay. False for all others. */
bool tq_relay_heed(struct tq_relay *relay, const struct signalfd_siginfo *signal);

/* Does what is due, and brings the report up to date. Call it again by `next_look_ms`. */
void tq_relay_look(struct tq_relay *relay);

/* For one that has ended or never started. The folder stays if an epilogue is still to see it. */
void tq_relay_finish(struct tq_relay *relay);

/* Whether the attempt has processes on it. */
bool tq_relay_runs_process(const struct tq_relay *relay, size_t process);

/* relay_briefing.c: makes its launcher's briefing. False with errno set. */
bool tq_relay_brief(struct tq_relay *relay, const struct tq_start_texts *start);

/* relay_ready.c: makes it ready. False if it must wait, or has an outcome. */
bool tq_relay_prepare(struct tq_relay *relay);

/* Ends it, for a cause that no launcher reports. */
void tq_relay_fail(struct tq_relay *relay, enum tq_outcome outcome, const char *format, ...)
    TQ_PRINTF(3, 4);

#endif
