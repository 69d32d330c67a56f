#include "tests/support/random.h"
#include "tests/workloads/traces.h"

TEST(texts_are_stored_once_and_stay_put)
{
    struct tq_trace *trace = tq_trace_create();
    struct tq_error err;
    tq_text first;
    tq_text number;
    REQUIRE(trace && tq_trace_add_text(trace, "alice, bob", 5, &first, &err) == 0);
    const char *stored = tq_trace_text(trace, first);
    for (int64_t name = 0; name < 60000; name++) {
        char text[TQ_NUMBER_TEXT_SIZE];
        size_t length = tq_format_integer(text, name % 30000);
        REQUIRE(tq_trace_add_text(trace, text, length, &number, &err) == 0);
        REQUIRE(number == 2 + name % 30000 && strcmp(tq_trace_text(trace, number), text) == 0);
    }
    CU_ASSERT_STRING_EQUAL(stored, "alice");
    CU_ASSERT_EQUAL(tq_trace_text_count(trace), 30002);
    tq_trace_destroy(trace);
}

TEST(among_many_texts_those_that_differ_in_one_byte_or_in_length_stay_apart)
{
    struct tq_trace *trace = tq_trace_create();
    struct tq_error err;
    tq_text number;
    char text[40];
    REQUIRE(trace);
    for (int64_t name = 0; name < 10000; name++)
        REQUIRE(tq_trace_add_text(trace, text, tq_format_integer(text, name), &number, &err) == 0);
    for (int round = 0; round < 3; round++) {
        tq_text expected = 10001;
        for (size_t length = 1; length < sizeof text; length++)
            for (size_t odd = 0; odd <= length; odd++) {
                memset(text, 'a', sizeof text);
                text[odd] = 'b';
                REQUIRE(tq_trace_add_text(trace, text, length, &number, &err) == 0);
                REQUIRE(number == expected++ && tq_trace_find_text(trace, text, length) == number);
            }
    }
    tq_trace_destroy(trace);
}

TEST(a_request_keeps_its_own_copy_of_its_expressions)
{
    struct tq_trace *trace = tq_trace_create();
    struct tq_error err;
    char features[] = "ib";
    struct tq_request request = {
        .each.of[TQ_MILLICORES] = 1, .vnodes = 1, .features = features, .prefer = features
    };
    uint32_t numbers[3];
    REQUIRE(trace && tq_trace_add_request(trace, &request, &numbers[0], &err) == 0);
    features[0] = 'g';
    CU_ASSERT_STRING_EQUAL(trace->requests.items[0].prefer, "ib");
    REQUIRE(tq_trace_add_request(trace, &request, &numbers[1], &err) == 0);
    request.features = request.prefer = "ib";
    REQUIRE(tq_trace_add_request(trace, &request, &numbers[2], &err) == 0);
    CU_ASSERT(numbers[0] == 0 && numbers[1] == 1 && numbers[2] == 0);
    tq_trace_destroy(trace);
}

TEST(a_queue_or_qos_knows_its_first_line_even_if_a_user_had_its_name)
{
    struct tq_trace *trace = read_text("job,submit,runtime,user,queue,qos\n1,9,1,a,,\n\n"
                                       "2,5,1,u1,a,\n3,0,1,u1,a,b\n");
    const struct tq_trace_job *jobs = trace->jobs.items;
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, jobs[0].queue), 4);
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, trace->details.items[jobs[0].details].qos), 5);
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, jobs[0].user), 0);
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, jobs[2].queue), 0);
    tq_trace_destroy(trace);
    trace = read_text("; MaxProcs: 4\n1 0 0 5 1 -1 -1 1 9 -1 1 7 -1 -1 long -1 -1 -1\n"
                      "2 1 0 5 1 -1 -1 1 9 -1 1 7 -1 -1 7 -1 -1 -1\n"
                      "3 2 0 5 1 -1 -1 1 9 -1 1 7 -1 -1 long -1 -1 -1\n");
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, trace->jobs.items[1].queue), 3);
    CU_ASSERT_EQUAL(tq_trace_first_line(trace, trace->jobs.items[2].queue), 2);
    tq_trace_destroy(trace);
}

TEST(kept_and_dropped_rows_both_count_towards_the_limit)
{
    struct tq_trace *trace = tq_trace_create();
    struct tq_error err;
    REQUIRE(trace);
    trace->rows_read = TQ_MAX_TRACE_ROWS - 2;
    CU_ASSERT_EQUAL(tq_trace_drop_row(trace, "a cause", &err), 0);
    CU_ASSERT_EQUAL(tq_trace_add_job(trace, &(struct tq_trace_job){ 0 }, &err), 0);
    CU_ASSERT_EQUAL(tq_trace_add_job(trace, &(struct tq_trace_job){ 0 }, &err), -1);
    ASSERT_CONTAINS(err.cause, "200,000,000 rows");
    CU_ASSERT_EQUAL(tq_trace_drop_row(trace, "a cause", &err), -1);
    tq_trace_destroy(trace);
}

TEST(sorting_agrees_with_taking_each_instant_in_turn)
{
    enum {
        JOBS = 20000,
        INSTANTS = 50
    };
    static int64_t submit_ms[JOBS];
    struct tq_trace *trace = tq_trace_create();
    struct tq_error err;
    struct dice dice = { 1 };
    REQUIRE(trace);
    for (int64_t id = 0; id < JOBS; id++) {
        submit_ms[id] = roll(&dice, 0, INSTANTS - 1);
        struct tq_trace_job job = { .id = id, .submit_ms = submit_ms[id] };
        REQUIRE(tq_trace_add_job(trace, &job, &err) == 0);
    }
    REQUIRE(tq_trace_sort(trace, &err) == 0);
    const struct tq_trace_job *next = trace->jobs.items;
    for (int64_t instant = 0; instant < INSTANTS; instant++)
        for (int64_t id = 0; id < JOBS; id++)
            if (submit_ms[id] == instant)
                REQUIRE(next++->id == id);
    tq_trace_destroy(trace);
}
