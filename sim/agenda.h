/* A site file's scripted events and their undoing, on the trace's clock and in the order of play.
 */
#ifndef TQ_SIM_AGENDA_H
#define TQ_SIM_AGENDA_H

#include "core/base/names.h"
#include "sim/sim.h"

/* In their order at one instant. A node that goes down as another outage ends stays down. */
enum tq_cue_kind {
    TQ_CUE_MOVE_ENDS,
    TQ_CUE_NODES,
    TQ_CUE_OUTAGE_ENDS, /* of a `down` or a `drain` */
    TQ_CUE_JOBS,
};

struct tq_cue {
    int64_t time_ms;
    enum tq_cue_kind kind;
    const struct tq_scripted_event *event;
    int64_t until_ms; /* when the event is undone, or TQ_NEVER_MS */
};

typedef TQ_ARRAY(size_t) tq_rows;

/* A zeroed one is empty. */
struct tq_agenda {
    TQ_ARRAY(struct tq_cue) cues;
    size_t played;
    bool has_moves;
    struct tq_names jobs; /* that events name */
    tq_rows *rows_by_job;
};

/* Returns 0, or -1 with `err` filled. Either way, call tq_agenda_free. */
int tq_agenda_init(struct tq_agenda *agenda, const struct tq_trace *trace,
                   const struct tq_config *config, struct tq_error *err);
void tq_agenda_free(struct tq_agenda *agenda);

static inline int64_t tq_agenda_next_ms(const struct tq_agenda *agenda)
{
    return agenda->played < agenda->cues.count ? agenda->cues.items[agenda->played].time_ms
                                               : TQ_NEVER_MS;
}

/* The next cue, if it has that time and is of no later kind; else NULL. */
const struct tq_cue *tq_agenda_take(struct tq_agenda *agenda, int64_t time_ms,
                                    enum tq_cue_kind last_kind);

/* Those of the job that an event names, rising. */
const tq_rows *tq_agenda_rows(const struct tq_agenda *agenda,
                              const struct tq_scripted_event *event);

#endif
