#include "tests/support/random.h"
#include "tests/workloads/traces.h"
#include "workloads/swf_row.h"

#define TAIL " -1 -1 -1 -1 -1 -1 -1 -1 -1\n"

TEST(swf_keeps_what_was_recorded)
{
    CU_ASSERT(reads_as("; UnixStartTime: 1000\n; MaxNodes: 8 (of 16)\n;MaxProcs:\t64\n\n"
                       "  7  10  5 100  4 12.5 2048  8 200 1025 1 3 2 9 0 -1 -1 -1\n"
                       "8\t20\t-1\t0\t2\t-1\t-1\t-1\t-1\t-1\t5\tann\t-1\t-1\t70000\t1\t1\t1\t{a} q",
                       "job,submit,runtime,limit,vnodes,memory,user,account,queue,start,outcome,"
                       "memory_use,machine_cores,unix_start_time\n"
                       "7,10,100,200,4,2M,3,2,0,15,completed,2M,64,1000\n"
                       "8,20,0,,2,,ann,,70000,,cancelled,,64,1000\n"));
}

TEST(the_machine_is_max_procs_or_else_max_nodes)
{
    CU_ASSERT(reads_as("; MaxProcs: 64\n; MaxNodes: 8\n1 0 -1 1 1 -1 -1 -1 -1\n",
                       "job,submit,runtime,machine_cores\n1,0,1,64\n"));
    CU_ASSERT(reads_as("; MaxProcs: -1\n; MaxNodes: 8\n; Note: MaxProcs: 3\n"
                       "; job, submit, runtime\n1 0 -1 1 1 -1 -1 -1 -1\n",
                       "job,submit,runtime,machine_cores\n1,0,1,8\n"));
}

TEST(a_header_number_is_read_whole_or_not_at_all)
{
    CU_ASSERT(reads_as("; MaxProcs: 1,024, later more\n1 0 -1 1 1 -1 -1 -1 -1\n",
                       "job,submit,runtime,machine_cores\n1,0,1,1024\n"));
    CU_ASSERT(reads_as("; MaxProcs: 2x64\n; MaxNodes: 8(batch)\n; UnixStartTime: 1996-09-23\n"
                       "1 0 -1 1 1 -1 -1 -1 -1\n",
                       "job,submit,runtime,machine_cores\n1,0,1,8\n"));
}

TEST(a_lost_line_break_loses_no_job)
{
    CU_ASSERT(is_refused("1 0 0 1 1 -1 -1 1 1 -1 -1 -1 -1 -1 -1 -1 -1 -1"
                         "2 0 0 1 1 -1 -1 1 1" TAIL,
                         1, "two rows"));
    CU_ASSERT(reads_as("1 0 -1 1 1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 7 8" TAIL,
                       "job,submit,runtime\n1,0,1\n"));
}

TEST(swf_numbers_may_have_decimals)
{
    CU_ASSERT(reads_as("1.0 0.5 -1.0 1e2 4.0 -1.0 -1.0 4.0 90.25 -1.0 1.0 3.0 -1.0 -1.0 -2.0\n",
                       "job,submit,runtime,limit,vnodes,user,outcome\n"
                       "1,0.5,100,90.25,4,3,completed\n"));
}

TEST(swf_rows_are_dropped_and_mended_by_cause)
{
    struct tq_trace *trace = read_text("; MaxProcs: 4\n"
                                       "1 -1 0 10 1 -1 -1 1 10" TAIL "2 0 0 -1 1 -1 -1 1 10" TAIL
                                       "3 0 0 -5 1 -1 -1 1 10" TAIL "4 0 0 10 0 -1 -1 -1 10" TAIL
                                       "5 9 -1 10 -1 -1 -1 8 5" TAIL "6 0 -1 10 1 -1 -1 1 0" TAIL
                                       "7 0 -1 10 1 -1 -1 1 9223372036854775807" TAIL);
    CU_ASSERT(writes_as(trace, "job,submit,runtime,limit,vnodes,machine_cores\n"
                               "6,0,10,,1,4\n7,0,10,unlimited,1,4\n5,9,10,5,8,4\n"));
    CU_ASSERT_EQUAL(trace->rows_read, 7);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "negative submit"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "negative run"), 2);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "no processor"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "no allocated"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "as missing"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "as unlimited"), 1);
    tq_trace_destroy(trace);
}

TEST(faulty_swf_is_refused_by_line)
{
    CU_ASSERT(is_refused("1 0 0 1 1 -1 -1 1 1" TAIL "2 0 0 1 1 -1 -1 1 36", 2, "9 of 18 fields"));
    CU_ASSERT(is_refused(";\n1 0 0 1 1\n", 2, "5 of 18 fields"));
    CU_ASSERT(is_refused("; MaxProcs: 4\n1 0 x" TAIL "1 0\n", 2, "field 3 (wait time) is \"x\""));
    CU_ASSERT(is_refused("; MaxProcs: 4\n1 0 1\n", 2, "3 of 18 fields"));
    CU_ASSERT(is_refused("1 0 0 1 1.5 -1 -1 1 1" TAIL, 1, "whole number"));
    CU_ASSERT(is_refused("1 0 0 1 2147483648 -1 -1 1 1" TAIL, 1, "2,147,483,647"));
    CU_ASSERT(is_refused("1 253402300800 0 1 1 -1 -1 1 1" TAIL, 1, "9999"));
    CU_ASSERT(is_refused("1 5 0 99999999999999999999999 1 -1 -1 1 1" TAIL, 1, "9999"));
    CU_ASSERT(is_refused("1 5 99999999999999999999999 1 1 -1 -1 1 1" TAIL, 1, "9999"));
    CU_ASSERT(is_refused("; MaxProcs: 99999999999\n", 1, "1,000,000,000 cores"));
    CU_ASSERT(is_refused("1 0 0 -1 1 -1 -1 1 1" TAIL, 0, "dropped (negative run time)"));
}

static void check_against_strtok(char *line)
{
    struct tq_swf_row row;
    tq_swf_split((struct tq_span){ line, strlen(line) - 1 }, &row);
    int field = 0;
    char *rest;
    for (char *word = strtok_r(line, " \t\n", &rest); word && field < TQ_SWF_FIELD_COUNT;
         word = strtok_r(NULL, " \t\n", &rest), field++) {
        int64_t value;
        bool is_whole =
            tq_parse_integer(word, strlen(word), &value) && llabs(value) <= TQ_SWF_LARGEST_NUMBER;
        if (field != TQ_SWF_CPU_TIME)
            REQUIRE(tq_swf_is_plain(&row, field) == is_whole &&
                    (!is_whole || row.values[field] == value));
    }
    REQUIRE(row.field_count == field);
}

TEST(splitting_agrees_with_strtok)
{
    static const char *const pieces[] = { " ", " ", " ", " ",  "\t",      "-1", "-1",  "-",
                                          "0", "7", ".", "42", "1234567", "x",  "\xe9" };
    struct dice dice = { 2 };
    for (int round = 0; round < 20000; round++) {
        char line[1024];
        char *end = line;
        for (int64_t left = roll(&dice, 0, 99); left > 0; left--)
            end = stpcpy(end, pieces[roll(&dice, 0, TQ_COUNT_OF(pieces) - 1)]);
        stpcpy(end, "\n");
        check_against_strtok(line);
    }
}

TEST(remembered_requests_and_names_are_each_rows_own)
{
    enum {
        ROWS = 6000
    };
    static char text[ROWS * 80];
    char *end = text;
    for (int row = 0; row < ROWS; row++)
        end += sprintf(end, "%d 0 0 1 %d -1 %d 1 1 %d 1 %d\n", row, 1 + row % 70,
                       1024 * (1 + row % 1023 * 2), 1024 * (row % 40), row % 3000 * 30);
    struct tq_trace *trace = read_text(text);
    REQUIRE(trace->jobs.count == ROWS);
    for (int row = 0; row < ROWS; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        const struct tq_request *request = &trace->requests.items[job->request];
        const char *used = tq_trace_text(trace, trace->details.items[job->details].memory_use);
        REQUIRE((int)request->vnodes == 1 + row % 70 &&
                request->each.of[TQ_MEMORY_MIB] == row % 40);
        REQUIRE((int)strtol(used, NULL, 10) == 1 + row % 1023 * 2);
        REQUIRE((int)strtol(tq_trace_text(trace, job->user), NULL, 10) == row % 3000 * 30);
    }
    tq_trace_destroy(trace);
}
