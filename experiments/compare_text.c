/* A comparison for a terminal. */
#include "experiments/compare_words.h"

static void write_if_any(FILE *out, const char *label, struct tq_sentence sentence)
{
    if (*sentence.text)
        tq_write_paragraph(out, label, "%s", sentence.text);
}

static void write_verdicts(const struct tq_comparison *comparison, FILE *out)
{
    for (size_t arm = 1; arm < comparison->options->arms.count; arm++) {
        write_if_any(out, "Verdict", tq_verdict_sentence(comparison, arm));
        for (size_t bout = 0; bout < comparison->bouts.count; bout++) {
            struct tq_sentence worse =
                tq_worse_sentence((struct tq_corner){ comparison, bout, arm });
            if (*worse.text && comparison->bouts.count > 1)
                tq_write_paragraph(out, "Worse", "on %s: %s", comparison->bouts.items[bout].name,
                                   worse.text);
            else
                write_if_any(out, "Worse", worse);
        }
    }
    for (size_t i = 0; i < comparison->bouts.count; i++)
        if (comparison->bouts.items[i].model_error.is_decisive)
            write_if_any(out, "Model", tq_model_sentence(comparison, i));
    for (size_t i = 0; i < comparison->breaches.count; i++) {
        const struct tq_breach *breach = &comparison->breaches.items[i];
        tq_write_paragraph(out, "Failed", "--fail-if %s: %s",
                           comparison->options->gate.items[breach->rule].text, breach->why.text);
    }
    if (comparison->options->gate.count > 0 && comparison->breaches.count == 0)
        tq_write_paragraph(out, "Passed", "no condition of --fail-if holds");
}

static int write_arm(struct tq_corner corner, FILE *out, struct tq_error *err)
{
    const struct tq_comparison *comparison = corner.comparison;
    struct tq_sheet sheet = { 0 };
    fputc('\n', out);
    tq_write_paragraph(out, "Arm", "%s, against %s", tq_arm_title(comparison, corner.arm).text,
                       tq_arm_title(comparison, 0).text);
    if (comparison->bouts.count > 1)
        tq_traces_sheet(comparison, corner.arm, true, &sheet);
    else
        tq_metrics_sheet(corner, true, &sheet);
    int status = tq_sheet_write_text(&sheet, out, err);
    tq_sheet_free(&sheet);
    if (comparison->bouts.count == 1) {
        write_if_any(out, "Gain", tq_groups_sentence(corner, TQ_BETTER));
        write_if_any(out, "Lose", tq_groups_sentence(corner, TQ_WORSE));
    }
    return status;
}

static int write_gate(const struct tq_comparison *comparison, FILE *out, struct tq_error *err)
{
    struct tq_sheet sheet = { 0 };
    fputc('\n', out);
    tq_gate_sheet(comparison, true, &sheet);
    int status = tq_sheet_write_text(&sheet, out, err);
    tq_sheet_free(&sheet);
    return status;
}

static void write_method(const struct tq_comparison *comparison, FILE *out)
{
    size_t loads = (size_t)tq_max(1, (int64_t)comparison->options->load_count);
    fputc('\n', out);
    for (size_t i = 0; i < comparison->bouts.count; i += loads) {
        const struct tq_bout *bout = &comparison->bouts.items[i];
        struct tq_sentence method = tq_method_sentence(comparison, i);
        tq_write_paragraph(out, "Trace", "%s, %s jobs", bout->source->name,
                           tq_show_count(bout->source->trace->jobs.count).text);
        if (!bout->model_error.is_decisive)
            write_if_any(out, "Model", tq_model_sentence(comparison, i));
        if (i + loads == comparison->bouts.count)
            tq_write_paragraph(out, "Method", "%s %s", method.text,
                               tq_correction_sentence(comparison).text);
        else if (strcmp(method.text, tq_method_sentence(comparison, i + loads).text) != 0)
            write_if_any(out, "Method", method);
    }
    struct tq_caveat caveat;
    for (size_t cursor = 0; tq_next_caveat(comparison, &cursor, &caveat);)
        write_if_any(out, "Warning", caveat.message);
}

int tq_comparison_write_text(const void *self, FILE *out, struct tq_error *err)
{
    const struct tq_comparison *comparison = self;
    write_verdicts(comparison, out);
    if (comparison->options->gate.count > 0 && write_gate(comparison, out, err) < 0)
        return -1;
    for (size_t arm = 1; arm < comparison->options->arms.count; arm++)
        if (write_arm((struct tq_corner){ comparison, 0, arm }, out, err) < 0)
            return -1;
    write_method(comparison, out);
    return 0;
}
