/* Scores a replay in which a job may have many instances and attempts, on nodes that change. */
#include <stdlib.h>
#include <string.h>

#include "analysis/instance.h"
#include "analysis/score_state.h"
#include "workloads/structure.h"

struct rank {
    int32_t tier, of_queue, of_qos, own;
};

struct tq_course_score {
    struct tq_course **by_row; /* NULL but between a job's first report and its end */
    size_t row_count;
    int64_t *put_off_ms; /* by row; only with feedback */
    struct tq_effort effort;
    /* Only where there are rules of preemption: */
    struct tq_directory directory;
    bool has_rank;
    struct rank last_rank;
};

static bool is_scored(const struct tq_score *score, size_t row)
{
    return tq_summary_scores(&score->summary, row);
}

/* NULL without memory. */
static struct tq_course *course_of(struct tq_score *score, size_t row)
{
    struct tq_course **course = &score->courses->by_row[row];
    if (!*course)
        *course = tq_course_create();
    return *course;
}

/* Accounts for what the attempt has held since it last started, stopped or resumed. */
static bool end_stint(struct tq_score *score, const struct tq_attempt *attempt,
                      const struct tq_past *past, int64_t time_ms)
{
    int64_t from_ms = past ? tq_max(past->changed_ms, attempt->start_ms) : attempt->start_ms;
    bool is_suspended = past && past->is_suspended;
    struct tq_resources held = attempt->held;
    if (is_suspended)
        held.of[TQ_MILLICORES] = 0;
    int64_t counted_ms = tq_score_use(score, &held, from_ms, time_ms);
    tq_fleet_hold(score->fleet, attempt, is_suspended ? 0 : counted_ms);
    tq_fleet_reach(score->fleet, time_ms);
    return !score->division ||
           tq_division_see_stint(score->division, attempt, from_ms, time_ms, &held);
}

static int suspension_changed(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                              bool is_suspended, struct tq_error *err)
{
    struct tq_score *score = self;
    struct tq_course *course = course_of(score, attempt->row);
    struct tq_past *past = course ? tq_course_past(course, attempt) : NULL;
    if (!past || !end_stint(score, attempt, past, time_ms))
        return tq_out_of_memory(err);
    past->changed_ms = time_ms;
    past->is_suspended = is_suspended;
    if (is_suspended && is_scored(score, attempt->row))
        tq_effort_see_suspension(&score->courses->effort, course, past, attempt->row);
    return 0;
}

static void compare_rank(struct tq_score *score, const struct tq_attempt *attempt)
{
    struct tq_course_score *courses = score->courses;
    struct tq_summary *summary = &score->summary;
    if (!courses->directory.rules || summary->ranks_differ)
        return;
    struct tq_credentials names = tq_attempt_credentials(summary->trace, attempt);
    struct tq_identity who = tq_directory_identify(&courses->directory, &names);
    struct rank rank = { tq_identity_tier(&who), tq_identity_priority(&who, TQ_QUEUE),
                         tq_identity_priority(&who, TQ_QOS),
                         summary->trace->jobs.items[attempt->row].priority };
    summary->ranks_differ =
        courses->has_rank && memcmp(&rank, &courses->last_rank, sizeof rank) != 0;
    courses->last_rank = rank;
    courses->has_rank = true;
}

/* A job is grouped by its main task, in that task's queue once it is known. */
static int choose_group(struct tq_score *score, struct tq_course *course,
                        const struct tq_attempt *attempt, struct tq_error *err)
{
    const struct tq_trace *trace = score->summary.trace;
    const struct tq_job_structure *structure =
        tq_trace_structure(trace, &trace->jobs.items[attempt->row]);
    bool is_first = !course->has_attempt;
    course->has_attempt = true;
    if (!structure)
        return is_first ? tq_ruled_add_job(&score->ruled, attempt, err) : 0;
    if (is_first)
        course->main_task = tq_main_task(structure);
    else if (course->has_main_attempt || attempt->task != course->main_task)
        return 0;
    course->has_main_attempt = attempt->task == course->main_task;
    struct tq_request request = tq_task_request(&structure->spec.tasks[course->main_task]);
    return tq_ruled_add_job_as(&score->ruled, attempt, &request, err);
}

/* What a limit cuts off counts only after the last retry. */
static void count_recorded_work(struct tq_score *score, struct tq_course *course,
                                const struct tq_attempt *attempt, double millicores)
{
    const struct tq_job_structure *structure = tq_attempt_structure(score->summary.trace, attempt);
    struct tq_trace_job job = score->summary.trace->jobs.items[attempt->row];
    if (structure)
        job.runtime_ms = structure->work[attempt->task].runtime_ms;
    double recorded_area = millicores * (double)job.runtime_ms;
    if (attempt->number <= 1)
        score->recorded_area += recorded_area;
    if (attempt->outcome != TQ_OUTCOME_TIMEOUT || job.runtime_ms == 0 ||
        (structure && attempt->number <= structure->spec.tasks[attempt->task].retries))
        return;
    const struct tq_past *past = tq_course_find_past(course, attempt);
    double done_ms = (double)(tq_attempt_worked_ms(attempt) + (past ? past->saved_ms : 0));
    double needed_ms = (double)tq_score_needed_ms(score, &job, attempt);
    course->area_cut += recorded_area * fmax(0, (needed_ms - done_ms) / needed_ms);
}

/* False without memory. */
static bool add_to_course(struct tq_score *score, struct tq_course *course,
                          const struct tq_attempt *attempt)
{
    double millicores = (double)tq_attempt_millicores(attempt);
    int64_t worked_ms = tq_attempt_worked_ms(attempt);
    course->area += millicores * (double)(worked_ms + attempt->launch_ms);
    course->area_lost += millicores * (double)attempt->lost_ms;
    course->longest_ms = tq_max(course->longest_ms, worked_ms);
    count_recorded_work(score, course, attempt, millicores);
    if (score->scored.gpu_work)
        tq_score_gpu_work(score, attempt, worked_ms, attempt->lost_ms);
    if (tq_attempt_was_interrupted(attempt))
        worked_ms -= attempt->lost_ms;
    else if (!tq_attempt_was_stopped(attempt))
        tq_score_prediction(&score->summary, attempt);
    return tq_course_add_work(course,
                              (struct tq_stretch){ attempt->end_ms - worked_ms, attempt->end_ms });
}

/* False without memory. */
static bool score_attempt(struct tq_score *score, struct tq_course *course,
                          const struct tq_attempt *attempt)
{
    struct tq_summary *summary = &score->summary;
    bool has_started = attempt->start_ms != TQ_NO_TIME;
    const struct tq_job_structure *structure = tq_attempt_structure(summary->trace, attempt);
    course->lacks_limit |=
        (!structure || structure->spec.tasks[attempt->task].role == TQ_TASK_ORDINARY) &&
        tq_attempt_lacks_limit(&summary->trace->jobs.items[attempt->row], attempt);
    if (has_started ? !add_to_course(score, course, attempt)
                    : !tq_refusals_add(&summary->refusals, attempt->reason, attempt->message))
        return false;
    if (attempt->outcome != TQ_OUTCOME_REJECTED)
        return tq_effort_see_attempt(&score->courses->effort, course, attempt);
    summary->rejections[attempt->reason]++;
    return true;
}

/* False without memory. */
static bool see_run(struct tq_score *score, struct tq_course *course,
                    const struct tq_attempt *attempt)
{
    course->eligible_ms = tq_min(course->eligible_ms, attempt->eligible_ms);
    course->credentials = attempt->credentials;
    compare_rank(score, attempt);
    return end_stint(score, attempt, tq_course_find_past(course, attempt), attempt->end_ms);
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_score *score = self;
    struct tq_course *course = course_of(score, attempt->row);
    tq_score_terms_given(&score->summary, attempt);
    tq_score_history(&score->summary, attempt);
    if (!course || (attempt->start_ms != TQ_NO_TIME && !see_run(score, course, attempt)) ||
        (is_scored(score, attempt->row) && !score_attempt(score, course, attempt)))
        return tq_out_of_memory(err);
    return score->ruled.trace ? choose_group(score, course, attempt, err) : 0;
}

static bool holds_itself(const struct tq_trace *trace, const struct tq_trace_job *job)
{
    const struct tq_job_structure *structure = tq_trace_structure(trace, job);
    return trace->details.items[job->details].after ||
           (structure &&
            (structure->spec.is_held || structure->spec.hold_until_ms > job->submit_ms));
}

static void score_started_job(struct tq_score *score, const struct tq_course *course,
                              const struct tq_job_end *end, struct tq_job_terms *terms)
{
    const struct tq_trace *trace = score->summary.trace;
    const struct tq_trace_job *job = &trace->jobs.items[end->row];
    int64_t submit_ms = job->submit_ms + end->put_off_ms;
    int64_t from_ms =
        score->options.counts_site_holds && !holds_itself(trace, job)
            ? tq_min(course->eligible_ms, tq_job_entry_ms(trace, job) + end->put_off_ms)
            : course->eligible_ms;
    score->scored.extras[end->row] =
        (struct tq_job_extras){ from_ms - submit_ms, course->area_lost };
    terms->recorded = tq_recorded_wait_ms(&score->scored, end->row) != TQ_NO_TIME;
    terms->area = course->area;
    tq_score_times(score, terms, end->first_start_ms - from_ms,
                   tq_max(course->run_ms, course->longest_ms), end->end_ms - from_ms);
    if (end->outcome != TQ_OUTCOME_COMPLETED)
        score->area_cut += course->area_cut;
}

static void score_job(struct tq_score *score, const struct tq_course *course,
                      const struct tq_job_end *end)
{
    struct tq_summary *summary = &score->summary;
    struct tq_job_terms terms = { .row = (uint32_t)end->row, .outcome = (uint8_t)end->outcome };
    if (end->first_start_ms != TQ_NO_TIME)
        score_started_job(score, course, end, &terms);
    else
        score->scored.wait_ms[end->row] = TQ_NEVER_STARTED;
    if (score->courses->put_off_ms)
        score->courses->put_off_ms[end->row] = end->put_off_ms;
    summary->missing_limits += course->lacks_limit;
    if (end->is_stranded && summary->stranded_jobs++ == 0)
        summary->first_stranded_row = end->row;
    tq_effort_see_job(&score->courses->effort, course);
    tq_score_add_job(score, &terms);
}

/* Its owner had work from when it was eligible, whatever ran. A job that is cancelled later than
 * anything runs does not lengthen the replay. False without memory. */
static bool claim_share(struct tq_score *score, const struct tq_course *course,
                        const struct tq_job_end *end)
{
    const struct tq_trace *trace = score->summary.trace;
    if (tq_job_extent(trace, &trace->jobs.items[end->row]) == TQ_RECORD_WITHDRAWN)
        return true;
    struct tq_attempt owner = { .row = end->row, .credentials = course->credentials };
    return tq_division_see_stint(
        score->division, &owner, course->eligible_ms,
        tq_min(end->end_ms, tq_max(score->last_end_ms, course->eligible_ms)),
        &(struct tq_resources){ { 0 } });
}

static int job_ended(void *self, const struct tq_job_end *end, struct tq_error *err)
{
    struct tq_score *score = self;
    struct tq_course *course = course_of(score, end->row);
    if (!course)
        return tq_out_of_memory(err);
    if (end->first_start_ms != TQ_NO_TIME) {
        course->eligible_ms = tq_min(course->eligible_ms, end->first_start_ms);
        if (score->division && !claim_share(score, course, end))
            return tq_out_of_memory(err);
    }
    if (is_scored(score, end->row))
        score_job(score, course, end);
    tq_course_destroy(course);
    score->courses->by_row[end->row] = NULL;
    return 0;
}

static int node_changed(void *self, const struct tq_node_change *change, struct tq_error *err)
{
    struct tq_score *score = self;
    return tq_fleet_change(score->fleet, change) ? 0 : tq_out_of_memory(err);
}

struct tq_observer tq_course_score_observer(struct tq_score *score)
{
    return (struct tq_observer){ .self = score,
                                 .attempt_ended = attempt_ended,
                                 .job_ended = job_ended,
                                 .node_changed = node_changed,
                                 .suspension_changed = suspension_changed };
}

static int count_unknown_dependencies(struct tq_summary *summary, struct tq_error *err)
{
    if (!tq_trace_has_structure(summary->trace))
        return 0;
    struct tq_links *links = tq_links_create(summary->trace, err);
    if (!links)
        return -1;
    summary->unknown_dependencies = tq_links_unknown_count(links);
    tq_links_destroy(links);
    return 0;
}

int tq_course_score_start(struct tq_score *score, struct tq_error *err)
{
    const struct tq_config *config = score->summary.config;
    size_t row_count = score->summary.trace->jobs.count;
    struct tq_course_score *courses = score->courses = calloc(1, sizeof *courses);
    score->scored.extras = calloc(row_count + 1, sizeof *score->scored.extras);
    if (!courses || !score->scored.extras)
        return tq_out_of_memory(err);
    courses->effort.rules = &config->rules;
    courses->by_row = calloc(row_count + 1, sizeof(struct tq_course *));
    if (!courses->by_row || (config->rules.preemption_count > 0 &&
                             !tq_directory_init(&courses->directory, &config->rules)))
        return tq_out_of_memory(err);
    courses->row_count = row_count;
    if (config->has_feedback && !(courses->put_off_ms = calloc(row_count + 1, sizeof(int64_t))))
        return tq_out_of_memory(err);
    return count_unknown_dependencies(&score->summary, err);
}

static void finish_feedback(struct tq_score *score, const int64_t *put_off_ms)
{
    const struct tq_scored *scored = &score->scored;
    size_t count = 0;
    for (size_t row = scored->first_row; row < scored->trace->jobs.count; row++)
        if (put_off_ms[row] > 0)
            scored->scratch[count++] = put_off_ms[row];
    score->summary.put_off = tq_distribution_of(scored->scratch, count);
    score->summary.put_off_ms = put_off_ms;
}

void tq_course_score_finish(struct tq_score *score)
{
    if (score->courses->put_off_ms)
        finish_feedback(score, score->courses->put_off_ms);
    tq_effort_finish(&score->courses->effort);
    tq_refusals_rank(&score->summary.refusals);
    score->summary.effort = &score->courses->effort;
}

void tq_course_score_destroy(struct tq_course_score *courses)
{
    if (!courses)
        return;
    for (size_t row = 0; row < courses->row_count; row++)
        tq_course_destroy(courses->by_row[row]);
    free(courses->by_row);
    free(courses->put_off_ms);
    free(courses->effort.waits_ms.items);
    tq_directory_free(&courses->directory);
    free(courses);
}
