#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "live/blocking.h"
#include "live/maui/commands.h"
#include "live/maui/text.h"
#include "live/pbs/job_view.h"
#include "live/pbs/syntax.h"
#include "live/pbs/text.h"

#define USER_WIDTH 8

enum section {
    ACTIVE,
    IDLE,
    BLOCKED,
    SECTION_COUNT
};

/* Only what is shown of a job is kept, since there may be very many. */
struct row {
    enum section section;
    int64_t order; /* within it, before the id */
    int64_t id;
    char name[TQ_NUMBER_TEXT_SIZE + 2];
    const char *user, *state;
    int64_t cores, duration_ms, time_ms;
};

struct showq {
    unsigned sections; /* a bit for each that was asked for; 0: all */
    json_t *users;
    struct tq_maui_survey *survey;
    TQ_ARRAY(struct row) rows;
    struct tq_arena texts;
    size_t counts[SECTION_COUNT];
};

static const struct argp_option options[] = {
    { NULL, 'r', NULL, 0, "Show only the active jobs", 0 },
    { NULL, 'i', NULL, 0, "Show only the idle jobs", 0 },
    { NULL, 'b', NULL, 0, "Show only the blocked jobs", 0 },
    { NULL, 'u', "USER", 0, "Show only the jobs of that user", 0 },
    { 0 },
};

static int take_option(void *self, int letter, const char *argument, struct tq_error *err)
{
    struct showq *showq = self;
    if (letter == 'u')
        return tq_pbs_read_users(argument, &showq->users, err);
    showq->sections |= 1U << (letter == 'r' ? ACTIVE : letter == 'i' ? IDLE : BLOCKED);
    return 0;
}

static int add_row(void *self, json_t *job, struct tq_refusal *refusal)
{
    struct showq *showq = self;
    const char *user = tq_json_get_text(job, "user", ""),
               *state = tq_json_get_text(job, "state", "");
    int64_t id = tq_json_get_number(job, "id", 0);
    struct tq_maui_standing standing = tq_maui_standing_of(showq->survey, id);
    struct row row = { .section = IDLE,
                       .order =
                           standing.why ? standing.why - showq->survey->waiting.jobs : INT64_MAX,
                       .id = id,
                       .user = tq_arena_copy(&showq->texts, user, strlen(user)),
                       .state = tq_maui_state(job, standing.why),
                       .cores = tq_pbs_cores(job),
                       .duration_ms = tq_maui_limit_ms(job),
                       .time_ms = tq_json_get_number(job, "submit_ms", 0) };
    snprintf(row.name, sizeof row.name, "%.25s", tq_maui_job_id(job, TQ_PBS_NO_INDEX).text);
    if (strcmp(state, "running") == 0 || strcmp(state, "suspended") == 0) {
        int64_t held = tq_divide_up(tq_json_get_number(job, "held_millicores", 0), TQ_MILLI);
        row.section = ACTIVE;
        row.cores = held ? held : row.cores;
        row.order = row.duration_ms =
            standing.left_ms == TQ_NO_TIME ? row.duration_ms : standing.left_ms;
        row.time_ms = tq_json_get_number(job, "last_start_ms", row.time_ms);
    } else if (strcmp(state, "held") == 0 || (standing.why && tq_why_blocks(standing.why))) {
        row.section = BLOCKED;
        row.order = 0;
    }
    showq->counts[row.section]++;
    return row.user && TQ_PUSH(showq->rows, row) ? 0 : tq_out_of_memory(&refusal->error);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void print_section(const struct showq *showq, enum section section)
{
    static const char *const titles[] = { "ACTIVE JOBS--------------------",
                                          "IDLE JOBS----------------------",
                                          "BLOCKED JOBS----------------" };
    printf("%s\n%-18s %8s %10s %5s %11s %20s\n\n", titles[section], "JOBNAME", "USERNAME", "STATE",
           "PROC", section == ACTIVE ? "REMAINING" : "WCLIMIT",
           section == ACTIVE ? "STARTTIME" : "QUEUETIME");
    for (size_t i = 0; i < showq->rows.count; i++) {
        const struct row *row = &showq->rows.items[i];
        if (row->section != section)
            continue;
        printf("%-18s ", row->name);
        tq_pbs_print_cell(stdout, row->user,
                          (int)tq_max(USER_WIDTH, (int64_t)tq_pbs_count_characters(row->user)));
        printf(" %10s %5" PRId64 " %11s %20s\n", row->state, row->cores,
               tq_maui_duration(row->duration_ms).text, tq_maui_date(row->time_ms).text);
    }
    if (showq->counts[section] > 0)
        putchar('\n');
}

static double percent(int64_t part, int64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_use(const struct showq *showq, const json_t *nodes)
{
    int64_t up = 0, active = 0, millicores = 0, held_millicores = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        int64_t held = tq_json_get_number(json_object_get(node, "held"), "millicores", 0);
        if (!tq_maui_is_up(node))
            continue;
        up++;
        active += held > 0;
        millicores += tq_json_get_number(json_object_get(node, "capacity"), "millicores", 0);
        held_millicores += held;
    }
    printf("%6zu Active Jobs   %5" PRId64 " of %4" PRId64 " Processors Active (%.2f%%)\n",
           showq->counts[ACTIVE], tq_divide_up(held_millicores, TQ_MILLI),
           tq_divide_up(millicores, TQ_MILLI), percent(held_millicores, millicores));
    if (millicores != up * TQ_MILLI)
        printf("%26" PRId64 " of %4" PRId64 " Nodes Active      (%.2f%%)\n", active, up,
               percent(active, up));
    putchar('\n');
}

static void print_all(const struct showq *showq, const json_t *nodes)
{
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        if (showq->sections && !(showq->sections >> section & 1))
            continue;
        print_section(showq, section);
        if (section == ACTIVE)
            print_use(showq, nodes);
        else if (section == IDLE)
            printf("%zu Idle Jobs\n\n", showq->counts[IDLE]);
    }
    printf("Total Jobs: %zu   Active Jobs: %zu   Idle Jobs: %zu   Blocked Jobs: %zu\n",
           showq->rows.count, showq->counts[ACTIVE], showq->counts[IDLE], showq->counts[BLOCKED]);
}

static int show(void *self, struct tq_maui_survey *survey, struct tq_refusal *refusal)
{
    struct showq *showq = self;
    showq->survey = survey;
    if (tq_maui_explain(survey, &refusal->error) != 0 ||
        tq_client_list(survey->contact.client,
                       json_pack("{s:s, s:O*}", "op", "jobs", "users", showq->users), "jobs",
                       add_row, showq, refusal) != 0)
        return -1;
    json_t *nodes = tq_maui_nodes(survey, refusal);
    if (!nodes)
        return -1;
    if (showq->rows.count > 0)
        qsort(showq->rows.items, showq->rows.count, sizeof *showq->rows.items, compare_rows);
    print_all(showq, nodes);
    json_decref(nodes);
    return 0;
}

int tq_showq_command(int argc, char **argv)
{
    static const struct tq_pbs_syntax syntax = {
        .options = options,
        .summary = "List the active, idle and blocked jobs.",
        .take = take_option,
    };
    struct showq showq = { 0 };
    tq_pbs_read_options(&syntax, argc, argv, &showq);
    int status = tq_maui_run(show, &showq);
    json_decref(showq.users);
    free(showq.rows.items);
    tq_arena_free(&showq.texts);
    return status;
}
