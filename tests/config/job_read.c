#include "config/job_read.h"

#include "config/yaml_read.h"
#include "tests/support/test.h"

static int keep_spec(void *self, const struct tq_file_job *job, struct tq_error *err)
{
    struct tq_job_spec **spec = self;
    CU_ASSERT_STRING_EQUAL(job->structure.work->command, "make");
    CU_ASSERT_EQUAL(job->structure.work->runtime_ms, TQ_NO_TIME);
    CU_ASSERT_STRING_EQUAL(job->after, "failure:41");
    *spec = tq_job_spec_copy(&job->structure.spec);
    return *spec ? 0 : tq_out_of_memory(err);
}

static struct tq_job_spec *read_to_run(const char *text, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    struct tq_job_spec *spec = NULL;
    struct tq_job_file_facts facts;
    struct tq_job_reading reading = { NULL, TQ_KEY_COMMAND, keep_spec, &spec, NULL, NULL, NULL };
    const struct tq_value *root = tq_yaml_read_text(&arena, "job", text, err);
    REQUIRE(root);
    int status = tq_job_file_read(root, &reading, &facts, err);
    CU_ASSERT_EQUAL(status == 0, spec != NULL);
    tq_arena_free(&arena);
    return spec;
}

TEST(a_job_to_run_needs_a_command_and_no_run_time)
{
    struct tq_error err;
    struct tq_job_spec *spec = read_to_run("{command: make, after: {afternotok: 41}}", &err);
    REQUIRE(spec);
    CU_ASSERT(spec->tasks->is_limit_missing && spec->tasks->limit_ms == TQ_UNLIMITED_MS);
    free(spec);
    CU_ASSERT_PTR_NULL(read_to_run("{runtime: 5}", &err));
    ASSERT_CONTAINS(err.cause, "has no command");
}
