#include "live/history_tasks.h"

#include <string.h>

#include "config/job_after.h"
#include "config/job_text.h"
#include "core/base/units.h"
#include "live/history_tally.h"

struct builder {
    struct tq_past_structure *past;
    const struct tq_job_spec *stated;
    const json_t *tasks;
    const char *queue; /* the job's */
    struct tq_attempt_tally *tallies;
    int64_t now_ms;
    bool has_started;
    bool has_lost_text; /* for lack of memory */
};

static int count_attempt(void *self, json_t *attempt, struct tq_refusal *refusal)
{
    (void)refusal;
    struct builder *builder = self;
    size_t task = (size_t)tq_json_get_number(attempt, "task", 0);
    if (task < json_array_size(builder->tasks))
        tq_attempt_tally_add(&builder->tallies[task], attempt, builder->now_ms);
    return 0;
}

static const char *keep(struct builder *builder, const char *text)
{
    const char *copy = text ? tq_arena_copy(&builder->past->arena, text, strlen(text)) : NULL;
    builder->has_lost_text |= text && !copy;
    return copy;
}

/* Defaults are in it, so it asks for the same on any site. */
static void read_request(struct builder *builder, const json_t *granted, struct tq_request *request)
{
    struct tq_resources amounts = tq_json_resources(granted);
    *request =
        (struct tq_request){ .features = keep(builder, tq_json_get_text(granted, "features", NULL)),
                             .vnodes = (uint32_t)tq_json_get_number(granted, "vnodes", 1),
                             .apart = tq_json_get_flag(granted, "apart"),
                             .exclusive = tq_json_get_flag(granted, "exclusive"),
                             .prefer = request->prefer };
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (request->vnodes == 0 || amounts.of[r] % request->vnodes != 0 ||
            (r == TQ_MILLICORES && tq_json_get_flag(granted, "has_total") &&
             amounts.of[r] / request->vnodes % TQ_MILLI != 0))
            request->total.of[r] = amounts.of[r];
        else
            request->each.of[r] = amounts.of[r] / request->vnodes;
    request->apart |= tq_json_get_flag(granted, "has_total") && request->vnodes > 0;
}

static bool read_licences(struct builder *builder, json_t *licences, struct tq_task_spec *task)
{
    struct tq_licence_need *needs =
        tq_arena_alloc(&builder->past->arena, json_object_size(licences) * sizeof *needs);
    const char *name;
    json_t *count;
    task->licences = needs;
    task->licence_count = 0;
    json_object_foreach(needs ? licences : NULL, name, count)
    {
        needs[task->licence_count++] =
            (struct tq_licence_need){ keep(builder, name), json_integer_value(count) };
    }
    return needs != NULL;
}

static size_t task_waited_for(const struct builder *builder, const json_t *dependency)
{
    size_t task = (size_t)tq_json_get_number(dependency, "task", 0);
    return task < json_array_size(builder->tasks) ? task : 0;
}

/* A replay does not fail as the job did in every case, so a wait for failure is one for the end. */
static bool read_after(struct builder *builder, const json_t *list, struct tq_task_spec *task)
{
    struct tq_dependency *after =
        tq_arena_alloc(&builder->past->arena, json_array_size(list) * sizeof *after);
    task->after = after;
    task->after_count = 0;
    for (size_t i = 0; after && i < json_array_size(list); i++) {
        const struct tq_attempt_tally *other =
            &builder->tallies[task_waited_for(builder, json_array_get(list, i))];
        const char *name = tq_json_get_text(json_array_get(list, i), "kind", "");
        enum tq_after kind = TQ_AFTER_END;
        if (!tq_parse_after_kind(name, strlen(name), &kind) || kind == TQ_AFTER_FAILURE ||
            (kind == TQ_AFTER_SUCCESS && other->exit_code && !other->has_completed))
            kind = TQ_AFTER_END;
        if (other->is_kept)
            after[task->after_count++] = (struct tq_dependency){ other->kept_number, kind, 0 };
    }
    return after != NULL;
}

static enum tq_task_role role_of(const json_t *task)
{
    for (enum tq_task_role role = TQ_TASK_PREPARE; role <= TQ_TASK_RELEASE; role++)
        if (tq_json_says(task, "type", tq_task_role_name(role)))
            return role;
    return TQ_TASK_ORDINARY;
}

static void set_count(struct tq_task_spec *task, const json_t *indices, int64_t count)
{
    const json_t *range = json_array_size(indices) == 1 ? json_array_get(indices, 0) : NULL;
    int64_t first = json_integer_value(json_array_get(range, 0));
    int64_t step = tq_max(json_integer_value(json_array_get(range, 2)), 1);
    task->is_loose = false;
    task->sweep = (struct tq_sweep){ 0 };
    if (task->role == TQ_TASK_ORDINARY && (count > 1 || indices))
        task->sweep = (struct tq_sweep){ first, first + (count - 1) * step, step };
}

static bool read_task(struct builder *builder, size_t number, struct tq_task_spec *task,
                      struct tq_task_work *work)
{
    const json_t *given = json_array_get(builder->tasks, number);
    const json_t *request = json_object_get(given, "request");
    const struct tq_attempt_tally *tally = &builder->tallies[number];
    if (builder->stated && number < builder->stated->task_count)
        *task = builder->stated->tasks[number];
    task->name = keep(builder, tq_json_get_text(given, "name", NULL));
    const char *queue = tq_json_get_text(given, "queue", builder->queue);
    task->queue = strcmp(queue, builder->queue) == 0 ? NULL : keep(builder, queue);
    task->role = role_of(given);
    task->limit_ms = tq_json_get_number(given, "limit_ms", TQ_UNLIMITED_MS);
    task->is_limit_missing = false;
    read_request(builder, request, &task->request);
    int64_t total = tq_json_get_number(json_object_get(given, "instances"), "total", 1);
    set_count(task, json_object_get(given, "indices"),
              tq_max(builder->has_started ? tally->instances : total, 1));
    tq_attempt_tally_settle(tally, task, work);
    builder->past->is_averaged |= tally->instances > 1;
    return read_licences(builder, json_object_get(request, "licences"), task) &&
           read_after(builder, json_object_get(given, "after"), task);
}

/* Of a job that has begun: the tasks that ran, and those that they waited for. */
static size_t choose_tasks(struct builder *builder)
{
    size_t count = json_array_size(builder->tasks), kept = 0;
    for (size_t t = 0; t < count; t++)
        builder->has_started |= builder->tallies[t].instances > 0 &&
                                role_of(json_array_get(builder->tasks, t)) == TQ_TASK_ORDINARY;
    for (size_t t = 0; t < count; t++) {
        if (builder->has_started && builder->tallies[t].instances == 0)
            continue;
        builder->tallies[t].is_kept = true;
        const json_t *after = json_object_get(json_array_get(builder->tasks, t), "after");
        for (size_t i = 0; i < json_array_size(after); i++)
            builder->tallies[task_waited_for(builder, json_array_get(after, i))].is_kept = true;
    }
    for (size_t t = 0; t < count; t++)
        if (builder->tallies[t].is_kept)
            builder->tallies[t].kept_number = (uint32_t)kept++;
    return kept;
}

static bool build(struct builder *builder)
{
    struct tq_past_structure *past = builder->past;
    struct tq_job_spec *spec = &past->structure.spec;
    size_t count = choose_tasks(builder);
    struct tq_task_spec *tasks = tq_arena_alloc(&past->arena, count * sizeof *tasks);
    struct tq_task_work *work = tq_arena_alloc(&past->arena, count * sizeof *work);
    if (!tasks || !work)
        return false;
    for (size_t t = 0; t < json_array_size(builder->tasks); t++) {
        size_t at = builder->tallies[t].kept_number;
        if (builder->tallies[t].is_kept && !read_task(builder, t, &tasks[at], &work[at]))
            return false;
    }
    while (past->first_task + 1 < count && tasks[past->first_task].role != TQ_TASK_ORDINARY)
        past->first_task++;
    if (builder->stated)
        *spec = *builder->stated;
    spec->tasks = tasks;
    spec->task_count = count;
    spec->after_count = 0;
    spec->is_held = false;
    spec->hold_until_ms = 0;
    spec->states = 0;
    past->structure.work = work;
    return !builder->has_lost_text;
}

/* The record of a job with one task says all that the list of its tasks would. */
static json_t *fetch_tasks(struct tq_client *client, json_t *job, struct tq_refusal *refusal)
{
    if (tq_json_get_number(job, "task_count", 1) == 1) {
        json_t *task = json_copy(job);
        json_object_del(task, "name");
        json_object_del(task, "after");
        return json_pack("[o]", task);
    }
    json_t *reply = tq_client_call(
        client, json_pack("{s:s, s:O}", "op", "job", "id", json_object_get(job, "id")), refusal);
    json_t *tasks = json_incref(json_object_get(reply, "tasks"));
    json_decref(reply);
    return tasks;
}

static int tally_and_build(struct builder *builder, struct tq_client *client, json_t *job,
                           struct tq_refusal *refusal)
{
    builder->tallies = tq_arena_alloc(&builder->past->arena,
                                      json_array_size(builder->tasks) * sizeof *builder->tallies);
    if (!builder->tallies)
        return tq_out_of_memory(&refusal->error);
    if (json_object_get(job, "start_ms") &&
        tq_client_list(client,
                       json_pack("{s:s, s:O}", "op", "attempts", "job", json_object_get(job, "id")),
                       "attempts", count_attempt, builder, refusal) != 0)
        return -1;
    return build(builder) ? 0 : tq_out_of_memory(&refusal->error);
}

int tq_past_structure_fetch(struct tq_past_structure *past, struct tq_client *client, json_t *job,
                            const struct tq_job_spec *stated, int64_t now_ms,
                            struct tq_refusal *refusal)
{
    (void)tq_out_of_memory(&refusal->error);
    json_t *tasks = fetch_tasks(client, job, refusal);
    struct builder builder = { .past = past,
                               .stated = stated,
                               .tasks = tasks,
                               .queue = tq_json_get_text(job, "queue", ""),
                               .now_ms = now_ms };
    int status = json_array_size(tasks) > 0 ? tally_and_build(&builder, client, job, refusal) : -1;
    json_decref(tasks);
    return status;
}
