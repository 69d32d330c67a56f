/* What the points of a study are called, and how they did. */
#include <math.h>
#include <string.h>

#include "experiments/study.h"

size_t tq_study_level(const struct tq_study *study, size_t point, size_t axis)
{
    for (size_t later = axis + 1; later < study->axis_count; later++)
        point /= study->axes[later].count;
    return point % study->axes[axis].count;
}

static const char *last_word(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

const char *tq_study_axis_name(const struct tq_study *study, size_t axis)
{
    const char *key = study->axes[axis].key;
    if (strncmp(key, "policy.", strlen("policy.")) != 0)
        return key;
    for (size_t other = 0; other < study->axis_count; other++)
        if (other != axis && strcmp(last_word(study->axes[other].key), last_word(key)) == 0)
            return key + strlen("policy.");
    return last_word(key);
}

struct tq_sentence tq_study_label(const struct tq_study *study, size_t point, unsigned axes)
{
    struct tq_sentence label = { "" };
    for (size_t axis = 0; axis < study->axis_count; axis++) {
        const struct tq_factor *factor = &study->axes[axis];
        if (!(axes >> axis & 1) || factor->count == 1)
            continue;
        const char *level = factor->levels[tq_study_level(study, point, axis)].label;
        bool needs_name = axis != TQ_AXIS_TRACE && axis != TQ_AXIS_ARM;
        tq_sentence_add(&label, "%s%s%s%s", *label.text ? ", " : "",
                        needs_name ? tq_show_name(tq_study_axis_name(study, axis)).text : "",
                        needs_name ? " " : "", tq_show_name(level).text);
    }
    return label;
}

const struct tq_showing *tq_study_showing(const struct tq_study *study, size_t point)
{
    return &study->contests[point / study->cell_count].showings[point % study->cell_count];
}

const double *tq_study_values(const struct tq_study *study, size_t point, size_t gauge)
{
    return tq_contest_values(&study->contests[point / study->cell_count], point % study->cell_count,
                             gauge);
}

struct tq_estimate tq_study_estimate(const struct tq_study *study, size_t point, size_t gauge)
{
    return tq_estimate_mean(tq_study_values(study, point, gauge), study->file.replicates,
                            study->file.confidence);
}

static bool is_higher_better(const struct tq_study *study)
{
    return tq_metric_facts[study->file.gauges.items[0].metric].is_higher_better;
}

size_t tq_study_best(const struct tq_study *study, size_t contest)
{
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t cell = 0; cell < study->cell_count; cell++) {
        size_t point = contest * study->cell_count + cell;
        double loss = tq_study_estimate(study, point, 0).mean * (is_higher_better(study) ? -1 : 1);
        if (loss < least && tq_study_showing(study, point)->dropped.count == 0) {
            least = loss;
            best = point;
        }
    }
    return best;
}

bool tq_study_is_tied(const struct tq_study *study, size_t point, size_t best)
{
    if (best == SIZE_MAX || point == best || tq_study_showing(study, point)->dropped.count)
        return false;
    double confidence = tq_confidence_for_each(study->file.confidence, study->cell_count - 1);
    struct tq_contrast contrast =
        tq_contrast_of(tq_study_values(study, best, 0), tq_study_values(study, point, 0),
                       study->file.replicates, is_higher_better(study), confidence);
    if (study->contests[point / study->cell_count].distinct_count > 1)
        tq_contrast_admit_steady_loss(&contrast, is_higher_better(study));
    return contrast.finding != TQ_WORSE;
}
