#include "cli/job_text.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "analysis/wait_text.h"
#include "core/base/units.h"

#define SHELL_CANNOT_RUN 126
#define SHELL_CANNOT_FIND 127
#define MOST_DEPENDENCIES_SHOWN 4

void tq_items_add(struct tq_items *words, const char *joint, const char *format, ...)
{
    size_t used = strlen(words->text);
    snprintf(words->text + used, sizeof words->text - used, "%s", used ? joint : "");
    used = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, arguments);
    va_end(arguments);
}

bool tq_job_has_finished(const json_t *job)
{
    return tq_json_says(job, "state", "finished");
}

const char *tq_state_word(const json_t *job)
{
    if (tq_job_has_finished(job))
        return tq_json_get_text(job, "outcome", "finished");
    return tq_json_get_flag(job, "is_ending") ? "ending" : tq_json_get_text(job, "state", "");
}

static struct tq_items show_exit(const json_t *job)
{
    struct tq_items words = { "" };
    int64_t signal = tq_json_get_number(job, "signal", 0),
            code = tq_json_get_number(job, "exit_code", 0);
    const char *name = signal > 0 ? sigabbrev_np((int)signal) : NULL;
    if (name)
        tq_items_add(&words, "", "killed by SIG%s", name);
    else if (signal > 0 || code > 0)
        tq_items_add(&words, "", "%s %lld", signal > 0 ? "killed by signal" : "exit code",
                     (long long)(signal > 0 ? signal : code));
    if (signal <= 0 && (code == SHELL_CANNOT_RUN || code == SHELL_CANNOT_FIND))
        tq_items_add(&words, " ", "(%s)",
                     code == SHELL_CANNOT_RUN ? "not executable?" : "command not found?");
    return words;
}

/* The message, unless it only repeats the outcome. */
static const char *message_of(const json_t *job)
{
    const char *message = tq_json_get_text(job, "message", "");
    return strcmp(message, tq_json_get_text(job, "outcome", "")) == 0 ? "" : message;
}

struct tq_items tq_show_cause(const json_t *job)
{
    struct tq_items words = { "" }, ending = show_exit(job);
    tq_items_add(&words, "", "%s", message_of(job));
    if (*ending.text)
        tq_items_add(&words, "; ", "%s", ending.text);
    return words;
}

struct tq_items tq_show_ending(const json_t *job)
{
    const char *outcome = tq_json_get_text(job, "outcome", "finished"), *message = message_of(job);
    /* As in "cancelled by ann". */
    bool leads = strncmp(message, outcome, strlen(outcome)) == 0;
    struct tq_items words = { "" }, cause = leads ? show_exit(job) : tq_show_cause(job);
    tq_items_add(&words, "", "%s", leads ? message : outcome);
    if (*cause.text)
        tq_items_add(&words, ": ", "%s", cause.text);
    return words;
}

struct tq_items tq_show_holds(const json_t *job)
{
    struct tq_items words = { "" };
    const char *holds = tq_json_get_text(job, "holds", "");
    if (strchr(holds, 'u'))
        tq_items_add(&words, ", ", "its owner's release");
    /* A job that was sent to Slurm has a system hold for what Slurm would wait for. */
    bool is_gated =
        strchr(holds, 's') && json_object_get(job, "slurm_job") && json_object_get(job, "message");
    if (is_gated)
        tq_items_add(&words, ", ", "its turn in Slurm");
    if (strpbrk(holds, is_gated ? "o" : "os"))
        tq_items_add(&words, ", ", "an operator's release");
    if (json_object_get(job, "hold_until_ms"))
        tq_items_add(&words, ", ", "%s",
                     tq_show_local_time(tq_json_get_number(job, "hold_until_ms", 0)).text);
    const json_t *after = json_object_get(job, "after");
    size_t count = json_array_size(after);
    for (size_t i = 0; i < count && i < MOST_DEPENDENCIES_SHOWN; i++)
        tq_items_add(&words, ", ", "the %s of job %lld",
                     tq_json_get_text(json_array_get(after, i), "kind", ""),
                     (long long)tq_json_get_number(json_array_get(after, i), "job", 0));
    if (count > MOST_DEPENDENCIES_SHOWN)
        tq_items_add(&words, " ", "and %zu more", count - MOST_DEPENDENCIES_SHOWN);
    return words;
}

struct tq_items tq_show_request(const json_t *request)
{
    struct tq_items words = { "" };
    struct tq_resources amounts = tq_json_resources(request);
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++) {
        if (amounts.of[r] > 0 && (r == TQ_MILLICORES || r == TQ_MILLIGPUS))
            tq_items_add(&words, ", ", "%s %s%s",
                         tq_show_number((double)amounts.of[r] / TQ_MILLI).text,
                         r == TQ_MILLICORES ? "core" : "GPU", amounts.of[r] == TQ_MILLI ? "" : "s");
        else if (amounts.of[r] > 0)
            tq_items_add(&words, ", ", "%s%s", tq_show_memory(amounts.of[r]).text,
                         r == TQ_DISK_MIB ? " of disk" : "");
    }
    int64_t vnodes = tq_json_get_number(request, "vnodes", 1);
    if (vnodes > 1)
        tq_items_add(&words, " ", "on %lld %s", (long long)vnodes,
                     tq_json_get_flag(request, "apart") ? "nodes" : "vnodes");
    if (tq_json_get_flag(request, "exclusive"))
        tq_items_add(&words, ", ", "exclusive");
    if (json_object_get(request, "features"))
        tq_items_add(&words, ", ", "features %s", tq_json_get_text(request, "features", ""));
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(request, "licences"), name, count)
        tq_items_add(&words, ", ", "licence %s:%lld", name, json_integer_value(count));
    return words;
}

struct tq_figure tq_show_local_time(int64_t time_ms)
{
    struct tq_figure figure = { "-" };
    time_t seconds = time_ms / TQ_SECOND_MS;
    struct tm parts;
    if (time_ms != TQ_NO_TIME && localtime_r(&seconds, &parts))
        strftime(figure.text, sizeof figure.text, "%Y-%m-%d %H:%M:%S", &parts);
    return figure;
}

struct tq_figure tq_show_span(int64_t duration_ms)
{
    struct tq_figure figure = { "-" };
    if (duration_ms == TQ_NO_TIME || duration_ms >= TQ_UNLIMITED_MS)
        return figure;
    if (duration_ms >= TQ_MINUTE_MS)
        return tq_show_wait(duration_ms);
    snprintf(figure.text, sizeof figure.text, "%.1fs",
             (double)tq_max(duration_ms, 0) / TQ_SECOND_MS);
    return figure;
}

struct tq_figure tq_show_memory(int64_t size_mib)
{
    struct tq_figure figure = { "-" };
    double size = (double)size_mib;
    const char *unit = "MGT";
    for (; size >= 1000 && unit[1]; unit++)
        size /= 1024;
    if (size_mib != TQ_NO_TIME)
        snprintf(figure.text, sizeof figure.text, "%.32s%c", tq_show_number(size).text, *unit);
    return figure;
}
