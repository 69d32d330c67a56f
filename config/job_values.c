#include "config/job_values.h"

#include <string.h>

#include "core/features.h"

#define TOTALS (UINT64_C(0xf) << TQ_KEY_TOTAL_CORES)
#define EACH_TO_TOTAL (TQ_KEY_TOTAL_CORES - TQ_KEY_CORES)
#define NODE_TERM_SIZE (sizeof "&memory<=" + TQ_NUMBER_TEXT_SIZE)

uint64_t tq_job_key_rivals(uint64_t keys)
{
    uint64_t rivals = (keys & TOTALS) >> EACH_TO_TOTAL | (keys << EACH_TO_TOTAL & TOTALS);
    if (keys & (TOTALS | TQ_KEY_BIT(TQ_KEY_NODES)))
        rivals |= TQ_KEY_BIT(TQ_KEY_VNODES);
    if (keys & TQ_KEY_BIT(TQ_KEY_VNODES))
        rivals |= TOTALS | TQ_KEY_BIT(TQ_KEY_NODES);
    return rivals;
}

void tq_job_values_inherit(struct tq_job_values *values, const struct tq_job_values *lower,
                           uint64_t keys)
{
    keys &= ~(values->given | values->taken_back | tq_job_key_rivals(values->given));
    values->taken_back |= keys & lower->taken_back;
    keys &= lower->given;
    values->given |= keys;
    if (keys & TQ_KEY_BIT(TQ_KEY_SWEEP))
        values->sweep = lower->sweep;
    if (keys & TQ_KEY_BIT(TQ_KEY_LICENCES)) {
        values->licences = lower->licences;
        values->licence_count = lower->licence_count;
    }
    if (keys & TQ_KEY_BIT(TQ_KEY_MEMORY_USE)) {
        values->memory_use = lower->memory_use;
        values->memory_step_count = lower->memory_step_count;
    }
    for (; keys; keys &= keys - 1) {
        enum tq_job_key key = tq_first_key(keys);
        values->numbers[key] = lower->numbers[key];
        values->texts[key] = lower->texts[key];
        values->sources[key] = lower->sources[key];
    }
}

/* The least of a node that is more than its most, or TQ_KEY_COUNT. */
static enum tq_job_key crossed_node_bound(const struct tq_job_values *values)
{
    for (enum tq_job_key low = TQ_KEY_MIN_NODE_CORES; low < TQ_KEY_ON_NODES; low += 2)
        if (tq_job_number(values, low, 0) > tq_job_number(values, low + 1, INT64_MAX))
            return low;
    return TQ_KEY_COUNT;
}

static int check_node_bounds(const struct tq_job_values *values, struct tq_error *err)
{
    enum tq_job_key low = crossed_node_bound(values);
    return low == TQ_KEY_COUNT ? 0
                               : tq_bad_input(err, "%s is more than %s", tq_job_keys[low].name,
                                              tq_job_keys[low + 1].name);
}

enum tq_job_key tq_job_key_in_conflict(const struct tq_job_values *values)
{
    struct tq_request request;
    uint64_t clash = tq_job_request_shape(values->given, values->numbers, &request);
    return clash ? tq_first_key(clash) : crossed_node_bound(values);
}

/* Adds the terms that the keys for choosing nodes stand for. */
static int join_node_terms(const struct tq_job_values *values, struct tq_arena *arena,
                           const char **features, struct tq_error *err)
{
    static const char *const terms[] = { "cores>=", "cores<=", "memory>=", "memory<=",
                                         TQ_NODE_TERM };
    uint64_t keys =
        values->given & (TQ_KEY_BIT(TQ_KEY_ON_NODES + 1) - TQ_KEY_BIT(TQ_KEY_MIN_NODE_CORES));
    if (!keys)
        return 0;
    const char *own = *features ? *features : "";
    const char *nodes = tq_job_has(values, TQ_KEY_ON_NODES) ? values->texts[TQ_KEY_ON_NODES] : "";
    char *joined =
        tq_arena_alloc(arena, strlen(own) + strlen(nodes) + TQ_COUNT_OF(terms) * NODE_TERM_SIZE);
    if (!joined)
        return tq_out_of_memory(err);
    char *end =
        strchr(own, '|') ? stpcpy(stpcpy(stpcpy(joined, "("), own), ")") : stpcpy(joined, own);
    for (; keys; keys &= keys - 1) {
        enum tq_job_key key = tq_first_key(keys);
        end = stpcpy(stpcpy(end, "&"), terms[key - TQ_KEY_MIN_NODE_CORES]);
        if (key == TQ_KEY_ON_NODES)
            end = stpcpy(end, nodes);
        else if (tq_job_keys[key].form == TQ_FORM_SIZE)
            end += tq_format_size(end, values->numbers[key]);
        else
            end += tq_format_milli(end, values->numbers[key]);
    }
    *features = joined + !*own;
    return check_node_bounds(values, err);
}

static struct tq_task_work work_of(const struct tq_job_values *values)
{
    bool has_steps = tq_job_has(values, TQ_KEY_MEMORY_USE);
    int64_t failing_attempts = tq_job_number(values, TQ_KEY_FAILING_ATTEMPTS, 0);
    return (struct tq_task_work){
        .command = tq_job_text(values, TQ_KEY_COMMAND),
        .runtime_ms = tq_job_number(values, TQ_KEY_RUNTIME, TQ_NO_TIME),
        /* Here 0 stands for all attempts, but in a file for none. */
        .exit_code = tq_job_number(values, TQ_KEY_FAILING_ATTEMPTS, 1) == 0
                         ? 0
                         : (int32_t)tq_job_number(values, TQ_KEY_EXIT_CODE, failing_attempts > 0),
        .failing_attempts = (int32_t)failing_attempts,
        .memory_use = has_steps ? values->memory_use : NULL,
        .memory_step_count = has_steps ? values->memory_step_count : 0,
        .checkpoint_every_ms = tq_job_number(values, TQ_KEY_CHECKPOINT_EVERY, 0),
    };
}

static unsigned state(const struct tq_job_values *values, enum tq_job_key key, unsigned bit)
{
    return tq_job_has(values, key) ? bit : 0;
}

/* A job of one instance that gives a minimum and no size has that size. */
static void take_minimum(const struct tq_job_values *values, struct tq_request *request)
{
    const uint64_t sizes = TQ_KEY_BIT(TQ_KEY_NODES) | TQ_KEY_BIT(TQ_KEY_VNODES) |
                           TQ_KEY_BIT(TQ_KEY_SWEEP) | TQ_KEY_BIT(TQ_KEY_TASKS);
    int64_t cores = tq_divide_up(tq_job_number(values, TQ_KEY_MIN_CORES, 0), TQ_MILLI);
    int64_t nodes = tq_job_number(values, TQ_KEY_MIN_NODES, 0);
    if (values->given & sizes || !request->has_default_cores || tq_request_has_total(request))
        return;
    if (nodes > 0) {
        request->vnodes = (uint32_t)nodes;
        request->apart = true;
    }
    if (cores > 0) {
        request->each.of[TQ_MILLICORES] = tq_divide_up(cores, request->vnodes) * TQ_MILLI;
        request->has_default_cores = false;
    }
    if (cores > 0 && nodes == 0) {
        request->total.of[TQ_MILLICORES] = request->each.of[TQ_MILLICORES];
        request->each.of[TQ_MILLICORES] = 0;
        request->vnodes = 0;
        request->apart = true;
    }
}

int tq_job_values_to_task(const struct tq_job_values *values, struct tq_arena *arena,
                          struct tq_task_spec *task, struct tq_task_work *work,
                          struct tq_error *err)
{
    bool has_licences = tq_job_has(values, TQ_KEY_LICENCES);
    *work = work_of(values);
    *task = (struct tq_task_spec){
        .request = { .features = tq_job_text(values, TQ_KEY_FEATURES),
                     .prefer = tq_job_text(values, TQ_KEY_PREFER),
                     .exclusive = tq_job_number(values, TQ_KEY_EXCLUSIVE, false) },
        .limit_ms = tq_job_number(values, TQ_KEY_LIMIT, TQ_UNLIMITED_MS),
        .is_limit_missing = !tq_job_has(values, TQ_KEY_LIMIT),
        /* 0 would stand for none. */
        .predicted_ms =
            tq_job_has(values, TQ_KEY_PREDICTED) ? tq_max(values->numbers[TQ_KEY_PREDICTED], 1) : 0,
        .role = (enum tq_task_role)tq_job_number(values, TQ_KEY_TYPE, TQ_TASK_ORDINARY),
        .sweep = tq_job_has(values, TQ_KEY_SWEEP) ? values->sweep : (struct tq_sweep){ 0 },
        .is_loose = !tq_job_number(values, TQ_KEY_TOGETHER, true),
        .most_running = tq_job_number(values, TQ_KEY_MAX_RUNNING, 0),
        .retries = (int32_t)tq_job_number(values, TQ_KEY_RETRIES, 0),
        .retry_memory_millifactor = tq_job_number(values, TQ_KEY_RETRY_MEMORY_FACTOR, 0),
        .retry_time_millifactor = tq_job_number(values, TQ_KEY_RETRY_TIME_FACTOR, 0),
        .licences = has_licences ? values->licences : NULL,
        .licence_count = has_licences ? values->licence_count : 0,
        .is_not_rerunnable = !tq_job_number(values, TQ_KEY_RERUNNABLE, true),
        .fails_job = tq_job_number(values, TQ_KEY_FAIL_FAST, false),
        .states = state(values, TQ_KEY_EXCLUSIVE, TQ_STATES_EXCLUSIVE) |
                  state(values, TQ_KEY_RETRIES, TQ_STATES_RETRIES),
    };
    uint64_t clash = tq_job_request_shape(values->given, values->numbers, &task->request);
    if (clash)
        return tq_bad_input(err, "%s and %s are both given; drop one",
                            tq_job_keys[tq_first_key(clash)].name,
                            tq_job_keys[tq_first_key(clash & (clash - 1))].name);
    take_minimum(values, &task->request);
    return join_node_terms(values, arena, &task->request.features, err);
}

struct tq_job_spec tq_job_values_to_spec(const struct tq_job_values *values)
{
    return (struct tq_job_spec){
        .name = tq_job_text(values, TQ_KEY_NAME),
        .template_name = tq_job_text(values, TQ_KEY_TEMPLATE),
        .location = tq_job_text(values, TQ_KEY_LOCATION),
        .least_millicores = tq_job_number(values, TQ_KEY_MIN_CORES, 0),
        .most_millicores = tq_job_number(values, TQ_KEY_MAX_CORES, 0),
        .least_nodes = tq_job_number(values, TQ_KEY_MIN_NODES, 0),
        .most_nodes = tq_job_number(values, TQ_KEY_MAX_NODES, 0),
        .is_held = tq_job_number(values, TQ_KEY_HOLD, false),
        .hold_until_ms = tq_job_number(values, TQ_KEY_HOLD_UNTIL, 0),
        .gives_back = !tq_job_number(values, TQ_KEY_KEEP, true),
        .is_not_preemptible = !tq_job_number(values, TQ_KEY_PREEMPTIBLE, true),
        .states = state(values, TQ_KEY_PRIORITY, TQ_STATES_PRIORITY) |
                  state(values, TQ_KEY_PREEMPTIBLE, TQ_STATES_PREEMPTIBLE),
    };
}

static void add_if(bool is_wanted, struct tq_job_values *values, enum tq_job_key key,
                   int64_t number)
{
    if (is_wanted)
        tq_job_set_number(values, key, number);
}

static void add_unless_zero(struct tq_job_values *values, enum tq_job_key key, int64_t number)
{
    add_if(number != 0, values, key, number);
}

void tq_job_values_add_spec(struct tq_job_values *values, const struct tq_job_spec *spec)
{
    tq_job_set_text(values, TQ_KEY_NAME, spec->name);
    tq_job_set_text(values, TQ_KEY_TEMPLATE, spec->template_name);
    tq_job_set_text(values, TQ_KEY_LOCATION, spec->location);
    add_unless_zero(values, TQ_KEY_MIN_CORES, spec->least_millicores);
    add_unless_zero(values, TQ_KEY_MAX_CORES, spec->most_millicores);
    add_unless_zero(values, TQ_KEY_MIN_NODES, spec->least_nodes);
    add_unless_zero(values, TQ_KEY_MAX_NODES, spec->most_nodes);
    add_unless_zero(values, TQ_KEY_HOLD, spec->is_held);
    add_unless_zero(values, TQ_KEY_HOLD_UNTIL, spec->hold_until_ms);
    add_if(spec->gives_back, values, TQ_KEY_KEEP, false);
    add_if(spec->is_not_preemptible || (spec->states & TQ_STATES_PREEMPTIBLE), values,
           TQ_KEY_PREEMPTIBLE, !spec->is_not_preemptible);
}

void tq_job_values_add_request(struct tq_job_values *values, const struct tq_request *request)
{
    if (request->apart || tq_request_has_total(request))
        add_unless_zero(values, TQ_KEY_NODES, request->vnodes);
    else
        add_if(request->vnodes > 1, values, TQ_KEY_VNODES, request->vnodes);
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++) {
        if (r != TQ_MILLICORES || !request->has_default_cores)
            add_unless_zero(values, TQ_KEY_CORES + r, request->each.of[r]);
        add_unless_zero(values, TQ_KEY_TOTAL_CORES + r, request->total.of[r]);
    }
    add_unless_zero(values, TQ_KEY_EXCLUSIVE, request->exclusive);
    tq_job_set_text(values, TQ_KEY_FEATURES, request->features);
    tq_job_set_text(values, TQ_KEY_PREFER, request->prefer);
}

static void add_work(struct tq_job_values *values, const struct tq_task_work *work)
{
    tq_job_set_text(values, TQ_KEY_COMMAND, work->command);
    add_if(work->runtime_ms != TQ_NO_TIME, values, TQ_KEY_RUNTIME, work->runtime_ms);
    add_unless_zero(values, TQ_KEY_EXIT_CODE, work->exit_code);
    add_if(work->exit_code && work->failing_attempts, values, TQ_KEY_FAILING_ATTEMPTS,
           work->failing_attempts);
    add_unless_zero(values, TQ_KEY_CHECKPOINT_EVERY, work->checkpoint_every_ms);
    values->given |= work->memory_step_count ? TQ_KEY_BIT(TQ_KEY_MEMORY_USE) : 0;
    values->memory_use = work->memory_use;
    values->memory_step_count = work->memory_step_count;
}

void tq_job_values_add_task(struct tq_job_values *values, const struct tq_task_spec *task,
                            const struct tq_task_work *work)
{
    add_work(values, work);
    tq_job_values_add_request(values, &task->request);
    add_if(task->states & TQ_STATES_EXCLUSIVE, values, TQ_KEY_EXCLUSIVE, task->request.exclusive);
    add_if(!task->is_limit_missing, values, TQ_KEY_LIMIT, task->limit_ms);
    add_unless_zero(values, TQ_KEY_PREDICTED, task->predicted_ms);
    add_unless_zero(values, TQ_KEY_TYPE, task->role);
    add_if(task->is_loose, values, TQ_KEY_TOGETHER, false);
    add_unless_zero(values, TQ_KEY_MAX_RUNNING, task->most_running);
    add_if(task->retries || (task->states & TQ_STATES_RETRIES), values, TQ_KEY_RETRIES,
           task->retries);
    add_unless_zero(values, TQ_KEY_RETRY_MEMORY_FACTOR, task->retry_memory_millifactor);
    add_unless_zero(values, TQ_KEY_RETRY_TIME_FACTOR, task->retry_time_millifactor);
    add_if(task->is_not_rerunnable, values, TQ_KEY_RERUNNABLE, false);
    add_unless_zero(values, TQ_KEY_FAIL_FAST, task->fails_job);
    values->given |= (task->sweep.step ? TQ_KEY_BIT(TQ_KEY_SWEEP) : 0) |
                     (task->licence_count ? TQ_KEY_BIT(TQ_KEY_LICENCES) : 0);
    values->sweep = task->sweep;
    values->licences = task->licences;
    values->licence_count = task->licence_count;
}

bool tq_job_is_its_own_task(const struct tq_job_spec *spec)
{
    return spec->task_count == 1 && !spec->limit_ms && !spec->tasks->name && !spec->tasks->queue;
}

bool tq_job_fits_a_row(const struct tq_job_structure *structure)
{
    const uint64_t in_a_row = ((TQ_KEY_BIT(TQ_KEY_TEMPLATE) - 1) | TQ_KEY_BIT(TQ_KEY_COMMAND)) &
                              ~TQ_KEY_BIT(TQ_KEY_MEMORY_USE);
    if (!tq_job_is_its_own_task(&structure->spec))
        return false;
    struct tq_job_values values;
    values.given = 0;
    tq_job_values_add_spec(&values, &structure->spec);
    tq_job_values_add_task(&values, structure->spec.tasks, structure->work);
    return !(values.given & ~in_a_row);
}
