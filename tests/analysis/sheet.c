#include "analysis/sheet.h"

#include <math.h>

#include "tests/support/test.h"

static void expect(int (*write)(const struct tq_sheet *, FILE *, struct tq_error *),
                   const char *wanted)
{
    struct tq_sheet sheet = { 0 };
    tq_sheet_column(&sheet, "name");
    tq_sheet_column(&sheet, "wait_%s", "s");
    tq_sheet_column(&sheet, "note");
    tq_sheet_text(&sheet, "=1+1");
    tq_sheet_number(&sheet, 0.1 + 0.2, NULL);
    tq_sheet_text(&sheet, "a,\033b");
    tq_sheet_text(&sheet, "déjà-vu");
    tq_sheet_number(&sheet, NAN, NULL);
    tq_sheet_text(&sheet, "%s", "");
    tq_sheet_text(&sheet, "x");
    tq_sheet_number(&sheet, -7200, "-2 h");
    tq_sheet_text(&sheet, "y");
    char *text;
    size_t size;
    struct tq_error err;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    CU_ASSERT_EQUAL(write(&sheet, out, &err), 0);
    fclose(out);
    CU_ASSERT_STRING_EQUAL(text, wanted);
    free(text);
    tq_sheet_free(&sheet);
}

TEST(csv_has_numbers_in_full_and_no_formulas)
{
    expect(tq_sheet_write_csv, "name,wait_s,note\n"
                               "'=1+1,0.30000000000000004,\"a,\033b\"\n"
                               "déjà-vu,,\n"
                               "x,-7200,y\n");
}

TEST(text_aligns_by_characters_and_has_no_controls)
{
    expect(tq_sheet_write_text, "name     wait_s  note\n"
                                "=1+1        0.3  a,?b\n"
                                "déjà-vu       -\n"
                                "x          -2 h  y\n");
}
