#include "workloads/generate_keys.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "config/vocabulary.h"

#define DEFAULT_JOBS 10000
#define DEFAULT_DURATION_MS (7 * TQ_DAY_MS)
#define ALL_MILLIPERCENT 100000
#define MAX_MILLILOAD 10000
#define MAX_MILLIWEIGHT INT64_C(1000000000000)

struct setting {
    char name[32]; /* as typed */
    char *text;
    struct tq_error *err;
};

static int read_whole(const struct setting *setting, int64_t least, int64_t most, size_t *whole)
{
    int64_t number = 0;
    if (!tq_parse_integer(setting->text, strlen(setting->text), &number) || number < least ||
        number > most)
        return tq_bad_input(setting->err, "%s takes a whole number from %lld to %lld",
                            setting->name, (long long)least, (long long)most);
    *whole = (size_t)number;
    return 0;
}

/* "0.8" or "80%", in thousandths of a percent. */
static bool parse_millipercent(const char *text, int64_t *millipercent)
{
    size_t length = strlen(text);
    bool is_percent = length > 0 && text[length - 1] == '%';
    if (!tq_parse_milli(text, length - is_percent, millipercent))
        return false;
    return *millipercent >= 0 &&
           (is_percent || !__builtin_mul_overflow(*millipercent, 100, millipercent));
}

/* The same, in thousandths. */
static bool parse_share(const char *text, int64_t *thousandths)
{
    bool is_share = parse_millipercent(text, thousandths);
    *thousandths /= 100;
    return is_share;
}

bool tq_parse_load(const char *text, double *load)
{
    int64_t milliload = 0;
    if (!parse_share(text, &milliload) || milliload == 0 || milliload > MAX_MILLILOAD)
        return false;
    *load = (double)milliload / TQ_MILLI;
    return true;
}

static int read_share_of_jobs(const struct setting *setting, double *share)
{
    int64_t millipercent = 0;
    if (!parse_millipercent(setting->text, &millipercent) || millipercent > ALL_MILLIPERCENT)
        return tq_bad_input(setting->err,
                            "%s takes a share of the jobs from 0 to 1, such as 0.1 or 10%%",
                            setting->name);
    *share = (double)millipercent / ALL_MILLIPERCENT;
    return 0;
}

static int set_jobs(struct tq_generate_options *options, const struct setting *setting)
{
    return read_whole(setting, 1, TQ_MAX_TRACE_ROWS, &options->jobs);
}

static int set_duration(struct tq_generate_options *options, const struct setting *setting)
{
    if (tq_parse_duration(setting->text, strlen(setting->text), &options->duration_ms) &&
        options->duration_ms > 0)
        return 0;
    return tq_bad_input(setting->err, "%s takes a length of time such as 12h or 30d",
                        setting->name);
}

static int set_load(struct tq_generate_options *options, const struct setting *setting)
{
    if (tq_parse_load(setting->text, &options->load))
        return 0;
    return tq_bad_input(setting->err, "%s takes a number from 0.001 to 10, such as 0.8 or 80%%",
                        setting->name);
}

/* "gpu=1,serial=3" or "gpu:1+serial:3". A kind with no share has 1. */
static int set_mix(struct tq_generate_options *options, const struct setting *setting)
{
    struct tq_error *err = setting->err;
    bool has_jobs = false, is_option = setting->name[0] == '-';
    for (char *rest = setting->text, *item; (item = strtok_r(rest, ", +", &rest));) {
        const char *name = strsep(&item, "=:");
        size_t kind = 0;
        int64_t share = TQ_MILLI;
        if (!tq_find_word(tq_kind_name, name, &kind))
            return tq_bad_input(err, "%s takes %s where a kind is %s", setting->name,
                                is_option ? "KIND=SHARE,..." : "KIND:SHARE+...",
                                tq_list_words(tq_kind_name).text);
        if (item && (!parse_share(item, &share) || share > MAX_MILLIWEIGHT))
            return tq_bad_input(err, "%s: the share of %s must be a number, as in %s%c20",
                                setting->name, name, name, is_option ? '=' : ':');
        if (options->mix[kind] > 0)
            return tq_bad_input(err, "%s names %s twice", setting->name, name);
        options->mix[kind] = (double)share / TQ_MILLI;
        has_jobs |= share > 0;
    }
    return has_jobs ? 0
                    : tq_bad_input(err, "%s leaves no jobs: name the kinds that you want",
                                   setting->name);
}

static int set_users(struct tq_generate_options *options, const struct setting *setting)
{
    return read_whole(setting, 1, TQ_MAX_GENERATED_USERS, &options->users);
}

static int set_seed(struct tq_generate_options *options, const struct setting *setting)
{
    size_t seed = 0;
    int status = read_whole(setting, 0, INT64_MAX - 1, &seed);
    options->seed = seed;
    return status;
}

static int set_workflows(struct tq_generate_options *options, const struct setting *setting)
{
    return read_share_of_jobs(setting, &options->workflow_share);
}

static int set_sweeps(struct tq_generate_options *options, const struct setting *setting)
{
    return read_share_of_jobs(setting, &options->sweep_share);
}

static int set_urgent(struct tq_generate_options *options, const struct setting *setting)
{
    return read_share_of_jobs(setting, &options->urgent_share);
}

static int set_urgent_queue(struct tq_generate_options *options, const struct setting *setting)
{
    options->urgent_queue = setting->text;
    return 0;
}

TQ_VOCABULARY(model_names, [TQ_MODEL_SITE] = "site", [TQ_MODEL_MMC] = "mmc")

static int set_model(struct tq_generate_options *options, const struct setting *setting)
{
    size_t model = 0;
    if (!tq_find_word(model_names, setting->text, &model))
        return tq_bad_input(setting->err, "%s takes %s", setting->name,
                            tq_list_words(model_names).text);
    options->model = (enum tq_model)model;
    return 0;
}

static int set_runtime(struct tq_generate_options *options, const struct setting *setting)
{
    /* Times are whole milliseconds, which would show in anything shorter. */
    if (tq_parse_duration(setting->text, strlen(setting->text), &options->runtime_ms) &&
        options->runtime_ms >= TQ_SECOND_MS && options->runtime_ms <= TQ_LAST_TIME_MS)
        return 0;
    return tq_bad_input(setting->err, "%s takes a length of time of a second or more, such as 10m",
                        setting->name);
}

static const struct {
    const char *name;
    int (*set)(struct tq_generate_options *options, const struct setting *setting);
    bool needs_site_model;
} setters[] = {
    { "jobs", set_jobs, false },          { "duration", set_duration, false },
    { "load", set_load, false },          { "mix", set_mix, true },
    { "users", set_users, true },         { "seed", set_seed, false },
    { "workflows", set_workflows, true }, { "sweeps", set_sweeps, true },
    { "urgent", set_urgent, true },       { "urgent-queue", set_urgent_queue, true },
    { "model", set_model, false },        { "runtime", set_runtime, false },
};

const char *tq_generate_key_name(size_t index)
{
    return index < TQ_COUNT_OF(setters) ? setters[index].name : NULL;
}

struct tq_generate_keys tq_generate_keys_start(const char *dashes)
{
    return (struct tq_generate_keys){ { .load = 0.8, .seed = 1, .users = 50 }, dashes, NULL };
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a setter may change it */
int tq_generate_keys_set(struct tq_generate_keys *keys, const char *key, char *text,
                         struct tq_error *err)
{
    size_t index = 0;
    if (!tq_find_word(tq_generate_key_name, key, &index))
        return tq_bad_input(err, "unknown key \"%.64s\"; use %s", key,
                            tq_list_words(tq_generate_key_name).text);
    struct setting setting = { .text = text, .err = err };
    snprintf(setting.name, sizeof setting.name, "%s%s", keys->dashes, setters[index].name);
    if (setters[index].needs_site_model)
        keys->site_key = setters[index].name;
    return setters[index].set(&keys->options, &setting);
}

int tq_generate_keys_finish(struct tq_generate_keys *keys, struct tq_error *err)
{
    struct tq_generate_options *options = &keys->options;
    const char *dashes = keys->dashes;
    if (options->jobs && options->duration_ms)
        return tq_bad_input(err, "give %sjobs or %sduration, not both: the load decides the other",
                            dashes, dashes);
    if (options->model == TQ_MODEL_MMC && keys->site_key)
        return tq_bad_input(err, "%s%s does not go with the model mmc, whose jobs are all alike",
                            dashes, keys->site_key);
    if (options->model != TQ_MODEL_MMC && options->runtime_ms)
        return tq_bad_input(err, "%sruntime needs %smodel%cmmc", dashes, dashes,
                            *dashes ? ' ' : '=');
    double sum = options->workflow_share + options->sweep_share + options->urgent_share;
    if (round(sum * ALL_MILLIPERCENT) > ALL_MILLIPERCENT)
        return tq_bad_input(err,
                            "%sworkflows, %ssweeps and %surgent add up to more than all the jobs",
                            dashes, dashes, dashes);
    if (options->urgent_queue && options->urgent_share == 0)
        return tq_bad_input(err, "%surgent-queue needs urgent jobs, as with %surgent%c5%%", dashes,
                            dashes, *dashes ? ' ' : '=');
    if (!options->jobs && !options->duration_ms) {
        options->jobs = DEFAULT_JOBS;
        options->duration_ms = options->model == TQ_MODEL_MMC ? 0 : DEFAULT_DURATION_MS;
    }
    return 0;
}
