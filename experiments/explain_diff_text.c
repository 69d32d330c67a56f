/* Two runs compared, for people. */
#include <string.h>

#include "analysis/instance.h"
#include "experiments/explain_diff.h"
#include "workloads/structure.h"

static char letter(int side)
{
    return side ? 'B' : 'A';
}

static void write_run(const struct tq_diff *diff, int side, FILE *out)
{
    const struct tq_rerun *run = diff->runs[side];
    struct tq_paragraph line = tq_paragraph_start(out, side ? "Run B" : "Run A");
    tq_paragraph_add(&line, "%s, from", tq_show_name(basename(diff->names[side])).text);
    for (size_t i = 0; i < run->command.count; i++)
        tq_paragraph_add(&line, "%s", run->command.items[i]);
    tq_paragraph_end(&line);
}

static void write_workloads(const struct tq_diff *diff, FILE *out)
{
    struct tq_paragraph line = tq_paragraph_start(out, "Warning");
    tq_paragraph_add(&line,
                     "The workloads differ, so not all that follows is the scheduler's doing:");
    for (int side = 0; side < TQ_SIDES; side++)
        if (diff->only_in[side] > 0)
            tq_paragraph_item(&line, "%s job%s only in %c", tq_show_count(diff->only_in[side]).text,
                              tq_plural(diff->only_in[side]), letter(side));
    if (diff->changed > 0)
        tq_paragraph_item(&line, "%s job%s with another submit time, run time, limit or request",
                          tq_show_count(diff->changed).text, tq_plural(diff->changed));
    tq_paragraph_end(&line);
}

static void add_subject(struct tq_paragraph *line, const struct tq_diff *diff,
                        const struct tq_deed *deed)
{
    const struct tq_trace *trace = diff->runs[deed->side]->trace;
    size_t row = deed->rows[deed->side];
    const struct tq_job_structure *structure = tq_trace_structure(trace, &trace->jobs.items[row]);
    char buffer[TQ_NUMBER_TEXT_SIZE];
    tq_paragraph_add(line, "job %s", tq_show_job(trace, row).text);
    if (structure && deed->outcome != TQ_OUTCOME_REJECTED) {
        int64_t index = tq_task_index(&structure->spec.tasks[deed->task], deed->instance);
        if (structure->spec.task_count > 1)
            tq_paragraph_add(
                line, "task %s",
                tq_show_name(tq_task_title(&structure->spec, deed->task, buffer)).text);
        if (index != TQ_NO_INDEX)
            tq_paragraph_add(line, "index %lld", (long long)index);
    }
    if (deed->attempt > 1)
        tq_paragraph_add(line, "attempt %d", deed->attempt);
}

static void add_placement(struct tq_paragraph *line, const struct tq_diff *diff,
                          const struct tq_deed *deed)
{
    char names[TQ_SIDES][TQ_NODE_NAME_SIZE];
    for (int side = 0; side < TQ_SIDES; side++)
        tq_config_node_name(diff->runs[side]->config, deed->first_nodes[side], names[side]);
    tq_paragraph_add(line, "- Both start");
    add_subject(line, diff, deed);
    if (strcmp(names[0], names[1]) == 0)
        tq_paragraph_add(line, "but spread it differently over the nodes.");
    else
        tq_paragraph_add(line, "but its first node is %s in A, and %s in B.",
                         tq_show_name(names[0]).text, tq_show_name(names[1]).text);
}

static void add_other_side(struct tq_paragraph *line, const struct tq_deed *deed, int64_t time_ms)
{
    static const char *const verbs[] = { [TQ_DEED_END] = "ends",
                                         [TQ_DEED_REFUSE] = "is turned away",
                                         [TQ_DEED_SUSPEND] = "is suspended",
                                         [TQ_DEED_RESUME] = "resumes",
                                         [TQ_DEED_START] = "starts" };
    char other = letter(!deed->side);
    if (deed->rows[!deed->side] == TQ_NO_ROW) {
        tq_paragraph_add(line, "%c does not have that job.", other);
        return;
    }
    tq_paragraph_add(line, "In %c", other);
    if (*deed->held_elsewhere.text)
        tq_paragraph_add(line, "it is held by %s%s", deed->held_elsewhere.text,
                         deed->other_ms == TQ_NO_TIME ? "." : ", and");
    else if (deed->other_ms == TQ_NO_TIME)
        tq_paragraph_add(line, "that never happens.");
    if (deed->other_ms == time_ms)
        tq_paragraph_add(line, "it ends otherwise.");
    else if (deed->other_ms != TQ_NO_TIME)
        tq_paragraph_add(line, "it %s %s later.", verbs[deed->kind],
                         tq_show_duration((double)(deed->other_ms - time_ms)).text);
}

static void write_deed(const struct tq_diff *diff, const struct tq_deed *deed, int64_t time_ms,
                       FILE *out)
{
    struct tq_paragraph line = tq_paragraph_start(out, "");
    if (deed->kind == TQ_DEED_PLACE) {
        add_placement(&line, diff, deed);
    } else {
        tq_paragraph_add(&line, "- In %c,", letter(deed->side));
        add_subject(&line, diff, deed);
        tq_paragraph_add(&line, *deed->reason ? "%s %s (%s)." : "%s %s.",
                         deed->kind == TQ_DEED_END ? "ends as" : "is", tq_deed_name(deed),
                         deed->reason);
        add_other_side(&line, deed, time_ms);
    }
    tq_paragraph_end(&line);
}

static void write_parting(const struct tq_diff *diff, const struct tq_parting *parting,
                          const char *label, const char *lead, FILE *out)
{
    tq_write_paragraph(out, label, "%s at %s:", lead,
                       tq_show_moment(diff->runs[0], parting->time_ms).text);
    for (size_t i = 0; i < parting->count && i < TQ_DEEDS_SHOWN; i++)
        write_deed(diff, &parting->deeds[i], parting->time_ms, out);
    if (parting->count > TQ_DEEDS_SHOWN)
        tq_write_paragraph(out, "", "- and %s more at that time",
                           tq_show_count(parting->count - TQ_DEEDS_SHOWN).text);
}

static void write_partings(const struct tq_diff *diff, FILE *out)
{
    if (diff->first.count == 0) {
        tq_write_paragraph(out, "Same",
                           "The schedules are identical: every attempt has the same "
                           "start, end and nodes.");
        return;
    }
    write_parting(diff, &diff->first, "First", "The first decision that differs is", out);
    if (diff->first_in_time.count == 0)
        tq_write_paragraph(out, "Times", "Only the nodes differ: every start and end is the same.");
    else if (diff->first_in_time.time_ms > diff->first.time_ms)
        write_parting(diff, &diff->first_in_time, "Then", "More than the nodes first differs", out);
}

static void write_ran_only(const struct tq_diff *diff, int side, FILE *out)
{
    const struct tq_job_list *list = &diff->ran_only_in[side];
    if (list->count == 0)
        return;
    struct tq_paragraph line = tq_paragraph_start(out, side ? "Only in B" : "Only in A");
    tq_paragraph_add(&line,
                     "%s job%s ran that never started in %c:", tq_show_count(list->count).text,
                     tq_plural(list->count), letter(!side));
    for (size_t i = 0; i < list->count && i < TQ_MOVERS_SHOWN; i++)
        tq_paragraph_item(&line, "%s",
                          tq_show_job(diff->runs[0]->trace, list->first[i].rows[0]).text);
    if (list->count > TQ_MOVERS_SHOWN)
        tq_paragraph_add(&line, "and more");
    tq_paragraph_end(&line);
}

static void write_movers(const struct tq_diff *diff, const struct tq_job_list *list,
                         const char *heading, FILE *out)
{
    if (list->count == 0)
        return;
    const struct tq_trace *trace = diff->runs[0]->trace;
    fputc('\n', out);
    tq_write_row(out, heading,
                 (const char *const[]){ "cores", "in A (s)", "in B (s)", "change (s)", NULL });
    for (size_t i = 0; i < list->count && i < TQ_MOVERS_SHOWN; i++) {
        const struct tq_job_pair *pair = &list->first[i];
        const struct tq_trace_job *job = &trace->jobs.items[pair->rows[0]];
        const struct tq_job_structure *structure = tq_trace_structure(trace, job);
        struct tq_request request =
            structure ? tq_task_request(&structure->spec.tasks[tq_main_task(structure)])
                      : trace->requests.items[job->request];
        int64_t change_ms = pair->waited_ms[1] - pair->waited_ms[0];
        char label[160], change[80];
        snprintf(label, sizeof label, job->user ? "  %s, user %s" : "  %s",
                 tq_show_job(trace, pair->rows[0]).text,
                 tq_show_name(tq_trace_text(trace, job->user)).text);
        snprintf(change, sizeof change, "%c%s", change_ms < 0 ? '-' : '+',
                 tq_show_seconds(fabs((double)change_ms)).text);
        tq_write_row(
            out, label,
            (const char *const[]){
                tq_show_number((double)tq_request_amount(&request, TQ_MILLICORES) / TQ_MILLI).text,
                tq_show_seconds((double)pair->waited_ms[0]).text,
                tq_show_seconds((double)pair->waited_ms[1]).text, change, NULL });
    }
}

static void write_waits(const struct tq_diff *diff, FILE *out)
{
    if (diff->gainers.count + diff->losers.count == 0) {
        if (diff->first_in_time.count > 0 && diff->compared > 0)
            tq_write_paragraph(out, "Waits", "No job that ran in both waits more or less.");
        return;
    }
    tq_write_paragraph(
        out, "Waits",
        "Of %s job%s that ran in both, %s waited less in B, and %s more. The mean "
        "wait is %s in A, and %s in B.",
        tq_show_count(diff->compared).text, tq_plural(diff->compared),
        tq_show_count(diff->gainers.count).text, tq_show_count(diff->losers.count).text,
        tq_show_duration(diff->mean_wait_ms[0]).text, tq_show_duration(diff->mean_wait_ms[1]).text);
}

void tq_diff_write_text(const struct tq_diff *diff, FILE *out)
{
    for (int side = 0; side < TQ_SIDES; side++)
        write_run(diff, side, out);
    if (!tq_diff_has_one_workload(diff))
        write_workloads(diff, out);
    fputc('\n', out);
    write_partings(diff, out);
    write_waits(diff, out);
    for (int side = 0; side < TQ_SIDES; side++)
        write_ran_only(diff, side, out);
    write_movers(diff, &diff->gainers, "Gained most in B", out);
    write_movers(diff, &diff->losers, "Lost most in B", out);
}
