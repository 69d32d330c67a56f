#include "analysis/chart_canvas.h"
#include "analysis/page.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static struct tq_scale scale_of(const struct tq_axis *axis, double least, double most)
{
    struct tq_scale scale = tq_scale_start(axis);
    tq_scale_include(&scale, least);
    tq_scale_include(&scale, most);
    tq_scale_include(&scale, NAN);
    tq_scale_include(&scale, INFINITY);
    tq_settle_across(&scale, TQ_ENDS_TIGHT);
    return scale;
}

static void expect_ticks(struct tq_axis axis, double least, double most, const char *wanted)
{
    struct tq_scale scale = scale_of(&axis, least, most);
    char ticks[512] = "";
    for (size_t i = 0; i < scale.tick_count; i++)
        snprintf(ticks + strlen(ticks), sizeof ticks - strlen(ticks), "%s|",
                 scale.ticks[i].label.text);
    CU_ASSERT_STRING_EQUAL(ticks, wanted);
}

TEST(ticks_are_round_numbers_as_people_write_them)
{
    expect_ticks((struct tq_axis){ .starts_at_zero = true }, 3000, 7000,
                 "0|1,000|2,000|3,000|4,000|5,000|6,000|7,000|");
    expect_ticks((struct tq_axis){ 0 }, 0, 2.4e6, "0|0.5M|1.0M|1.5M|2.0M|");
    expect_ticks((struct tq_axis){ 0 }, -0.1, 0.15, "-0.10|-0.05|0|0.05|0.10|0.15|");
    expect_ticks((struct tq_axis){ .is_whole = true }, 4, 6, "4|5|6|");
    expect_ticks((struct tq_axis){ .is_log = true }, 1, 1e4, "1|10|100|1,000|10,000|");
    expect_ticks((struct tq_axis){ .is_log = true, .is_duration = true }, 30, 9e4,
                 "1 min|10 min|1 h|6 h|1 day|");
}

TEST(zero_has_a_place_on_a_log_axis_and_a_negative_value_makes_it_linear)
{
    struct tq_axis axis = { .is_log = true, .has_mark = true, .mark = 1 };
    expect_ticks(axis, 0, 1e4, "0|1|10|100|1,000|10,000|");
    struct tq_scale scale = scale_of(&axis, -1, 3);
    CU_ASSERT_DOUBLE_EQUAL(tq_scale_place(&scale, 1), 0.5, 1e-12);
}

TEST(any_range_gets_distinct_ticks_that_leave_each_other_room)
{
    struct dice dice = { 5 };
    for (int round = 0; round < 3000; round++) {
        struct tq_axis axis = { .is_log = one_in(&dice, 2),
                                .is_duration = one_in(&dice, 3),
                                .starts_at_zero = one_in(&dice, 4) };
        double unit = pow(10, (double)roll(&dice, -8, 14));
        double least = one_in(&dice, 5) ? 0 : (double)roll(&dice, -200, 999) * unit;
        double most =
            least + (double)roll(&dice, 0, 999) * unit * pow(10, (double)roll(&dice, -4, 6));
        struct tq_scale scale = scale_of(&axis, least, most);
        REQUIRE(scale.tick_count >= 1);
        REQUIRE(tq_scale_place(&scale, least) <= tq_scale_place(&scale, most));
        for (const struct tq_tick *tick = scale.ticks + 1; tick < scale.ticks + scale.tick_count;
             tick++) {
            double gap =
                tq_scale_place(&scale, tick->value) - tq_scale_place(&scale, tick[-1].value);
            REQUIRE(strcmp(tick->label.text, tick[-1].label.text) != 0);
            REQUIRE(gap * 480 >=
                    (tq_text_width_px(tick->label.text) + tq_text_width_px(tick[-1].label.text)) /
                        2);
        }
    }
}

/* Every cell of the second and later columns has `value`, but for the categories. */
static struct tq_sheet sheet_of(enum tq_chart_kind kind, const char *name, size_t rows,
                                double value)
{
    struct tq_sheet sheet = { 0 };
    size_t columns =
        kind == TQ_CHART_LINES || kind == TQ_CHART_POINTS || kind == TQ_CHART_INTERVALS ? 5 : 3;
    for (size_t column = 0; column < columns; column++)
        tq_sheet_column(&sheet, "column");
    for (size_t row = 0; row < rows; row++) {
        tq_sheet_text(&sheet, "%s", name);
        tq_sheet_number(&sheet, (double)row, NULL);
        for (size_t column = 2; column < columns; column++)
            tq_sheet_number(&sheet, value, NULL);
    }
    return sheet;
}

static struct tq_picture draw(struct tq_chart chart, struct tq_sheet data,
                              enum tq_picture_format format)
{
    struct tq_picture picture;
    struct tq_error err;
    chart.data = &data;
    REQUIRE(tq_chart_draw(&chart, format, &picture, &err) == 0);
    tq_sheet_free(&data);
    return picture;
}

TEST(every_kind_draws_no_data_one_point_and_undefined_values)
{
    static const struct {
        size_t rows;
        double value;
    } cases[] = { { 0, 0 }, { 1, 0 }, { 3, NAN }, { 3, INFINITY } };
    for (enum tq_chart_kind kind = 0; kind <= TQ_CHART_PAIRED_BARS; kind++)
        for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
            struct tq_axis axis = { "label", .is_log = true };
            struct tq_picture svg =
                draw((struct tq_chart){ .kind = kind, .x = axis, .y = axis, .colour = axis },
                     sheet_of(kind, "a", cases[i].rows, cases[i].value), TQ_PICTURE_SVG);
            ASSERT_CONTAINS(svg.bytes, ">label<");
            ASSERT_CONTAINS(svg.bytes, "</svg>");
            CU_ASSERT_PTR_NULL(strstr(svg.bytes, "nan"));
            free(svg.bytes);
        }
}

TEST(names_stay_text)
{
    struct tq_picture svg =
        draw((struct tq_chart){ .kind = TQ_CHART_HEAT,
                                .title = "'a_b `echo` %f \"\\n\" @x\n<i>&#x41;\xff" },
             sheet_of(TQ_CHART_HEAT, "100%s é", 1, 1), TQ_PICTURE_SVG);
    ASSERT_CONTAINS(svg.bytes, ">'a_b `echo` %f \"\\n\" @x?&lt;i>&#x26;#x41;?<");
    ASSERT_CONTAINS(svg.bytes, ">100%s é<");
    free(svg.bytes);
}

TEST(a_pdf_has_no_date)
{
    struct tq_picture pdf =
        draw((struct tq_chart){ 0 }, sheet_of(TQ_CHART_LINES, "a", 2, 1), TQ_PICTURE_PDF);
    CU_ASSERT_NSTRING_EQUAL(pdf.bytes, "%PDF", 4);
    CU_ASSERT_PTR_NULL(memmem(pdf.bytes, pdf.size, "Date", 4));
    free(pdf.bytes);
}

/* Where no font has a character, gnuplot would paint over the picture. */
TEST(a_png_has_question_marks_for_rare_scripts)
{
    struct tq_picture rare =
        draw((struct tq_chart){ 0 }, sheet_of(TQ_CHART_LINES, "日本", 2, 1), TQ_PICTURE_PNG);
    struct tq_picture plain =
        draw((struct tq_chart){ 0 }, sheet_of(TQ_CHART_LINES, "??", 2, 1), TQ_PICTURE_PNG);
    CU_ASSERT(rare.size == plain.size && memcmp(rare.bytes, plain.bytes, rare.size) == 0);
    free(rare.bytes);
    free(plain.bytes);
}

static struct tq_picture draw_steps(double first)
{
    struct tq_sheet data = sheet_of(TQ_CHART_HEAT, "", 0, 0);
    for (int row = 0; row < 100; row++)
        for (int step = 0; step < 200; step++) {
            tq_sheet_number(&data, first + step * 0.25, NULL);
            tq_sheet_text(&data, "node%d", row);
            tq_sheet_number(&data, (row * step) % 97, NULL);
        }
    return draw((struct tq_chart){ .kind = TQ_CHART_HEAT, .x.is_continuous = true }, data,
                TQ_PICTURE_SVG);
}

TEST(a_large_heat_map_is_a_small_image_whatever_its_steps_round_to)
{
    struct tq_picture early = draw_steps(0), late = draw_steps(1000);
    const char *image = strstr(early.bytes, "base64,"), *same = strstr(late.bytes, "base64,");
    REQUIRE(image && same);
    CU_ASSERT_NSTRING_EQUAL(image, same, strcspn(image, "'\""));
    CU_ASSERT(early.size < 100000);
    free(early.bytes);
    free(late.bytes);
}

TEST(a_page_shows_text_as_text_and_quotes_commands)
{
    char *html, words[][16] = { "twinq", "--by=a,b", "it's <b>", "", "a\nb'" };
    size_t size;
    FILE *out = open_memstream(&html, &size);
    REQUIRE(out);
    struct tq_page *page = tq_page_create(out, "<a>", NULL);
    tq_page_item(page, "%s", "x & \"y\"\033");
    tq_page_item(page, "z");
    tq_page_command(page, (char *[]){ words[0], words[1], words[2], words[3], words[4] }, 5);
    bool lacks_gnuplot;
    struct tq_error err;
    CU_ASSERT_EQUAL(tq_page_finish(page, &lacks_gnuplot, &err), 0);
    fclose(out);
    ASSERT_CONTAINS(html,
                    "<h1>&lt;a&gt;</h1>\n<ul>\n<li>x &amp; &quot;y&quot;?</li>\n<li>z</li>\n</ul>\n"
                    "<pre>twinq --by=a,b 'it'\\''s &lt;b&gt;' '' $'a\\012b\\047'</pre>");
    free(html);
}
