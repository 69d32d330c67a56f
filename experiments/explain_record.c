#include "experiments/explain_record.h"

#include <stdlib.h>

#include "analysis/instance.h"
#include "experiments/wait_spans.h"

struct recorder {
    struct tq_record *record;
    const uint32_t *numbers;
    uint64_t *node_hashes;
};

static bool take_wait(void *self, size_t row, struct tq_stretch span)
{
    struct tq_record *record = self;
    record->jobs[row].waited_ms += span.to_ms - span.from_ms;
    return true;
}

static int add_entry(const struct recorder *recorder, const struct tq_attempt *attempt,
                     enum tq_deed_kind kind, int64_t time_ms, struct tq_error *err)
{
    struct tq_record_entry entry = {
        .time_ms = time_ms,
        .end_ms = kind == TQ_DEED_START ? attempt->end_ms : TQ_NO_TIME,
        .job = recorder->numbers ? recorder->numbers[attempt->row] : (uint32_t)attempt->row,
        .row = (uint32_t)attempt->row,
        .task = attempt->task,
        .instance = attempt->instance,
        .first_node = attempt->run_count ? attempt->runs->node : 0,
        .attempt = (int32_t)tq_max(attempt->number, 1),
        .kind = (uint8_t)kind,
        .outcome = (uint8_t)attempt->outcome,
        .reason = (uint8_t)attempt->reason,
        .stop_reason =
            (uint8_t)(tq_attempt_was_stopped(attempt) ? attempt->stop_reason : TQ_REASON_COUNT),
    };
    /* A product, so that it does not matter how a node's share is cut into vnodes or runs. */
    for (const struct tq_run *run = attempt->runs; run < attempt->runs + attempt->run_count; run++)
        entry.nodes +=
            recorder->node_hashes[run->node] * run->vnodes * (uint64_t)run->vnode_millicores;
    return TQ_PUSH(recorder->record->entries, entry) ? 0 : tq_out_of_memory(err);
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    const struct recorder *recorder = self;
    if (attempt->start_ms == TQ_NO_TIME)
        return add_entry(recorder, attempt, TQ_DEED_REFUSE, attempt->eligible_ms, err);
    recorder->record->jobs[attempt->row].has_started = true;
    return add_entry(recorder, attempt, TQ_DEED_START, attempt->start_ms, err);
}

static int suspension_changed(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                              bool is_suspended, struct tq_error *err)
{
    return add_entry(self, attempt, is_suspended ? TQ_DEED_SUSPEND : TQ_DEED_RESUME, time_ms, err);
}

#define RETURN_IF_UNEQUAL(member)                                                                  \
    if (x->member != y->member)                                                                    \
    return x->member < y->member ? -1 : 1

int tq_record_compare(const void *a, const void *b)
{
    const struct tq_record_entry *x = a, *y = b;
    RETURN_IF_UNEQUAL(job);
    RETURN_IF_UNEQUAL(task);
    RETURN_IF_UNEQUAL(instance);
    RETURN_IF_UNEQUAL(attempt);
    RETURN_IF_UNEQUAL(kind);
    return 0;
}

/* An attempt may be suspended many times. */
static int compare_with_time(const void *a, const void *b)
{
    const struct tq_record_entry *x = a, *y = b;
    int order = tq_record_compare(a, b);
    return order ? order : (x->time_ms > y->time_ms) - (x->time_ms < y->time_ms);
}

static uint64_t *hash_node_names(const struct tq_config *config)
{
    size_t count = tq_site_node_count(&config->site);
    uint64_t *hashes = calloc(count, sizeof *hashes);
    for (uint32_t node = 0; hashes && node < count; node++) {
        char name[TQ_NODE_NAME_SIZE];
        tq_config_node_name(config, node, name);
        hashes[node] = tq_hash_word(tq_hash_text(1, name), 1);
    }
    return hashes;
}

int tq_record_replay(struct tq_record *record, struct tq_rerun *rerun, const uint32_t *numbers,
                     struct tq_error *err)
{
    struct recorder recorder = { record, numbers, hash_node_names(rerun->config) };
    struct tq_wait_spans spans = { .take = take_wait, .self = record };
    record->jobs = calloc(rerun->trace->jobs.count, sizeof *record->jobs);
    bool had_memory = tq_wait_spans_init(&spans, rerun->trace, rerun->config) &&
                      recorder.node_hashes && record->jobs;
    struct tq_observer observers[] = {
        { .self = &recorder,
          .attempt_ended = attempt_ended,
          .suspension_changed = suspension_changed },
        tq_wait_spans_observer(&spans),
        tq_rerun_observer(rerun),
    };
    struct tq_replay replay = { .trace = rerun->trace,
                                .config = rerun->config,
                                .observers = observers,
                                .observer_count = TQ_COUNT_OF(observers) };
    int status = had_memory ? tq_simulate(&replay, err) : tq_out_of_memory(err);
    if (status == 0 && record->entries.count > 0)
        qsort(record->entries.items, record->entries.count, sizeof(struct tq_record_entry),
              compare_with_time);
    tq_wait_spans_free(&spans);
    free(recorder.node_hashes);
    return status;
}

void tq_record_free(struct tq_record *record)
{
    free(record->entries.items);
    free(record->jobs);
}
