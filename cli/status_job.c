#include "cli/status_job.h"

#include <math.h>
#include <string.h>

#include "analysis/printable.h"
#include "cli/job_text.h"
#include "cli/lists.h"
#include "core/base/units.h"

#define MOST_ROWS 20
#define LABEL_COLUMNS 10
#define USE_ROWS 8
#define BAR_COLUMNS 16

static int64_t number_at(const json_t *object, const char *key)
{
    return tq_json_get_number(object, key, TQ_NO_TIME);
}

static void print_line(const char *label, const char *text)
{
    if (text && *text)
        tq_write_paragraph(stdout, label, "%s", text);
}

/* A command or a path, which wrapping would change. */
static void print_verbatim(const char *label, const char *text)
{
    if (!text || !*text)
        return;
    printf("%-*s", LABEL_COLUMNS, label);
    while (*text) {
        if (*text != '\n')
            fputs(tq_take_character(&text).text, stdout);
        else if (*++text)
            printf("\n%*s", LABEL_COLUMNS, "");
    }
    putchar('\n');
}

static struct tq_figure task_label(const json_t *job, int64_t task)
{
    const json_t *described = json_array_get(json_object_get(job, "tasks"), (size_t)task);
    const char *name = tq_json_get_text(described, "name", NULL);
    return name ? tq_show_name(name) : tq_show_count((size_t)task + 1);
}

static void print_owner(const json_t *job)
{
    static const char *const keys[] = { "user", "account", "queue", "qos" };
    struct tq_items words = { "" };
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        if (*tq_json_get_text(job, keys[i], ""))
            tq_items_add(&words, ", ", "%s %s", keys[i], tq_json_get_text(job, keys[i], ""));
    if (tq_json_get_number(job, "priority", 0) != 0)
        tq_items_add(&words, ", ", "priority %lld", (long long)number_at(job, "priority"));
    print_line("Of", words.text);
}

static void print_state(const json_t *job)
{
    struct tq_items words = { "" };
    tq_items_add(&words, "", "%s",
                 tq_job_has_finished(job) ? tq_show_ending(job).text : tq_state_word(job));
    if (!tq_job_has_finished(job) && json_object_get(job, "held_millicores"))
        tq_items_add(&words, " on ", "%s", tq_json_get_text(job, "nodes", ""));
    if (!tq_job_has_finished(job) && json_object_get(job, "message"))
        tq_items_add(&words, "; ", "%s", tq_show_cause(job).text);
    print_line("State", words.text);
    struct tq_items holds = tq_show_holds(job);
    print_line("Waits for", holds.text);
    const json_t *waiting = json_object_get(job, "waiting");
    for (size_t i = 0; !*holds.text && i < json_array_size(waiting) && i < MOST_ROWS; i++) {
        const json_t *why = json_array_get(waiting, i);
        bool names_task = tq_json_get_number(job, "task_count", 1) > 1;
        struct tq_items cause = { "" };
        if (names_task)
            tq_items_add(&cause, "", "task %s", task_label(job, number_at(why, "task")).text);
        else if (json_object_get(job, "held_millicores"))
            tq_items_add(&cause, "", "the rest");
        tq_items_add(&cause, " is ", "held by %s", tq_json_get_text(why, "text", ""));
        print_line(i ? "" : "Waiting", cause.text);
    }
}

static void print_times(const json_t *job)
{
    int64_t submit_ms = number_at(job, "submit_ms"), start_ms = number_at(job, "start_ms");
    int64_t end_ms = number_at(job, "end_ms");
    print_line("Submitted", tq_show_local_time(submit_ms).text);
    if (start_ms != TQ_NO_TIME)
        tq_write_paragraph(stdout, "Started", "%s, after a wait of %s",
                           tq_show_local_time(start_ms).text,
                           tq_show_span(start_ms - submit_ms).text);
    if (end_ms != TQ_NO_TIME)
        print_line("Ended", tq_show_local_time(end_ms).text);
}

static const json_t *last_started(const json_t *job)
{
    const json_t *attempts = json_object_get(job, "attempt_list");
    for (size_t i = json_array_size(attempts); i-- > 0;)
        if (json_object_get(json_array_get(attempts, i), "start_ms"))
            return json_array_get(attempts, i);
    return NULL;
}

static void print_work(const json_t *job)
{
    const json_t *submission = json_object_get(job, "submission");
    if (tq_json_get_number(job, "task_count", 1) == 1) {
        struct tq_items words = tq_show_request(json_object_get(job, "request"));
        if (json_object_get(job, "limit_ms"))
            tq_items_add(&words, ", ", "for up to %s",
                         tq_show_span(number_at(job, "limit_ms")).text);
        print_line("Asks for", words.text);
        print_verbatim("Command",
                       tq_json_get_text(json_object_get(submission, "job"), "command", NULL));
    }
    print_verbatim("From", tq_json_get_text(submission, "directory", NULL));
    const json_t *last = last_started(job),
                 *first = json_array_get(json_object_get(job, "attempt_list"), 0);
    if (number_at(first, "task") != number_at(last, "task") ||
        number_at(first, "instance") != number_at(last, "instance"))
        return;
    const json_t *files = json_array_get(json_object_get(last, "outputs"), 0);
    const char *output = tq_json_get_text(files, "stdout", ""),
               *errors = tq_json_get_text(files, "stderr", "");
    print_verbatim("Output", output);
    print_verbatim("Errors", strcmp(output, errors) != 0 ? errors : NULL);
}

/* "1.5G of 4G (37.5%)" */
static struct tq_items peak_against_request(const json_t *attempt)
{
    struct tq_items words = { "" };
    int64_t peak_mib = number_at(json_object_get(attempt, "used"), "peak_memory_mib");
    int64_t held_mib = tq_json_get_number(json_object_get(attempt, "held"), "memory_mib", 0);
    tq_items_add(&words, "", "%s", tq_show_memory(peak_mib).text);
    if (peak_mib != TQ_NO_TIME && held_mib > 0)
        tq_items_add(&words, " of ", "%s (%s)", tq_show_memory(held_mib).text,
                     tq_show_share((double)peak_mib / (double)held_mib).text);
    return words;
}

static double held_cores(const json_t *attempt)
{
    return (double)tq_json_get_number(json_object_get(attempt, "held"), "millicores", 0) / TQ_MILLI;
}

static void print_use(const json_t *job)
{
    const json_t *attempts = json_object_get(job, "attempt_list"), *greatest = NULL;
    double cpu_ms = 0, held_core_ms = 0;
    int64_t peak_mib = -1;
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i),
                     *used = json_object_get(attempt, "used");
        cpu_ms += (double)tq_json_get_number(used, "cpu_ms", 0);
        held_core_ms += (double)tq_json_get_number(used, "ran_ms", 0) * held_cores(attempt);
        if (tq_json_get_number(used, "peak_memory_mib", -1) > peak_mib) {
            peak_mib = number_at(used, "peak_memory_mib");
            greatest = attempt;
        }
    }
    if (held_core_ms > 0)
        tq_write_paragraph(stdout, "CPU", "%s s of the %s core-seconds that it held (%s)",
                           tq_show_seconds(cpu_ms).text, tq_show_seconds(held_core_ms).text,
                           tq_show_share(cpu_ms / held_core_ms).text);
    if (greatest)
        tq_write_paragraph(stdout, "Memory", "a peak of %s", peak_against_request(greatest).text);
}

static void add_count(struct tq_sheet *sheet, const json_t *counts, const char *key)
{
    int64_t count = tq_json_get_number(counts, key, 0);
    tq_sheet_number(sheet, (double)count, tq_show_count((size_t)count).text);
}

static void add_task(struct tq_sheet *sheet, const json_t *job, size_t at)
{
    const json_t *task = json_array_get(json_object_get(job, "tasks"), at);
    const json_t *counts = json_object_get(task, "instances");
    const json_t *after = json_object_get(task, "after");
    struct tq_items awaited = { "" };
    for (size_t i = 0; i < json_array_size(after); i++) {
        const char *kind = tq_json_get_text(json_array_get(after, i), "kind", "");
        bool is_plain = strcmp(kind, "success") == 0;
        tq_items_add(&awaited, ", ", "%s%s%s", is_plain ? "" : kind, is_plain ? "" : ":",
                     task_label(job, number_at(json_array_get(after, i), "task")).text);
    }
    tq_sheet_text(sheet, "%s", task_label(job, (int64_t)at).text);
    static const char *const keys[] = { "total", "running", "completed", "failed" };
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        add_count(sheet, counts, keys[i]);
    tq_sheet_number(sheet, 0, tq_show_span(number_at(task, "limit_ms")).text);
    if (json_object_get(task, "type"))
        tq_sheet_text(sheet, "(%ss nodes)", tq_json_get_text(task, "type", ""));
    else
        tq_sheet_text(sheet, "%s", tq_show_request(json_object_get(task, "request")).text);
    tq_sheet_text(sheet, "%s", tq_show_name(*awaited.text ? awaited.text : "-").text);
}

static void add_attempt(struct tq_sheet *sheet, const json_t *job, size_t at)
{
    const json_t *attempt = json_array_get(json_object_get(job, "attempt_list"), at);
    const json_t *used = json_object_get(attempt, "used");
    struct tq_items instance = { "" };
    if (tq_json_get_number(job, "task_count", 1) > 1 || !json_object_get(attempt, "index"))
        tq_items_add(&instance, "", "%s", task_label(job, number_at(attempt, "task")).text);
    if (json_object_get(attempt, "index"))
        tq_items_add(&instance, "", "[%lld]", (long long)number_at(attempt, "index"));
    if (tq_json_get_number(attempt, "count", 1) > 1)
        tq_items_add(&instance, " ", "and %lld more", (long long)number_at(attempt, "count") - 1);
    double core_ms = (double)tq_json_get_number(used, "ran_ms", 0) * held_cores(attempt);
    double cpu_share = core_ms > 0 ? (double)tq_json_get_number(used, "cpu_ms", 0) / core_ms : NAN;
    tq_sheet_text(sheet, "%s", instance.text);
    add_count(sheet, attempt, "attempt");
    tq_sheet_number(sheet, 0, tq_show_span(number_at(used, "ran_ms")).text);
    tq_sheet_number(sheet, cpu_share, tq_show_share(cpu_share).text);
    tq_sheet_text(sheet, "%s", peak_against_request(attempt).text);
    tq_sheet_text(sheet, "%s", tq_show_name(tq_json_get_text(attempt, "nodes", "-")).text);
    tq_sheet_text(sheet, "%s",
                  tq_job_has_finished(attempt) ? tq_show_ending(attempt).text
                                               : tq_state_word(attempt));
}

/* After an empty line, and with a count of the rows that were left out of `count`. */
static int print_part(struct tq_sheet *sheet, const char *const *columns, size_t shown,
                      size_t count, struct tq_error *err)
{
    putchar('\n');
    int status = tq_print_sheet(sheet, columns, err);
    if (shown < count)
        printf("and %s more; --all lists them\n", tq_show_count(count - shown).text);
    return status;
}

static int print_tasks(const json_t *job, bool shows_all, struct tq_error *err)
{
    static const char *const columns[] = { "TASK",  "INSTANCES", "RUNNING", "COMPLETED", "FAILED",
                                           "LIMIT", "EACH",      "AFTER",   NULL };
    size_t count = json_array_size(json_object_get(job, "tasks"));
    if (count < 2 && tq_json_get_number(json_object_get(job, "instances"), "total", 1) < 2)
        return 0;
    struct tq_sheet sheet = { 0 };
    size_t shown = shows_all || count < MOST_ROWS ? count : MOST_ROWS;
    for (size_t i = 0; i < shown; i++)
        add_task(&sheet, job, i);
    return print_part(&sheet, columns, shown, count, err);
}

/* Of many, the latest of those that did not complete come before the rest. */
static int print_attempts(const json_t *job, bool shows_all, struct tq_error *err)
{
    static const char *const columns[] = { "INSTANCE",    "TRY",   "RAN",   "CPU",
                                           "PEAK MEMORY", "NODES", "STATE", NULL };
    const json_t *attempts = json_object_get(job, "attempt_list");
    size_t count = json_array_size(attempts), left[2] = { 0, 0 }, room[2];
    if (count == 0 ||
        (count == 1 && tq_json_get_number(json_object_get(job, "instances"), "total", 1) == 1))
        return 0;
    for (size_t i = 0; i < count; i++)
        left[strcmp(tq_state_word(json_array_get(attempts, i)), "completed") == 0]++;
    room[0] = shows_all ? count : MOST_ROWS;
    room[1] = room[0] > left[0] ? room[0] - left[0] : 0;
    struct tq_sheet sheet = { 0 };
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        bool has_completed = strcmp(tq_state_word(json_array_get(attempts, i)), "completed") == 0;
        if (left[has_completed]-- <= room[has_completed]) {
            add_attempt(&sheet, job, i);
            shown++;
        }
    }
    return print_part(&sheet, columns, shown, count, err);
}

static void add_bar(struct tq_sheet *sheet, double share)
{
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; !isnan(share) && i < BAR_COLUMNS; i++)
        bar[i] = i < share * BAR_COLUMNS - 0.5 ? '#' : '.';
    tq_sheet_text(sheet, "%s", bar);
}

static int64_t sampled(const json_t *samples, size_t at, size_t part)
{
    return json_integer_value(json_array_get(json_array_get(samples, at), part));
}

/* Each row has the mean cores and the most memory since the row before. Samples are densest at the
 * start, so rows go by time. */
static int print_use_over_time(const json_t *attempt, struct tq_error *err)
{
    static const char *const columns[] = { "UNTIL", "CORES", "", "MEMORY", "", NULL };
    const json_t *samples = json_object_get(attempt, "samples");
    size_t count = json_array_size(samples);
    int64_t whole_ms = count > 1 ? sampled(samples, count - 1, 0) : 0;
    if (whole_ms < TQ_SECOND_MS)
        return 0;
    double held_mib = (double)tq_json_get_number(json_object_get(attempt, "held"), "memory_mib", 0);
    struct tq_sheet sheet = { 0 };
    int64_t ran_ms = 0, cpu_ms = 0;
    size_t at = 0;
    for (int64_t row = 1; row <= USE_ROWS; row++) {
        int64_t peak_mib = -1;
        for (; at < count && sampled(samples, at, 0) <= whole_ms * row / USE_ROWS; at++)
            peak_mib = tq_max(peak_mib, sampled(samples, at, 2));
        if (peak_mib < 0)
            continue;
        double cores = (double)(sampled(samples, at - 1, 1) - cpu_ms) /
                       (double)tq_max(sampled(samples, at - 1, 0) - ran_ms, 1);
        ran_ms = sampled(samples, at - 1, 0);
        cpu_ms = sampled(samples, at - 1, 1);
        tq_sheet_number(&sheet, 0, tq_show_span(ran_ms).text);
        tq_sheet_number(&sheet, round(cores * 100) / 100, NULL);
        add_bar(&sheet, cores / held_cores(attempt));
        tq_sheet_number(&sheet, 0, tq_show_memory(peak_mib).text);
        add_bar(&sheet, held_mib > 0 ? (double)peak_mib / held_mib : NAN);
    }
    puts("\nWhat its latest attempt used, against what it held:");
    return tq_print_sheet(&sheet, columns, err);
}

int tq_print_job(const json_t *job, bool shows_all, struct tq_error *err)
{
    tq_write_paragraph(stdout, "Job", "%lld, %s", (long long)number_at(job, "id"),
                       tq_json_get_text(job, "name", ""));
    print_owner(job);
    if (json_object_get(job, "slurm_job"))
        tq_write_paragraph(stdout, "Slurm", "job %s", tq_json_get_text(job, "slurm_job", ""));
    else if (json_object_get(last_started(job), "slurm_id"))
        tq_write_paragraph(stdout, "Slurm", "job %lld, for its latest attempt",
                           (long long)number_at(last_started(job), "slurm_id"));
    print_state(job);
    print_work(job);
    print_times(job);
    print_use(job);
    return print_tasks(job, shows_all, err) < 0 || print_attempts(job, shows_all, err) < 0
               ? -1
               : print_use_over_time(last_started(job), err);
}
