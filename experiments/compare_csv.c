/* A comparison's data, as tidy tables. */
#include "experiments/compare_words.h"

static int write_sheet(struct tq_sheet *sheet, FILE *out, struct tq_error *err)
{
    int status = tq_sheet_write_csv(sheet, out, err);
    tq_sheet_free(sheet);
    return status;
}

static void add_columns(struct tq_sheet *sheet, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tq_sheet_column(sheet, "%s", names[i]);
}

static void begin_row(struct tq_sheet *sheet, struct tq_corner corner, const struct tq_gauge *gauge)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    tq_sheet_text(sheet, "%s", bout->name);
    tq_sheet_text(sheet, "%s", bout->arms.items[corner.arm]->name);
    tq_sheet_text(sheet, "%s", tq_metric_facts[gauge->metric].name);
    tq_sheet_text(sheet, "%s", tq_metric_facts[gauge->metric].unit_name);
    tq_sheet_text(sheet, "%s", gauge->has_group ? tq_grouping_names[gauge->by] : "");
    tq_sheet_text(sheet, "%s", gauge->group);
}

#define FIRST_COLUMNS "trace", "arm", "metric", "unit", "by", "group"

static void add_replicates(struct tq_sheet *sheet, struct tq_corner corner)
{
    const struct tq_contest *contest = &corner.comparison->contests.items[corner.bout];
    for (size_t gauge = 0; gauge < tq_corner_bout(corner)->others.end; gauge++) {
        for (size_t i = 0; i < contest->replicate_count; i++) {
            begin_row(sheet, corner, &contest->gauges[gauge]);
            tq_sheet_number(sheet, (double)i + 1, "");
            tq_sheet_number(sheet, tq_contest_values(contest, corner.arm, gauge)[i], "");
            tq_sheet_number(sheet, contest->showings[corner.arm].is_unstable[i], "");
        }
    }
}

int tq_comparison_write_replicates(const void *self, FILE *out, struct tq_error *err)
{
    static const char *const columns[] = { FIRST_COLUMNS, "replicate", "value", "unstable" };
    const struct tq_comparison *comparison = self;
    struct tq_sheet sheet = { 0 };
    add_columns(&sheet, columns, TQ_COUNT_OF(columns));
    for (size_t bout = 0; bout < comparison->bouts.count; bout++)
        for (size_t arm = 0; arm < comparison->options->arms.count; arm++)
            add_replicates(&sheet, (struct tq_corner){ comparison, bout, arm });
    return write_sheet(&sheet, out, err);
}

static void add_contrast(struct tq_sheet *sheet, struct tq_corner corner, size_t gauge)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, gauge);
    const double numbers[] = {
        tq_comparison_level(corner.comparison, corner.bout, 0, gauge).mean,
        tq_comparison_level(corner.comparison, corner.bout, corner.arm, gauge).mean,
        contrast->difference.mean,
        contrast->difference.low,
        contrast->difference.high,
        contrast->change.mean,
        contrast->won_share,
    };
    begin_row(sheet, corner, &bout->gauges.items[gauge]);
    for (size_t i = 0; i < TQ_COUNT_OF(numbers); i++)
        tq_sheet_number(sheet, numbers[i], "");
    tq_sheet_text(sheet, "%s", tq_finding_name(contrast->finding));
}

int tq_comparison_write_contrasts(const void *self, FILE *out, struct tq_error *err)
{
    static const char *const columns[] = { FIRST_COLUMNS, "baseline",  "value",
                                           "difference",  "low",       "high",
                                           "change",      "won_share", "verdict" };
    const struct tq_comparison *comparison = self;
    struct tq_sheet sheet = { 0 };
    add_columns(&sheet, columns, TQ_COUNT_OF(columns));
    for (size_t bout = 0; bout < comparison->bouts.count; bout++)
        for (size_t arm = 1; arm < comparison->options->arms.count; arm++)
            for (size_t gauge = 0; gauge < comparison->bouts.items[bout].gauges.count; gauge++)
                add_contrast(&sheet, (struct tq_corner){ comparison, bout, arm }, gauge);
    return write_sheet(&sheet, out, err);
}
