#include <stdio.h>

#include "core/base/array.h"
#include "core/directory.h"
#include "tests/config/script_support.h"

TEST(fields_come_in_seconds_cores_and_mib)
{
    static const struct {
        const char *name;
        double value;
    } fields[] = {
        { "cores", 2.5 },
        { "memory", 4096 },
        { "disk", 512 },
        { "gpus", 0.25 },
        { "nodes", 3 },
        { "queue_cores", 64 },
        { "queue_memory", 65536 },
        { "queue_disk", 9000 },
        { "queue_gpus", 8 },
        { "submit", 10 },
        { "limit", 3600 },
        { "priority", -7 },
        { "eligible", 20 },
        { "planned", 600 },
        { "now", 100.5 },
        { "wait", 80.5 },
        { "passed_over", 5 },
        { "fairshare", 0.25 },
        { "user_priority", 11 },
        { "account_priority", 12 },
        { "queue_priority", 13 },
        { "qos_priority", 0 },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(fields); at++) {
        char source[100];
        snprintf(source, sizeof source, PRIORITY("return job.%s"), fields[at].name);
        CU_ASSERT(script_gives(source, fields[at].value));
    }
    CU_ASSERT(script_gives(PRIORITY("assert(job.user .. job.account .. job.queue .. job.qos == "
                                    "'u1physicsbatch') return 1"),
                           1));
}

TEST(a_member_of_an_account_may_have_its_own_priority)
{
    struct tq_script *script = compile_script(
        PRIORITY("return job.user_priority * 10 + job.qos_priority"), TQ_SCRIPT_PRIORITY);
    struct tq_identity who = *sample_job.who;
    struct tq_traits job = sample_job;
    who.member = &(struct tq_member){ .has_priority = true, .priority = 4 };
    who.qos = &(struct tq_service){ .priority = 2 };
    job.who = &who;
    CU_ASSERT(standing_by(script, &job).priority == 42 * TQ_POINT);
    tq_script_destroy(script);
}

TEST(a_wrong_field_is_named_with_the_nearest)
{
    CU_ASSERT(script_fails(PRIORITY("\nreturn job.coers"), 2, "the nearest is \"cores\""));
    CU_ASSERT(script_fails(PRIORITY("return job.runtime"), 1, "only a job of the history"));
    CU_ASSERT(script_fails(PRIORITY("return job.history"), 1, "priority(job) cannot read"));
    CU_ASSERT(script_fails(PRIORITY("return job[1]"), 1, "have names"));
}

TEST(a_standing_holds_for_ever_unless_the_call_read_the_time)
{
    struct tq_script *script = compile_script(
        PRIORITY("return job.nodes > 1 and job.wait or job.fairshare"), TQ_SCRIPT_PRIORITY);
    struct tq_traits narrow = sample_job;
    narrow.nodes = 1;
    struct tq_standing timed = standing_by(script, &sample_job);
    struct tq_standing fixed = standing_by(script, &narrow);
    CU_ASSERT(timed.until_ms == SAMPLE_TIME_MS + 1 && timed.is_linear_in_fairshare);
    CU_ASSERT(fixed.until_ms == TQ_NEVER_MS && !fixed.is_linear_in_fairshare);
    tq_script_destroy(script);
}

static unsigned reads_of(const char *source)
{
    struct tq_rules rules = { .priority.script = compile_script(source, TQ_SCRIPT_PRIORITY) };
    unsigned reads = tq_script_order.reads(&rules);
    tq_script_destroy(rules.priority.script);
    return reads;
}

TEST(a_script_can_read_no_more_than_it_declares)
{
    static const char by_table[] = "local weights = {wait = 2, passed_over = 1}\n" PRIORITY(
        "local sum = 0 for name, w in pairs(weights) do sum = sum + w * job[name] end return sum");
    CU_ASSERT_EQUAL(reads_of("-- no wait, for now\n" PRIORITY("local fairshare = 1 return 1")), 0);
    CU_ASSERT_EQUAL(reads_of(PRIORITY("return job['n\\111w']")), TQ_READS_TIME);
    CU_ASSERT_EQUAL(reads_of(PRIORITY("return job.fairshare")), TQ_READS_FAIRSHARE);
    CU_ASSERT_EQUAL(reads_of(by_table), TQ_READS_TIME | TQ_READS_PASSED_OVER);
    CU_ASSERT(script_gives(by_table, 166));
    CU_ASSERT(script_gives(PRIORITY("return job['no' .. 'des']"), 3));
    CU_ASSERT(script_fails(PRIORITY("return job['wa' .. 'it']"), 1, "spell that name out"));
}

TEST(results_of_any_size_keep_their_order)
{
    static const char *const rising[] = {
        "-1e308",    "-1e30",         "math.mininteger", "-1",   "0",           "1e-12", "1",
        "(1 << 62)", "(1 << 62) + 1", "2^71 - 2^18",     "2^71", "2^71 + 2^19", "2^72",  "1e308",
    };
    tq_wide last = -TQ_MAX_PRIORITY;
    for (size_t at = 0; at < TQ_COUNT_OF(rising); at++) {
        char source[100];
        snprintf(source, sizeof source, PRIORITY("return %s"), rising[at]);
        struct tq_script *script = compile_script(source, TQ_SCRIPT_PRIORITY);
        tq_wide priority = standing_by(script, &sample_job).priority;
        CU_ASSERT(priority > last && priority < TQ_MAX_PRIORITY);
        last = priority;
        tq_script_destroy(script);
    }
}

TEST(the_result_is_the_one_term)
{
    struct tq_script *script = compile_script(PRIORITY("return 2.5, 9"), TQ_SCRIPT_PRIORITY);
    struct tq_standing standing = { 0 };
    struct tq_terms terms = { 0 };
    struct tq_error err;
    CU_ASSERT_EQUAL(tq_script_order.stand(script, &sample_job, 0, &standing, &terms, &err), 0);
    CU_ASSERT(terms.count == 1 && terms.total == 2.5 && terms.items[0].points == 2.5);
    tq_script_destroy(script);
}

TEST(every_fault_has_its_line)
{
    CU_ASSERT(script_fails("\n\nfunction priority(job) return 1 +* 2 end", 3, "near '*'"));
    CU_ASSERT(script_fails(PRIORITY("\nif job.cores != 1 then end"), 2, "~="));
    CU_ASSERT(script_fails(PRIORITY("\nreturn job.user == \xe2\x80\x9cu1"), 2, "curly quote"));
    CU_ASSERT(script_fails("local a = {}\nlocal b = a.x.y", 2, "nil value"));
    CU_ASSERT(script_fails(PRIORITY("\n\nerror('no way')"), 3, "no way"));
    CU_ASSERT(script_fails(PRIORITY("\nerror({})"), 2, "not a string"));
    CU_ASSERT(script_fails(PRIORITY("\nreturn math.floor(job.user)"), 2, "at 10 s by u1"));
    CU_ASSERT(script_fails(PRIORITY("\nreturn math.flor(1)"), 2, "did you mean math.floor?"));
    CU_ASSERT(script_fails("WEIGHT = 1\n" PRIORITY("return WIEGHT"), 2, "did you mean WEIGHT?"));
}

TEST(a_result_that_is_no_finite_number_is_traced_to_its_return)
{
    CU_ASSERT(
        script_fails(PRIORITY("\nif job.nodes > 1 then\nreturn 0/0\nend\nreturn 1"), 3, "NaN"));
    CU_ASSERT(script_fails(PRIORITY("\nreturn math.log(0)\n"), 2, "infinity"));
    CU_ASSERT(
        script_fails("function f() return 0 end\n" PRIORITY("\nreturn 1/f()\n"), 3, "infinity"));
    CU_ASSERT(script_fails(PRIORITY("\nreturn '5'\n"), 2, "gave a string"));
    CU_ASSERT(script_fails(PRIORITY("\nlocal x = 1\n"), 3, "gave nil"));
}

TEST(the_function_must_be_there)
{
    CU_ASSERT(script_fails("", 1, "must define function priority(job)"));
    CU_ASSERT(script_fails("local " PRIORITY("return 1"), 1, "not as a local"));
    CU_ASSERT(script_fails("priority = 5", 1, "must define function"));
    CU_ASSERT(script_fails("function Priority(job) end", 1, "it defines Priority"));
}

static int64_t prediction_ms(const char *source, const struct tq_history *history, int64_t given_ms,
                             struct tq_error *err)
{
    struct tq_prediction_settings settings = { .script =
                                                   compile_script(source, TQ_SCRIPT_PREDICT) };
    struct tq_forecast_input input = { &settings, &sample_job, history, given_ms };
    int64_t runtime_ms = sample_job.limit_ms;
    int status = tq_script_predictor.predict(&input, &runtime_ms, err);
    tq_script_destroy(settings.script);
    return status < 0 ? -1 : runtime_ms;
}

TEST(a_prediction_is_seconds_within_the_limit_or_nil)
{
    const struct tq_history none = { 0 };
    struct tq_error err;
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return 0.1 * 3"), &none, 0, &err), 300);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return -5"), &none, 0, &err), 1);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return 1e308"), &none, 0, &err), 3600000);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT(""), &none, 0, &err), 3600000);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return job.predicted"), &none, 0, &err), 3600000);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return job.predicted"), &none, 1500, &err), 1500);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("\nreturn false"), &none, 0, &err), -1);
    CU_ASSERT(is_script_error(&err, 2, "finite number or nil, but gave a boolean"));
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return job.wait"), &none, 0, &err), -1);
    CU_ASSERT(is_script_error(&err, 1, "predict(job) cannot read \"wait\""));
}

TEST(the_history_is_a_list_that_cannot_be_changed)
{
    static const char sum[] = PREDICT("local sum = #job.history * 1000\n"
                                      "for i, past in ipairs(job.history) do\n"
                                      "sum = sum + i * past.runtime end return sum");
    struct tq_history history = { 2, { { 5000, 6000, 7000, 500 }, { 20000, 1, 1, 1 } } };
    struct tq_error err;
    CU_ASSERT_EQUAL(prediction_ms(sum, &history, 0, &err), 2045000);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("local last = job.history[1]\n"
                                          "return last.limit * 100 + last.ended * 10 + last.cores"),
                                  &history, 0, &err),
                    670500);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return job.history[3]"), &history, 0, &err), 3600000);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("job.history[3] = 1"), &history, 0, &err), -1);
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return job.history[1].user"), &history, 0, &err), -1);
    CU_ASSERT(is_script_error(&err, 1, "use runtime, limit, ended or cores"));
    history.count = TQ_HISTORY_JOBS;
    CU_ASSERT_EQUAL(prediction_ms(PREDICT("return #job.history"), &history, 0, &err), 16000);
}

static bool file_fails(const void *bytes, size_t size, unsigned long line, const char *cause_part)
{
    struct tq_error err;
    struct tq_script *script =
        tq_script_load(test_file(SCRIPT_NAME, bytes, size), TQ_SCRIPT_PRIORITY, &err);
    tq_script_destroy(script);
    return !script && is_script_error(&err, line, cause_part);
}

TEST(a_script_as_editors_save_it_works_and_so_does_its_source)
{
    static const char saved[] =
        "\xef\xbb\xbf#!/usr/bin/lua\r\n-- caf\xc3\xa9\r\n" PRIORITY("return 4");
    struct tq_error err;
    struct tq_script *script =
        tq_script_load(test_text_file(SCRIPT_NAME, saved), TQ_SCRIPT_PRIORITY, &err);
    REQUIRE(script);
    CU_ASSERT(script_gives(tq_script_source(script), 4));
    tq_script_destroy(script);
    CU_ASSERT(script_fails("\xef\xbb\xbf-- a\r\n\r\nerror('x')\r\n", 3, "x"));
    CU_ASSERT(script_fails("-- a\r\rerror('x')\r", 3, "x"));
}

TEST(what_is_not_a_script_is_refused_by_name)
{
    struct tq_error err;
    CU_ASSERT(file_fails("\xff\xfe-\0-\0", 6, 1, "save it as UTF-8"));
    CU_ASSERT(file_fails("\r\n-- caf\xe9\n", 10, 2, "save it as UTF-8"));
    CU_ASSERT(file_fails("\033LuaT\0", 6, 1, "compiled"));
    CU_ASSERT(script_fails("\xef\xbb\xbf\033LuaT", 1, "binary chunk"));
    CU_ASSERT_PTR_NULL(tq_script_load("absent/" SCRIPT_NAME, TQ_SCRIPT_PRIORITY, &err));
    CU_ASSERT(is_script_error(&err, 0, "cannot read"));
    char *spaces = malloc(TQ_MAX_SCRIPT_BYTES + 1);
    REQUIRE(spaces);
    memset(spaces, ' ', TQ_MAX_SCRIPT_BYTES + 1);
    CU_ASSERT(file_fails(spaces, TQ_MAX_SCRIPT_BYTES, 1, "must define"));
    CU_ASSERT(file_fails(spaces, TQ_MAX_SCRIPT_BYTES + 1, 0, "4 MiB"));
    free(spaces);
}
