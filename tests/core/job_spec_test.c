#include "core/job_spec.h"

#include "core/base/units.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static struct tq_task_spec plain_task(const char *name)
{
    return (struct tq_task_spec){ .name = name,
                                  .request = { .each.of[TQ_MILLICORES] = TQ_MILLI, .vnodes = 1 },
                                  .limit_ms = TQ_HOUR_MS };
}

static bool is_refused(struct tq_task_spec task, const char *cause_part)
{
    struct tq_task_spec tasks[] = { plain_task("first"), task };
    struct tq_job_spec spec = { .tasks = tasks, .task_count = 2 };
    struct tq_error err;
    size_t at_fault;
    return tq_job_spec_find_fault(&spec, &at_fault, &err) < 0 && at_fault == 1 &&
           strstr(err.cause, cause_part);
}

TEST(a_faulty_task_is_named)
{
    struct tq_task_spec task = plain_task("x");
    task.limit_ms = 0;
    CU_ASSERT(is_refused(task, "task x: its limit"));
    task = plain_task(NULL);
    task.sweep = (struct tq_sweep){ -INT64_MAX, INT64_MAX, 1 };
    CU_ASSERT(is_refused(task, "task 2: a task may have at most"));
    task.sweep = (struct tq_sweep){ 1, TQ_MAX_INSTANCES, 1 };
    CU_ASSERT_FALSE(is_refused(task, ""));
    task.is_loose = true;
    task.request.vnodes = 2;
    CU_ASSERT(is_refused(task, "1,000,000 instances"));
    task.role = TQ_TASK_PREPARE;
    CU_ASSERT(is_refused(task, "no sweep"));
    task = plain_task("x");
    task.after = &(struct tq_dependency){ .on = 2 };
    task.after_count = 1;
    CU_ASSERT(is_refused(task, "does not have"));
}

TEST(a_licence_named_twice_is_found_among_few_and_many)
{
    static const char names[] = "abcdefghijklmnopqrstuvwxyz";
    struct tq_licence_need needs[sizeof names - 1];
    struct tq_task_spec task = plain_task("x");
    task.licences = needs;
    for (task.licence_count = 2; task.licence_count < sizeof names; task.licence_count++) {
        for (size_t i = 0; i < task.licence_count; i++)
            needs[i] = (struct tq_licence_need){ names + i, 1 };
        CU_ASSERT_FALSE(is_refused(task, ""));
        needs[task.licence_count - 1].name = names;
        CU_ASSERT(is_refused(task, "twice"));
    }
}

#define FEW 7

static bool has_cycle_by_closure(bool waits[FEW][FEW])
{
    for (int via = 0; via < FEW; via++)
        for (int from = 0; from < FEW; from++)
            for (int to = 0; to < FEW; to++)
                waits[from][to] |= waits[from][via] && waits[via][to];
    bool has_cycle = false;
    for (int at = 0; at < FEW; at++)
        has_cycle |= waits[at][at];
    return has_cycle;
}

/* The message ends in "3 -> 5 -> 3". */
static void check_named_cycle(const char *cause, bool waits[FEW][FEW])
{
    const char *list = strrchr(cause, ':');
    REQUIRE(list);
    list += 2;
    CU_ASSERT_EQUAL(list[0], list[strlen(list) - 1]);
    CU_ASSERT(strlen(list) > 1);
    for (; list[1]; list += strlen("3 -> "))
        CU_ASSERT(waits[list[0] - '1'][list[strlen("3 -> ")] - '1']);
}

TEST(cycles_are_found_as_by_closure_and_named_in_order)
{
    struct dice dice = { 1 };
    int cycles = 0;
    for (int round = 0; round < 2000; round++) {
        bool waits[FEW][FEW];
        struct tq_dependency after[FEW][FEW];
        struct tq_task_spec tasks[FEW];
        for (size_t from = 0; from < FEW; from++) {
            tasks[from] = plain_task(NULL);
            tasks[from].after = after[from];
            for (size_t to = 0; to < FEW; to++) {
                waits[from][to] = one_in(&dice, from == to ? 50 : 6);
                if (waits[from][to])
                    after[from][tasks[from].after_count++] = (struct tq_dependency){ .on = to };
            }
        }
        struct tq_error err;
        bool is_cyclic =
            tq_job_spec_check(&(struct tq_job_spec){ .tasks = tasks, .task_count = FEW }, &err) < 0;
        if (is_cyclic)
            check_named_cycle(err.cause, waits);
        CU_ASSERT_EQUAL(is_cyclic, has_cycle_by_closure(waits));
        cycles += is_cyclic;
    }
    CU_ASSERT(cycles > 200 && cycles < 1800);
}

TEST(a_long_chain_needs_no_recursion)
{
    const size_t count = 200000;
    struct tq_task_spec *tasks = calloc(count, sizeof *tasks);
    struct tq_dependency *after = calloc(count, sizeof *after);
    REQUIRE(tasks && after);
    for (size_t at = 0; at < count; at++) {
        after[at].on = (at + 1) % count;
        tasks[at] = plain_task(NULL);
        tasks[at].after = &after[at];
        tasks[at].after_count = 1;
    }
    struct tq_job_spec spec = { .tasks = tasks, .task_count = count };
    struct tq_error err;
    CU_ASSERT_EQUAL(tq_job_spec_check(&spec, &err), -1);
    ASSERT_CONTAINS(err.cause, ": 1 -> 2 -> 3 -> ");
    ASSERT_CONTAINS(err.cause, " more) -> 1");
    tasks[count - 1].after_count = 0;
    CU_ASSERT_EQUAL(tq_job_spec_check(&spec, &err), 0);
    free(tasks);
    free(after);
}

TEST(a_copy_borrows_nothing)
{
    char text[] = "text";
    struct tq_licence_need need = { text, 2 };
    struct tq_dependency after = { .on = 0, .kind = TQ_AFTER_END };
    struct tq_task_spec tasks[] = { plain_task(NULL), plain_task(text) };
    tasks[1].queue = tasks[1].request.features = tasks[1].request.prefer = text;
    tasks[1].licences = &need;
    tasks[1].after = &after;
    tasks[1].licence_count = tasks[1].after_count = 1;
    struct tq_job_spec spec = {
        .tasks = tasks, .task_count = 2, .after = &after, .after_count = 1
    };
    spec.name = spec.template_name = spec.location = text;
    struct tq_job_spec *copy = tq_job_spec_copy(&spec);
    REQUIRE(copy);
    text[0] = '\0';
    need.count = 0;
    after.kind = TQ_AFTER_START;
    const struct tq_task_spec *task = &copy->tasks[1];
    const char *texts[] = { copy->name,  copy->template_name,    copy->location,
                            task->name,  task->request.features, task->request.prefer,
                            task->queue, task->licences->name };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        CU_ASSERT_STRING_EQUAL(texts[i], "text");
    CU_ASSERT_EQUAL(task->licences->count, 2);
    CU_ASSERT(task->after->kind == TQ_AFTER_END && copy->after->kind == TQ_AFTER_END);
    CU_ASSERT_PTR_NULL(copy->tasks[0].name);
    free(copy);
}

TEST(names_leave_a_job_plain_and_retries_or_holds_do_not)
{
    struct tq_task_spec task = plain_task("x");
    struct tq_job_spec spec = {
        .name = "n", .template_name = "t", .tasks = &task, .task_count = 1
    };
    CU_ASSERT(tq_job_spec_is_plain(&spec));
    task.retries = 1;
    CU_ASSERT_FALSE(tq_job_spec_is_plain(&spec));
    task.retries = 0;
    spec.hold_until_ms = 1;
    CU_ASSERT_FALSE(tq_job_spec_is_plain(&spec));
}

static bool becomes(const char *text, int64_t index, const char *expected)
{
    char out[32];
    return tq_put_index(out, sizeof out, text, index) == strlen(expected) &&
           strcmp(out, expected) == 0;
}

TEST(asterisks_stand_for_the_index)
{
    CU_ASSERT(becomes("in*.*", 7, "in7.7"));
    CU_ASSERT(becomes("***", 7, "007"));
    CU_ASSERT(becomes("**", 1234, "1234"));
    CU_ASSERT(becomes("**", -3, "-03"));
    CU_ASSERT(becomes("a^*b^^*^***^", 5, "a*b^**05^"));
    CU_ASSERT(becomes("ls *^*", TQ_NO_INDEX, "ls *^*"));
    char small[3];
    CU_ASSERT_EQUAL(tq_put_index(small, sizeof small, "a***", 12), 4);
    CU_ASSERT_STRING_EQUAL(small, "a0");
    CU_ASSERT_EQUAL(tq_put_index(NULL, 0, "*", 100), 3);
}
