#include "tests/workloads/traces.h"

#define HEAD "job,submit,runtime"

static const char clean[] = HEAD ",gpus,user\na,0,1200,0.5,ann\nb,10,60,,bob\n";

TEST(a_table_as_people_save_it_reads_as_the_clean_one)
{
    static const char *const tables[] = {
        "\xef\xbb\xbf\"job\",submit,runtime,gpus,user\r\na,0,1200,0.5,ann\r\nb,10,60,,bob\r\n",
        HEAD ",gpus,user\ra,0,1200,0.5,ann\rb,10,60,,bob",
        "sep=;\njob;submit;runtime;gpus;user\na;0;1.200;0,5;ann\nb;10;60;0;bob\n",
        "job\tsubmit\truntime\tgpus\tuser\na\t0\t1,200\t0.5\tann\nb\t10\t60\t\tbob\n",
        HEAD ",gpus,user\na,0,\"1 200\",\"0,5\",ann\nb,10,60,\" \",bob\n",
        " User , JOB,Run Time,Submit\xc2\xa0,GPUs\n bob , b , 1m , 10.0 ,\nann,a,00:20:00,0,.5\n",
        "Jobs, by \"user, 2024\n;;;\n\n" HEAD
        ",gpus,user\n\na,0,1200,0.5,ann\n,,,,\nb,10,60,,bob\n",
        ";job;submit;runtime;gpus;user;\n;a;0;1200;0,5;ann;\n;b;10;60;;bob\n",
        "# " HEAD ",gpus,user,note\na,0,1.2e3,0.5,ann,\"two\n\"\"lines\"\"\"\nb,10,60,,bob\n",
        HEAD ",gpus,user\na,0,1200,0.5,ann,,\nb,10,60,NA,bob\nTotal,,1260\n",
        HEAD ",gpus,user\na,0,1200,0.5,ann\n# b,5,5,,\nb,10,60,,bob\nTotal:,10,1260,0.5,\n",
        HEAD ",gpus,user\na,0,1200,0.5,ann\n\xef\xbb\xbf" HEAD ",gpus,user\nb,10,60,,bob\n",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(tables); at++)
        CU_ASSERT(reads_as(tables[at], clean));
}

TEST(clutter_is_counted_and_named)
{
    struct tq_trace *trace = read_text("sep=,\nTitle\n\n" HEAD ",memroy,,\x1b[2J,cores\n"
                                       "1,0,5,1G,,,n/a\n#end\n2,0,5,,,,2\nSum,0,10,,,,\n");
    CU_ASSERT_EQUAL(trace->title_lines, 1);
    REQUIRE(trace->ignored_columns.count == 2);
    CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, trace->ignored_columns.items[0]), "memroy");
    CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, trace->ignored_columns.items[1]), "\\x1b[2J");
    CU_ASSERT(trace->rows_read == 4 && trace->jobs.count == 2);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "comment"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "totals"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "NA"), 1);
    tq_trace_destroy(trace);
}

TEST(jobs_that_look_like_clutter_are_kept)
{
    CU_ASSERT(reads_as(HEAD "\n007,0,5\n#2,0,6\ntotal,1,7\njob,2,1\n",
                       HEAD "\n007,0,5\n\"#2\",0,6\ntotal,1,7\njob,2,1\n"));
}

TEST(requests_are_passed_on_as_asked)
{
    struct tq_trace *trace = read_text(
        HEAD ",nodes,vnodes,cores,memory,disk,gpus,total_cores,total_memory,features,exclusive\n"
             "1,0,1,,,,,,,,,,\n2,0,1,2,,0.5,1.5G,1T,1.5,,,a&(b|c),TRUE\n3,0,1,,3,,,,,,,,no\n"
             "4,0,1,,,,,,,96,,,1\n5,0,1,4,,,,,,,64G,,Yes\n");
    const struct tq_request expected[] = {
        { .each.of = { 1000 }, .vnodes = 1 },
        { { { 500, 1536, 1048576, 1500 } }, { { 0 } }, "a&(b|c)", 2, true, true, false, NULL },
        { .each.of = { 1000 }, .vnodes = 3 },
        { .total.of = { 96000 }, .apart = true, .exclusive = true },
        { { { 1000 } }, { { 0, 65536 } }, NULL, 4, true, true, true, NULL },
    };
    REQUIRE(trace->jobs.count == TQ_COUNT_OF(expected));
    for (size_t row = 0; row < TQ_COUNT_OF(expected); row++)
        CU_ASSERT(tq_request_equal(&trace->requests.items[trace->jobs.items[row].request],
                                   &expected[row]));
    tq_trace_destroy(trace);
}

TEST(limits_and_records_that_cannot_be_meant_are_mended)
{
    struct tq_trace *trace = read_text(HEAD ",limit,eligible,start,outcome\n1,9,1,,9,9,TIMEOUT\n"
                                            "2,9,1,0,8,,\n3,9,1,UNLIMITED,,8,Canceled\n"
                                            "4,9,1,9223372036854775807,,,odd\n");
    CU_ASSERT(writes_as(trace, HEAD ",limit,eligible,start,outcome\n1,9,1,,9,9,timeout\n2,9,1,,,,\n"
                                    "3,9,1,unlimited,,,cancelled\n4,9,1,unlimited,,,\n"));
    static const char *const causes[] = { "as missing", "as unlimited", "eligible time before",
                                          "start before", "unknown outcome" };
    for (size_t at = 0; at < TQ_COUNT_OF(causes); at++)
        CU_ASSERT_EQUAL(rows_noted(trace, false, causes[at]), 1);
    tq_trace_destroy(trace);
}

TEST(faulty_tables_are_refused_by_line_and_cause)
{
    static const struct {
        const char *text;
        unsigned long line;
        const char *cause;
    } cases[] = {
        { "Title\njob,submit,run_tme\n1,0,1\n", 2, "no column runtime" },
        { HEAD ",Cores,cores\n", 1, "cores twice" },
        { HEAD ",name\n1,0,1,\"a\n2,0,1,b\n", 2, "not closed by the end" },
        { HEAD ",name\n1,0,1,\"a\n2,0,1,\"b\"\n", 2, "not closed before the next" },
        { HEAD ",name\n1,0,1,5\" disk\n", 2, "stray quote in column 4" },
        { HEAD ",name\n1,0,1,\"a\nb\"\n2,0,x,c\n", 4, "runtime \"x\" is not a duration" },
        { HEAD ",gpus\n1,0,1,0,5\n", 2, "5 cells, but the header has 4" },
        { HEAD ",cores\n1,0,1,4\n2,0,1", 3, "only 3 of the header's 4" },
        { HEAD "\n1,0,1\nsubmit,job,runtime\n", 3, "submit \"job\"" },
        { HEAD "\n,0,1\n", 2, "job is blank" },
        { HEAD "\n1,0,NA\n", 2, "runtime \"NA\"" },
        { HEAD "\n1,0,1:30\n", 2, "HH:MM:SS" },
        { HEAD "\n1,0,-5\n", 2, "negative" },
        { HEAD "\n1,1969-12-31,5\n", 2, "before 1970" },
        { HEAD "\n1,1704067200000,5\n", 2, "year 9999" },
        { HEAD "\n1,9999-12-31,2d\n", 2, "year 9999" },
        { HEAD "\n1,5,1\n2,2024-01-01,1\n", 3, "line 2 mix dates with seconds" },
        { HEAD "\n1,45293,1\n2,45293.378472,1\n", 3, "day numbers" },
        { HEAD ",unix_start_time\n1,2024-01-01,1,5\n", 2, "must be 0 or blank" },
        { HEAD ",machine_cores\n1,0,1,8\n2,0,1,\n3,0,1,9\n", 4, "differs" },
        { HEAD ",cores\n1,0,1,0\n", 2, "at least 0.001" },
        { HEAD ",nodes\n1,0,1,1.5\n", 2, "whole number" },
        { HEAD ",nodes\n1,0,1,4294967297\n", 2, "at most 2147483647" },
        { HEAD ",priority\n1,0,1,-3e9\n", 2, "at least -2147483648" },
        { HEAD ",memory\n1,0,1,1e30\n", 2, "at most" },
        { HEAD ",exclusive\n1,0,1,2\n", 2, "true or false" },
        { HEAD ",features\n1,0,1,a&\n", 2, "features \"a&\"" },
        { HEAD ",features\n1,0,1,\"ib,ssd\"\n", 2, "write a&b" },
        { HEAD ",nodes,vnodes\n1,0,1,2,2\n", 2, "nodes and vnodes" },
        { HEAD ",cores,total_cores\n1,0,1,2,2\n", 2, "cores and total_cores" },
        { HEAD ",vnodes,total_gpus\n1,0,1,2,2\n", 2, "vnodes and total_gpus" },
        { HEAD "\n1,0,1\n2,0,\"1,234\"\n3,0,1\n", 3, "ambiguous" },
        { "job;submit;runtime;memory\n1;0;1.234;1.5G\n", 2, "--decimal" },
        { "job;submit;runtime\n1;0;1,5\n2;0;1.5\n", 3, "line 2 use different decimal marks" },
        { HEAD "\n1,0,\"12,34,5\"\n", 2, "is not a duration" },
        { HEAD "\n1,01/01/2024,1\n2,01/02/2024,1\n", 3, "--date-order" },
        { HEAD "\n1,13/01/2024,1\n2,01/13/2024,1\n", 3, "different orders" },
        { HEAD ",nodes,vnodes\n1,1/2/24,1,2,2\n2,1/13/24,1,,\n", 2, "nodes and vnodes" },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(cases); at++)
        CU_ASSERT(is_refused(cases[at].text, cases[at].line, cases[at].cause));
}

TEST(a_later_row_settles_an_earlier_doubt)
{
    CU_ASSERT(reads_as("job;submit;runtime;cores\nb;1/2/1970;1.500;\na;1/2/1970;5;NA\n"
                       "c;1/13/1970;7;\nd;2/1/1970;2,5;\n",
                       HEAD ",unix_start_time\nb,86400,1500,0\na,86400,5,0\nc,1036800,7,0\n"
                            "d,2678400,2.5,0\n"));
    CU_ASSERT(
        reads_as("job;submit;runtime\na;0;1.500\nb;0;1,234.5\n", HEAD "\na,0,1.5\nb,0,1234.5\n"));
}

TEST(an_option_settles_a_doubt)
{
    static const char text[] = "job;submit;runtime\na;01/02/1970;1,500\n";
    struct tq_trace *trace =
        read_text_with(text, (struct tq_read_options){ .date_order = TQ_DAY_FIRST,
                                                       .decimal_mark = TQ_DECIMAL_COMMA });
    CU_ASSERT(writes_as(trace, HEAD ",unix_start_time\na,2678400,1.5,0\n"));
    tq_trace_destroy(trace);
    trace = read_text_with(text, (struct tq_read_options){ .date_order = TQ_MONTH_FIRST,
                                                           .decimal_mark = TQ_DECIMAL_POINT });
    CU_ASSERT(writes_as(trace, HEAD ",unix_start_time\na,86400,1500,0\n"));
    tq_trace_destroy(trace);
}

TEST(ordinary_fractions_between_commas_raise_no_doubt)
{
    CU_ASSERT(reads_as(HEAD "\na,1.234,1.500\n", HEAD "\na,1.234,1.5\n"));
    CU_ASSERT(
        reads_as(HEAD "\na,7.123456,1\nb,45293.378472,1\n", HEAD "\na,7.123,1\nb,45293.378,1\n"));
}
