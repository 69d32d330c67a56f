#include "analysis/chart_scale.h"

#define PADDING 0.04
#define DURATION_SQUEEZE 0.87 /* lest "1 day" be lost for being near "6 h" */
#define SLACK 1e-9
#define LARGEST 1e150 /* so that differences and products stay finite */

struct tq_scale tq_scale_start(const struct tq_axis *axis)
{
    struct tq_scale scale = {
        .axis = axis, .least = INFINITY, .most = -INFINITY, .least_positive = INFINITY
    };
    if (axis->has_mark)
        tq_scale_include(&scale, axis->mark);
    if (axis->starts_at_zero && !axis->is_log)
        tq_scale_include(&scale, 0);
    return scale;
}

void tq_scale_include(struct tq_scale *scale, double value)
{
    if (!(fabs(value) < LARGEST))
        return;
    if (fabs(value) < 1 / LARGEST)
        value = 0;
    scale->least = fmin(scale->least, value);
    scale->most = fmax(scale->most, value);
    if (value > 0)
        scale->least_positive = fmin(scale->least_positive, value);
}

static double unclamped_place(const struct tq_scale *scale, double value)
{
    double along = scale->is_log ? log10(value > 0 ? value : scale->zero_stands_at) : value;
    return (along - scale->from) / (scale->to - scale->from);
}

double tq_scale_place(const struct tq_scale *scale, double value)
{
    return isnan(value) ? NAN : fmin(fmax(unclamped_place(scale, value), 0), 1);
}

/* With the digits that tell multiples of `step` apart, and M, G or T where `size` calls for it. */
static struct tq_figure show_tick(double value, double step, double size)
{
    struct tq_figure label = { "0" };
    if (value == 0)
        return label;
    int thousands = size < 1e6 ? 0 : (int)(log10(size) / 3 + SLACK);
    double unit = pow(1000, thousands);
    int decimals = (int)fmax(0, ceil(-log10(step / unit) - SLACK));
    if (size >= (decimals > 2 ? 1e12 : 1e15) || size < 1e-4)
        snprintf(label.text, sizeof label.text, "%.12g", value);
    else if (step >= 1 && (thousands == 0 || decimals > 2))
        label = tq_show_number(value);
    else
        snprintf(label.text, sizeof label.text, "%.*f%.*s", decimals, value / unit, thousands > 0,
                 &"  MGT"[thousands]);
    return label;
}

/* Unless it lies off the axis or too near the tick before. */
static void add_tick(struct tq_scale *scale, struct tq_tick tick, double least_gap)
{
    double place = unclamped_place(scale, tick.value);
    size_t count = scale->tick_count;
    if (place < -SLACK || place > 1 + SLACK || count == TQ_MOST_TICKS ||
        (count && place - unclamped_place(scale, scale->ticks[count - 1].value) < least_gap))
        return;
    scale->ticks[scale->tick_count++] = tick;
}

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), ratio = least / power - SLACK;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void tick_evenly(struct tq_scale *scale, double from, double to, double least_gap)
{
    double step = round_step((to - from) * least_gap), size = fmax(fabs(from), fabs(to));
    if (scale->axis->is_whole)
        step = fmax(step, 1);
    double first = ceil(from / step - SLACK);
    for (int i = 0; i < TQ_MOST_TICKS; i++) {
        double value = (first + i) * step;
        if (value > 0 || !scale->is_log)
            add_tick(scale, (struct tq_tick){ value, show_tick(value, step, size) },
                     scale->is_log ? least_gap : 0);
    }
}

static void tick_durations(struct tq_scale *scale, double least_gap)
{
    static const struct tq_tick durations[] = {
        { 0.001, { "1 ms" } },    { 0.1, { "0.1 s" } },       { 1, { "1 s" } },
        { 10, { "10 s" } },       { 60, { "1 min" } },        { 600, { "10 min" } },
        { 3600, { "1 h" } },      { 21600, { "6 h" } },       { 86400, { "1 day" } },
        { 604800, { "7 days" } }, { 2592000, { "30 days" } }, { 31536000, { "1 year" } },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(durations); i++)
        if (durations[i].value > scale->zero_stands_at)
            add_tick(scale, durations[i], least_gap * DURATION_SQUEEZE);
}

static void tick_decades(struct tq_scale *scale, double least_gap)
{
    static const double multiples[] = { 1, 2, 5 };
    double decades_a_gap = (scale->to - scale->from) * least_gap;
    size_t multiple_count = decades_a_gap <= log10(2) ? TQ_COUNT_OF(multiples) : 1;
    int stride = (int)fmax(1, ceil(decades_a_gap));
    for (int decade = (int)floor(scale->from / stride) * stride; decade <= scale->to + SLACK;
         decade += stride)
        for (size_t i = 0; i < multiple_count; i++) {
            double power = pow(10, decade), value = multiples[i] * power;
            if (value > scale->zero_stands_at && (value >= 1 || !scale->axis->is_whole))
                add_tick(scale, (struct tq_tick){ value, show_tick(value, power, value) },
                         least_gap * (1 - SLACK));
        }
}

static void tick_logarithms(struct tq_scale *scale, double least_gap)
{
    if (scale->least == 0)
        add_tick(scale, (struct tq_tick){ 0, { "0" } }, 0);
    size_t zero_ticks = scale->tick_count;
    if (scale->axis->is_duration)
        tick_durations(scale, least_gap);
    if (scale->tick_count >= zero_ticks + 2)
        return;
    scale->tick_count = zero_ticks;
    tick_decades(scale, least_gap);
    if (scale->tick_count >= 3 || zero_ticks)
        return;
    scale->tick_count = 0;
    tick_evenly(scale, pow(10, scale->from), pow(10, scale->to), least_gap);
}

static void span_logarithms(struct tq_scale *scale, double least_gap)
{
    scale->from = log10(scale->least_positive);
    scale->to = log10(scale->most);
    if (scale->least == 0) {
        scale->from = floor(scale->from);
        scale->from -= fmax(0.5, (scale->to - scale->from) * least_gap * 1.5);
        scale->zero_stands_at = pow(10, scale->from);
    } else if (scale->to - scale->from < SLACK) {
        scale->from -= 0.5;
        scale->to += 0.5;
    }
}

static void span_values(struct tq_scale *scale)
{
    bool is_empty = scale->least > scale->most;
    scale->from = is_empty ? 0 : scale->least;
    scale->to = is_empty ? 0 : scale->most;
    if (scale->to - scale->from > fabs(scale->to) * SLACK)
        return;
    double margin = scale->axis->is_whole || scale->to == 0 ? 1 : 0;
    margin = fmax(margin, fabs(scale->to) / 10);
    scale->from -= scale->from == 0 ? 0 : margin;
    scale->to += margin;
}

void tq_scale_settle(struct tq_scale *scale, enum tq_scale_ends ends, double least_gap)
{
    least_gap = fmin(fmax(least_gap, 1.0 / (TQ_MOST_TICKS - 2)), 0.25);
    scale->is_log = scale->axis->is_log && scale->least >= 0 && scale->most > 0;
    scale->tick_count = 0;
    if (scale->is_log)
        span_logarithms(scale, least_gap);
    else
        span_values(scale);
    if (ends == TQ_ENDS_PADDED) {
        double padding = (scale->to - scale->from) * PADDING;
        if (scale->is_log || scale->from != 0 || !scale->axis->starts_at_zero)
            scale->from -= padding;
        scale->to += padding;
    }
    if (scale->is_log)
        tick_logarithms(scale, least_gap);
    else
        tick_evenly(scale, scale->from, scale->to, least_gap);
}
