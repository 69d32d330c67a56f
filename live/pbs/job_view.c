#include "live/pbs/job_view.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "config/texts.h"
#include "core/base/units.h"
#include "live/pbs/sheet.h"

/* Torque's exit_status. */
enum {
    NOT_STARTED = -1,
    START_FAILED = -2,
    NODE_LOST = -4,
    NO_OUTPUT_FILE = -9,
    OVER_MEMORY = -10,
    OVER_WALLTIME = -11,
    BY_SIGNAL = 256,
};

static bool awaits_others(const json_t *job)
{
    return json_array_size(json_object_get(job, "after")) > 0;
}

const char *tq_pbs_queue(const json_t *job)
{
    return tq_json_get_text(job, "queue", TQ_PBS_NO_QUEUE);
}

char tq_pbs_idle_state(const json_t *job)
{
    if (!tq_json_says(job, "holds", "") || awaits_others(job))
        return 'H';
    if (json_object_get(job, "hold_until_ms"))
        return 'W';
    return tq_json_says(job, "state", "held") ? 'H' : 'Q';
}

char tq_pbs_state(const json_t *job)
{
    if (tq_json_says(job, "state", "finished"))
        return 'C';
    if (tq_json_get_flag(job, "is_ending"))
        return 'E';
    if (tq_json_says(job, "state", "running"))
        return 'R';
    if (tq_json_says(job, "state", "suspended"))
        return 'S';
    return tq_pbs_idle_state(job);
}

struct tq_pbs_text tq_pbs_job_id(const json_t *job, const char *server)
{
    return tq_pbs_format_id(tq_json_get_number(job, "id", 0), json_object_get(job, "indices"),
                            tq_json_get_number(job, "index", TQ_PBS_NO_INDEX), server);
}

struct tq_pbs_text tq_pbs_hold_types(const json_t *job)
{
    struct tq_pbs_text types = { "n" };
    size_t count = 0;
    for (const char *letter = "uos"; *letter; letter++)
        if (strchr(tq_json_get_text(job, "holds", ""), *letter) ||
            (*letter == 's' && awaits_others(job)))
            types.text[count++] = *letter;
    return types;
}

int64_t tq_pbs_exit_status(const json_t *job)
{
    int64_t signal = tq_json_get_number(job, "signal", 0);
    if (tq_json_says(job, "outcome", "timeout"))
        return OVER_WALLTIME;
    if (tq_json_says(job, "outcome", "out-of-memory"))
        return OVER_MEMORY;
    if (tq_json_says(job, "outcome", "node-failed"))
        return NODE_LOST;
    if (tq_json_says(job, "outcome", "rejected"))
        return NOT_STARTED;
    if (tq_json_says(job, "outcome", "completed"))
        return tq_json_get_number(job, "exit_code", 0);
    if (signal)
        return BY_SIGNAL + signal;
    /* Scripts take 0 for success, so a job that did not complete never shows it. */
    if (tq_json_get_number(job, "exit_code", 0) > 0)
        return tq_json_get_number(job, "exit_code", 0);
    if (!tq_json_says(job, "outcome", "failed"))
        return BY_SIGNAL + SIGTERM;
    /* Only the launcher fails a job with no code, and these are its words for either stream. */
    return tq_starts_with(tq_json_get_text(job, "message", ""), "cannot write the") ? NO_OUTPUT_FILE
                                                                                    : START_FAILED;
}

int64_t tq_pbs_cores(const json_t *job)
{
    return tq_divide_up(tq_json_get_number(json_object_get(job, "request"), "millicores", 0),
                        TQ_MILLI);
}

int64_t tq_pbs_walltime_ms(const json_t *job)
{
    int64_t limit_ms = tq_json_get_number(job, "limit_ms", TQ_NO_TIME);
    return limit_ms < TQ_UNLIMITED_MS ? limit_ms : TQ_NO_TIME;
}

json_t *tq_pbs_comment(const json_t *job)
{
    const char *outcome = tq_json_get_text(job, "outcome", NULL);
    const char *message = tq_json_get_text(job, "message", NULL);
    switch (tq_pbs_state(job)) {
    case 'C':
        if (!message || !outcome || tq_starts_with(message, outcome))
            return json_string(message ? message : outcome);
        return json_sprintf("%s: %s", outcome, message);
    case 'H':
        if (awaits_others(job))
            return json_string("waits for other jobs");
        return json_string(tq_json_says(job, "holds", "u") ? "on a user hold" : "held by the site");
    case 'W':
        return json_string("waits for its execution time");
    case 'S':
        return json_string("suspended for a job of higher rank");
    default:
        return NULL;
    }
}

json_t *tq_pbs_exec_host(const json_t *job)
{
    struct tq_sheet_text hosts;
    /* A job that waits to run again names the nodes of its last attempt. */
    if (!strchr("RSEC", tq_pbs_state(job)) || !tq_sheet_text_open(&hosts))
        return NULL;
    for (const char *at = tq_json_get_text(job, "nodes", ""); *at;) {
        size_t length = strcspn(at, "+");
        size_t name_length = strcspn(at, "*+");
        int64_t millicores = 0;
        if (name_length < length)
            tq_parse_milli(at + name_length + 1, length - name_length - 1, &millicores);
        fprintf(hosts.out, "%.*s/%s", (int)name_length, at,
                tq_pbs_format_slots(0, millicores).text);
        at += length;
        if (*at)
            fputc(*at++, hosts.out);
    }
    return tq_sheet_text_close(&hosts);
}

static const char *dependency_word(const json_t *dependency)
{
    if (tq_json_says(dependency, "kind", "success"))
        return "afterok";
    if (tq_json_says(dependency, "kind", "failure"))
        return "afternotok";
    return tq_json_says(dependency, "kind", "start") ? "after" : "afterany";
}

json_t *tq_pbs_depend(const json_t *job, const char *server)
{
    struct tq_sheet_text list;
    if (!awaits_others(job) || !tq_sheet_text_open(&list))
        return NULL;
    const json_t *after = json_object_get(job, "after");
    const char *last_word = NULL;
    for (size_t i = 0; i < json_array_size(after); i++) {
        const json_t *dependency = json_array_get(after, i);
        const char *word = dependency_word(dependency);
        if (!last_word || strcmp(word, last_word) != 0)
            fprintf(list.out, "%s%s", last_word ? "," : "", word);
        fprintf(list.out, ":%" PRId64 ".%s", tq_json_get_number(dependency, "job", 0), server);
        last_word = word;
    }
    return tq_sheet_text_close(&list);
}

static bool skip(const char **text, const char *start)
{
    bool is_there = tq_starts_with(*text, start);
    *text += is_there ? strlen(start) : 0;
    return is_there;
}

json_t *tq_pbs_planned_path(const json_t *job, const char *attribute, const char *server)
{
    struct tq_sheet_text path;
    const char *at = tq_json_get_text(json_object_get(job, "pbs"), attribute, NULL);
    if (!at || !tq_sheet_text_open(&path))
        return NULL;
    bool is_member = json_object_get(job, "index");
    bool is_swept = is_member || json_object_get(job, "indices");
    while (*at) {
        if (skip(&at, "{{"))
            fputc('{', path.out);
        else if (is_swept && skip(&at, "^*"))
            fputc('*', path.out);
        else if (skip(&at, "{job}"))
            fprintf(path.out, "%" PRId64, tq_json_get_number(job, "id", 0));
        else if (skip(&at, "{label}"))
            fputs(tq_pbs_job_id(job, server).text, path.out);
        else if (is_member && skip(&at, "{index}"))
            fprintf(path.out, "%" PRId64, tq_json_get_number(job, "index", 0));
        else if (skip(&at, "{index}"))
            fputs("^array_index^", path.out);
        else
            fputc(*at++, path.out);
    }
    return tq_sheet_text_close(&path);
}
