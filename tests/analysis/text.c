#include "analysis/text.h"

#include "tests/support/test.h"

#define TEXT_SIZE 1024

static FILE *capture(char text[TEXT_SIZE])
{
    FILE *out = fmemopen(text, TEXT_SIZE, "w");
    REQUIRE(out);
    return out;
}

TEST(figures_are_short_and_grouped)
{
    CU_ASSERT_STRING_EQUAL(tq_show_count(1234567).text, "1,234,567");
    CU_ASSERT_STRING_EQUAL(tq_show_number(-123456).text, "-123,456");
    CU_ASSERT_STRING_EQUAL(tq_show_number(999.7).text, "1,000");
    CU_ASSERT_STRING_EQUAL(tq_show_number(92.73).text, "92.7");
    CU_ASSERT_STRING_EQUAL(tq_show_number(NAN).text, "-");
    CU_ASSERT_STRING_EQUAL(tq_show_duration(5400000).text, "5,400 s (1.5 h)");
    CU_ASSERT_STRING_EQUAL(tq_show_amount(TQ_MILLIGPUS, 1000).text, "1 GPU");
    CU_ASSERT_STRING_EQUAL(tq_show_amount(TQ_MEMORY_MIB, 1536).text, "1.5 GiB of memory");
}

TEST(a_share_is_never_rounded_to_none_or_all)
{
    CU_ASSERT_STRING_EQUAL(tq_show_share(0.00001).text, "<0.1%");
    CU_ASSERT_STRING_EQUAL(tq_show_share(0.99999).text, ">99.9%");
    CU_ASSERT_STRING_EQUAL(tq_show_share(1).text, "100%");
}

TEST(control_characters_are_replaced)
{
    char text[TEXT_SIZE];
    FILE *out = capture(text);
    tq_write_paragraph(out, "Name", "%s", "a\033[2J\r\n\x7f\xc2\x9b\x9b\xc3\xa9");
    tq_write_row(out, "\a\xc3\xa9", (const char *const[TQ_TABLE_CELLS]){ "1" });
    fclose(out);
    CU_ASSERT_STRING_EQUAL(text, "Name      a?[2J?????\xc3\xa9\n"
                                 "?\xc3\xa9                             1\n");
}

TEST(no_line_passes_80_columns)
{
    char long_word[200] = "";
    memset(long_word, 'x', sizeof long_word - 1);
    char text[TEXT_SIZE];
    FILE *out = capture(text);
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Label");
    for (int length = 1; length < 200; length += 34)
        tq_paragraph_item(&paragraph, "%.*s", length, long_word);
    tq_paragraph_end(&paragraph);
    tq_write_distribution_heading(out, long_word);
    fclose(out);
    size_t letters = 0;
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        CU_ASSERT(strcspn(line, "\n") <= 80);
    for (const char *at = text; *at != '.'; at++)
        letters += *at == 'x';
    CU_ASSERT_EQUAL(letters, 1 + 35 + 69 + 103 + 137 + 171 + 17);
}
