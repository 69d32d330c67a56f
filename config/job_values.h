/* What a job, a task or a row says, key by key, and its way to and from the core's types. */
#ifndef TQ_CONFIG_JOB_VALUES_H
#define TQ_CONFIG_JOB_VALUES_H

#include "config/job_file.h"
#include "config/job_keys.h"
#include "config/tree.h"
#include "core/base/units.h"

/* Only `given` and `taken_back` need start from zero: the rest counts only for keys given. */
struct tq_job_values {
    uint64_t given;
    uint64_t taken_back; /* set to null, so that no default applies */
    int64_t numbers[TQ_KEY_COUNT];
    const char *texts[TQ_KEY_COUNT];
    const struct tq_value *sources[TQ_KEY_COUNT]; /* only of what was read from a tree */
    struct tq_sweep sweep;
    const struct tq_licence_need *licences;
    size_t licence_count;
    const struct tq_memory_step *memory_use;
    size_t memory_step_count;
    const struct tq_running *running; /* only of what was read from a tree; may be NULL */
};

static inline bool tq_job_has(const struct tq_job_values *values, enum tq_job_key key)
{
    return values->given & TQ_KEY_BIT(key);
}

static inline int64_t tq_job_number(const struct tq_job_values *values, enum tq_job_key key,
                                    int64_t fallback)
{
    return tq_job_has(values, key) ? values->numbers[key] : fallback;
}

/* NULL if it is not given. */
static inline const char *tq_job_text(const struct tq_job_values *values, enum tq_job_key key)
{
    return tq_job_has(values, key) ? values->texts[key] : NULL;
}

static inline void tq_job_set_number(struct tq_job_values *values, enum tq_job_key key,
                                     int64_t number)
{
    values->given |= TQ_KEY_BIT(key);
    values->numbers[key] = number;
}

/* NULL and "" set nothing. */
static inline void tq_job_set_text(struct tq_job_values *values, enum tq_job_key key,
                                   const char *text)
{
    if (!text || !*text)
        return;
    values->given |= TQ_KEY_BIT(key);
    values->texts[key] = text;
}

/* The keys that cannot be given together with any of these. */
uint64_t tq_job_key_rivals(uint64_t keys);

/* Takes those of `keys` that `lower` gives, unless `values` gives them, takes them back or gives a
 * rival, as `nodes` is to `vnodes`. Both were read from trees. */
void tq_job_values_inherit(struct tq_job_values *values, const struct tq_job_values *lower,
                           uint64_t keys);

/* Fills the amounts and the vnodes of `request`, from numbers by key. Returns 0, or else a set of
 * two keys that cannot be given together. It is inline for the sake of long tables. */
static inline uint64_t tq_job_request_shape(uint64_t given, const int64_t *numbers,
                                            struct tq_request *request)
{
    const uint64_t counts = TQ_KEY_BIT(TQ_KEY_NODES) | TQ_KEY_BIT(TQ_KEY_VNODES);
    bool has_total = false;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        uint64_t each = TQ_KEY_BIT(TQ_KEY_CORES + r), total = TQ_KEY_BIT(TQ_KEY_TOTAL_CORES + r);
        request->each.of[r] = given & each ? numbers[TQ_KEY_CORES + r] : 0;
        request->total.of[r] = given & total ? numbers[TQ_KEY_TOTAL_CORES + r] : 0;
        if (!request->total.of[r])
            continue;
        if (request->each.of[r])
            return each | total;
        if (given & TQ_KEY_BIT(TQ_KEY_VNODES))
            return TQ_KEY_BIT(TQ_KEY_VNODES) | total;
        has_total = true;
    }
    if ((given & counts) == counts)
        return counts;
    request->has_default_cores =
        !(given & (TQ_KEY_BIT(TQ_KEY_CORES) | TQ_KEY_BIT(TQ_KEY_TOTAL_CORES)));
    if (request->has_default_cores)
        request->each.of[TQ_MILLICORES] = TQ_MILLI;
    request->apart = has_total || (given & TQ_KEY_BIT(TQ_KEY_NODES));
    enum tq_job_key count = request->apart ? TQ_KEY_NODES : TQ_KEY_VNODES;
    request->vnodes = given & TQ_KEY_BIT(count) ? (uint32_t)numbers[count] : !has_total;
    return 0;
}

/* All of a task but its name, its queue and its `after`. A missing limit is unlimited. It borrows
 * from `values` and `arena`. Returns 0, or -1 with the cause in `err`. */
int tq_job_values_to_task(const struct tq_job_values *values, struct tq_arena *arena,
                          struct tq_task_spec *task, struct tq_task_work *work,
                          struct tq_error *err);

/* After that has failed: the first of the keys that do not go together, or TQ_KEY_COUNT. */
enum tq_job_key tq_job_key_in_conflict(const struct tq_job_values *values);

/* All of a job but its tasks, its limit and its `after`. */
struct tq_job_spec tq_job_values_to_spec(const struct tq_job_values *values);

/* The reverse of those two, which add only what differs from leaving a key out. The first leaves
 * out a priority, which is no part of a spec. */
void tq_job_values_add_spec(struct tq_job_values *values, const struct tq_job_spec *spec);
void tq_job_values_add_task(struct tq_job_values *values, const struct tq_task_spec *task,
                            const struct tq_task_work *work);

/* The part of the last that a plain job has too. */
void tq_job_values_add_request(struct tq_job_values *values, const struct tq_request *request);

/* Whether it can be written without `tasks`. */
bool tq_job_is_its_own_task(const struct tq_job_spec *spec);

/* Whether a plain row of a trace can say all of it, but for a stated 0 as its priority or
 * exclusivity. */
bool tq_job_fits_a_row(const struct tq_job_structure *structure);

#endif
