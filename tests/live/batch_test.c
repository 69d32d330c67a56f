#include <stdio.h>
#include <unistd.h>

#include "live/batch/intercom.h"
#include "live/batch/node_sums.h"
#include "live/batch/orders.h"
#include "live/batch/parcel.h"
#include "live/batch/post.h"
#include "tests/support/test.h"

TEST(a_post_fits_a_comment_whatever_it_holds)
{
    struct tq_launcher_report report = { .stage = TQ_STAGE_CLEARED,
                                         .outcome = TQ_OUTCOME_FAILED,
                                         .exit_code = -1,
                                         .signal = SIGKILL,
                                         .use = { 9000000000, 800000000000, 0 },
                                         .sample_count = TQ_MOST_SAMPLES },
                              read;
    memset(report.message, '\'', sizeof report.message - 1);
    memcpy(report.message, "a|b, \"é\": 5% +\n", strlen("a|b, \"é\": 5% +\n"));
    for (int64_t i = 0; i < TQ_MOST_SAMPLES; i++)
        report.samples[i] =
            (struct tq_use_sample){ (i + 1) * 90000000, i * 800000000, i == 3 ? 999 : 7 };
    char post[TQ_POST_SIZE];
    tq_post_write(post, &report);
    CU_ASSERT_PTR_NULL(strpbrk(post, " |'\"\n$`\\;"));
    REQUIRE(tq_post_read(post, &read) && read.sample_count > 1);
    ASSERT_CONTAINS(read.message, "a|b, \"é\": 5% +?'''");
    CU_ASSERT(read.exit_code == -1 && read.signal == SIGKILL &&
              read.use.cpu_ms == report.use.cpu_ms);
    CU_ASSERT_EQUAL(read.samples[read.sample_count - 1].ran_ms, report.use.ran_ms);
    CU_ASSERT(read.samples[0].memory_mib == 999 || read.samples[1].memory_mib == 999);
    CU_ASSERT(tq_batch_is_cleared(post));
}

TEST(a_comment_that_its_owner_wrote_does_no_harm)
{
    static const char *const refused[] = {
        "",
        "twinq:0123:7",
        "twinq1:",
        "twinq1:4,1,0,0,1,2,3,4,5,",
        "twinq1:4,1,0,0,1,2,3,4,5,:%",
        "twinq1:4,5,0,0,1,2,3,4,5,::",
        "twinq1:4,99,0,0,1,2,3,4,5,::",
        "twinq1:4,1,0,0,1,-2,3,4,5,::",
        "twinq1:4,1,0,0,1,99999999999999999999,3,4,5,::",
        "twinq1:4,1,0,0,1,2,3,4,5,::1,2,",
    };
    struct tq_launcher_report report;
    for (size_t i = 0; i < TQ_COUNT_OF(refused); i++)
        CU_ASSERT_FALSE(tq_post_read(refused[i], &report));
    REQUIRE(tq_post_read("twinq1:4,2,0,0,1,2,3,4,5,:%1B[2J%FF%zz:", &report));
    CU_ASSERT_STRING_EQUAL(report.message, "?[2J?%zz");
}

TEST(a_parcel_comes_whole_or_not_at_all)
{
    struct tq_parcel_run run = { .slots = 3, .node = "n1" };
    struct tq_briefed_process process = { .command = "secret" };
    struct tq_briefed_file file = { .name = "script", .bytes = "a\0\r\n", .size = 4 };
    struct tq_parcel sent = { .allowed_ms = 5,
                              .runs = &run,
                              .run_count = 1,
                              .process_runs = &(uint64_t){ 0 },
                              .briefing = { .processes = &process,
                                            .process_count = 1,
                                            .files = &file,
                                            .file_count = 1 } },
                     read;
    struct tq_arena arena = { 0 };
    char *line = tq_parcel_write(&sent);
    REQUIRE(line && tq_parcel_read(&read, line, &arena));
    CU_ASSERT(read.allowed_ms == 5 && read.runs->slots == 3);
    CU_ASSERT_STRING_EQUAL(read.briefing.processes->command, "secret");
    CU_ASSERT_EQUAL(memcmp(read.briefing.files->bytes, file.bytes, file.size), 0);
    line[strlen(line) - 8] = 0;
    CU_ASSERT_FALSE(tq_parcel_read(&read, line, &arena));
    CU_ASSERT_FALSE(tq_parcel_read(&read, "#!/bin/sh", &arena));
    free(line);
    tq_arena_free(&arena);
}

TEST(every_signal_that_can_be_sent_arrives_as_itself)
{
    for (int signal = 1; signal < NSIG; signal++) {
        struct tq_orders orders = { 0 };
        int order = tq_batch_signal_for(signal);
        CU_ASSERT(order || signal > SIGSYS);
        if (!order)
            continue;
        tq_order_apply(order, &orders, 0);
        CU_ASSERT(orders.signal_count == 1 && orders.signals[0] == signal);
        CU_ASSERT(order != SIGKILL && order != SIGSTOP && !tq_order_stops(order));
    }
}

static void note_size(void *self, const struct tq_message *message)
{
    size_t *sizes = self;
    bool is_whole = strspn(message->body, message->sender == 1 ? "1" : "2") == message->size;
    sizes[message->sender] = is_whole && message->kind == TQ_MESSAGE_NOTE ? message->size : 0;
}

TEST(long_messages_of_several_nodes_may_arrive_mixed_line_by_line)
{
    int ends[2];
    size_t sizes[3] = { 0 };
    char body[2000], *rests[2];
    REQUIRE(pipe(ends) == 0);
    struct tq_intercom lead = {
        .in = ends[0], .out = -1, .sender_count = 3, .hear = note_size, .self = sizes
    };
    struct tq_intercom nodes[2] = { { .own_number = 1 }, { .own_number = 2 } };
    tq_intercom_open(&lead);
    for (size_t i = 0; i < 2; i++) {
        memset(body, (int)('1' + i), sizeof body);
        tq_intercom_send(&nodes[i], TQ_MESSAGE_NOTE, body, sizeof body - i);
        rests[i] = nodes[i].unsent.items;
    }
    for (size_t turn = 0; rests[turn % 2]; turn++) {
        const char *line = strsep(&rests[turn % 2], "\n");
        CU_ASSERT(strlen(line) < 1023);
        dprintf(ends[1], "%s\nwelcome\ntwinq 9 N\n", line);
        tq_intercom_exchange(&lead);
    }
    CU_ASSERT(sizes[1] == 2000 && sizes[2] == 1999);
    for (size_t i = 0; i < 2; i++) {
        free(nodes[i].unsent.items);
        free(lead.parts[i + 1].items);
        close(ends[i]);
    }
    free(lead.parts);
    free(lead.unread.items);
}

static struct tq_launcher_report ended(enum tq_outcome outcome, int exit_code)
{
    return (struct tq_launcher_report){ .stage = TQ_STAGE_ENDED,
                                        .outcome = (int32_t)outcome,
                                        .exit_code = exit_code,
                                        .use = { 10, 20, 0 },
                                        .peak_memory_mib = 30 };
}

TEST(nodes_end_with_the_exit_code_of_the_first_that_failed)
{
    const struct tq_launcher_report reports[] = { ended(TQ_OUTCOME_COMPLETED, 0),
                                                  ended(TQ_OUTCOME_FAILED, 3),
                                                  ended(TQ_OUTCOME_FAILED, 4) };
    struct tq_node_sums sums;
    tq_node_sums_init(&sums, 3, 1000);
    for (size_t i = 0; i < 6; i++)
        tq_node_sums_take(&sums, i % 3, &reports[i % 3]);
    CU_ASSERT_EQUAL(sums.total.outcome, TQ_OUTCOME_UNKNOWN);
    tq_node_sums_close(&sums);
    const struct tq_launcher_report *total = &sums.total;
    CU_ASSERT(total->outcome == TQ_OUTCOME_FAILED && total->exit_code == 3);
    CU_ASSERT(total->use.ran_ms == 10 && total->use.cpu_ms == 60 && total->peak_memory_mib == 90);
    CU_ASSERT_EQUAL(total->stage, TQ_STAGE_ENDED);
    free(sums.nodes);
}
