#include "tests/analysis/fixture.h"

#include "core/base/table.h"

int64_t fixture_draw(uint64_t *state, int64_t bound)
{
    return (int64_t)(tq_hash_word(tq_hash_word(0, ++*state), 0) % (uint64_t)bound);
}

struct tq_trace *fixture_trace(void)
{
    struct tq_trace *trace = tq_trace_create();
    REQUIRE(trace);
    trace->format = "csv";
    return trace;
}

struct tq_trace_job *fixture_job(struct tq_trace *trace, int64_t submit_s, int64_t runtime_s,
                                 uint32_t cores)
{
    struct tq_request request = { .each.of[TQ_MILLICORES] = TQ_MILLI, .vnodes = cores };
    struct tq_trace_job job = {
        .id = (int64_t)trace->jobs.count + 1,
        .submit_ms = submit_s * TQ_SECOND_MS,
        .runtime_ms = runtime_s * TQ_SECOND_MS,
        .limit_ms = TQ_NO_TIME,
        .recorded_start_ms = TQ_NO_TIME,
    };
    struct tq_error err;
    REQUIRE(tq_trace_add_request(trace, &request, &job.request, &err) == 0);
    REQUIRE(tq_trace_add_job(trace, &job, &err) == 0);
    return &trace->jobs.items[trace->jobs.count - 1];
}

tq_text fixture_text(struct tq_trace *trace, const char *text)
{
    tq_text number;
    struct tq_error err;
    REQUIRE(tq_trace_add_text(trace, text, strlen(text), &number, &err) == 0);
    return number;
}

struct tq_config *fixture_pool(int64_t cores)
{
    struct tq_error err;
    struct tq_config *config = tq_config_load(&(struct tq_config_sources){ 0 }, &err);
    REQUIRE(config && tq_config_use_pool(config, cores, &err) == 0);
    return config;
}

struct tq_config *fixture_site(const char *yaml)
{
    const char *path = test_text_file("site.yaml", yaml);
    struct tq_error err;
    struct tq_config *config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &err);
    REQUIRE(config);
    return config;
}

void fixture_run(struct tq_observer observer, const struct tq_trace *trace, size_t row,
                 int64_t start_s, int64_t end_s)
{
    const struct tq_trace_job *job = &trace->jobs.items[row];
    bool is_cut = (end_s - start_s) * TQ_SECOND_MS < job->runtime_ms;
    struct tq_attempt attempt = {
        .row = row,
        .outcome = is_cut ? TQ_OUTCOME_TIMEOUT : TQ_OUTCOME_COMPLETED,
        .eligible_ms = job->submit_ms,
        .start_ms = start_s * TQ_SECOND_MS,
        .end_ms = end_s * TQ_SECOND_MS,
        .held.of[TQ_MILLICORES] =
            tq_request_amount(&trace->requests.items[job->request], TQ_MILLICORES),
    };
    struct tq_error err;
    REQUIRE(observer.attempt_ended(observer.self, &attempt, &err) == 0);
}

void fixture_reject(struct tq_observer observer, size_t row, enum tq_reason reason)
{
    struct tq_attempt attempt = {
        .row = row,
        .outcome = TQ_OUTCOME_REJECTED,
        .reason = reason,
        .start_ms = TQ_NO_TIME,
        .end_ms = TQ_NO_TIME,
    };
    struct tq_error err;
    REQUIRE(observer.attempt_ended(observer.self, &attempt, &err) == 0);
}
