#include "live/batch/posting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "core/outcome.h"
#include "live/batch/batch.h"
#include "live/batch/children.h"
#include "live/batch/post.h"

/* A post is due at once, and then when the attempt has run thrice as long as at the last. So 10,000
 * long jobs cost the controller 17 requests a second. */
#define LEAST_GAP_MS (2 * TQ_SECOND_MS)
#define MOST_GAP_MS (10 * TQ_MINUTE_MS)
#define MOST_REFUSALS 3
#define MOST_PAUSE_S 30

/* Once a job is past its launch, Slurm is to end it on a fault, since only then does it say why. */
static pid_t start_poster(const struct tq_node_sums *sums)
{
    char job[64], comment[sizeof "Comment=" + TQ_MOST_MARK_LENGTH + TQ_POST_SIZE];
    snprintf(job, sizeof job, "JobId=%s", tq_own_variable("SLURM_JOB_ID"));
    int length =
        sprintf(comment, "Comment=%.*s", TQ_MOST_MARK_LENGTH, tq_own_variable(TQ_BATCH_MARK));
    tq_post_write_by_node(comment + length, &sums->total, sums->sampled, sums->sampled_count);
    return tq_child_start(&(struct tq_child){
        .words = (const char *[]){ "scontrol", "update", job, comment, "Requeue=0", NULL } });
}

void tq_posting_offer(struct tq_posting *posting, const struct tq_node_sums *sums)
{
    const struct tq_launcher_report *report = &sums->total;
    if (posting->poster > 0 && waitpid(posting->poster, NULL, WNOHANG) == 0)
        return;
    posting->poster = 0;
    int64_t gap_ms = tq_min(tq_max(2 * posting->last_ran_ms, LEAST_GAP_MS), MOST_GAP_MS);
    if ((posting->has_posted && report->use.ran_ms < posting->last_ran_ms + gap_ms) ||
        report->outcome != TQ_OUTCOME_UNKNOWN)
        return;
    posting->has_posted = true;
    posting->last_ran_ms = report->use.ran_ms;
    posting->poster = start_poster(sums);
}

static bool has_succeeded(pid_t child)
{
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Whether the relay is told to end within that time. */
static bool is_dismissed_within(int64_t pause_s)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    return sigtimedwait(&term, NULL, &(struct timespec){ .tv_sec = pause_s }) == SIGTERM;
}

/* The job cannot end in Slurm while the controller is away, so waiting for it costs nothing. */
static void post_surely(const struct tq_node_sums *sums)
{
    for (int tries = 1, refusals = 0; !has_succeeded(start_poster(sums)); tries++) {
        int status = 0;
        pid_t asker = tq_child_start(&(struct tq_child){
            .words = (const char *[]){ "scontrol", "show", "partition", NULL } });
        bool is_away = asker > 0 && waitpid(asker, &status, 0) == asker && WIFEXITED(status) &&
                       WEXITSTATUS(status) == EXIT_FAILURE;
        refusals += !is_away;
        if (refusals == MOST_REFUSALS || is_dismissed_within(tq_min(tries, MOST_PAUSE_S)))
            return;
    }
}

void tq_posting_end(struct tq_posting *posting, const struct tq_node_sums *sums,
                    bool is_ended_by_slurm)
{
    has_succeeded(posting->poster); /* or it could overtake the last */
    if (is_ended_by_slurm) {
        struct tq_node_sums use = *sums;
        use.total.outcome = TQ_OUTCOME_UNKNOWN;
        has_succeeded(start_poster(&use));
    } else {
        post_surely(sums);
    }
}

void tq_exit_as_attempt(const struct tq_launcher_report *report, bool is_ended_by_slurm)
{
    const char *cancel[] = { "scancel", tq_own_variable("SLURM_JOB_ID"), NULL };
    if (report->outcome == TQ_OUTCOME_CANCELLED && !is_ended_by_slurm)
        tq_child_run(&(struct tq_child){ .words = cancel });
    if (report->signal) {
        sigset_t own;
        sigemptyset(&own);
        sigaddset(&own, report->signal);
        prctl(PR_SET_DUMPABLE, 0);
        raise(report->signal);
        sigprocmask(SIG_UNBLOCK, &own, NULL);
    }
    _exit(report->exit_code > 0 ? report->exit_code : report->outcome != TQ_OUTCOME_COMPLETED);
}
