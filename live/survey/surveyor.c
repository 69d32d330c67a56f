/* One thread answers from memory. Whatever takes longer is left to a child. */
#include "live/survey/surveyor.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/channel.h"
#include "live/survey/child.h"
#include "live/survey/clocks.h"
#include "live/survey/knowledge.h"
#include "live/survey/previewer.h"

#define NICENESS 5
/* How long a call waits for a survey that is imminent. */
#define PATIENCE_MS 500
#define MOST_WAITING_CALLS 64
/* Each that waits also keeps a process of the web's, which other requests need. */
#define MOST_PREVIEWS 16
#define PREVIEW_PATIENCE_MS TQ_MINUTE_MS
/* With no call for so long, each is forgotten. Scrapes keep the roster. */
#define SURVEYS_KEPT_MS TQ_MINUTE_MS
#define ROSTER_KEPT_MS (5 * TQ_MINUTE_MS)

struct call {
    int fd;
    json_t *request;
    const struct tq_question *question;
    int64_t due_ms;
};

/* Times are on the steady clock. */
struct surveyor {
    struct tq_knowledge knowledge;
    int answering_fd, endings_fd, preview_fd;
    pid_t previewer; /* 0 once it has ended */
    int answering_children;
    struct call waiting[MOST_WAITING_CALLS]; /* the earliest first */
    size_t waiting_count;
    int64_t surveys_end_ms, roster_ends_ms; /* TQ_NEVER_MS once forgotten */
};

/* What a child makes of a call. Returns 0, or -1 with `refusal` filled. */
typedef int child_answer(const struct surveyor *surveyor, json_t *request, json_t *reply,
                         struct tq_refusal *refusal);

static int take_census(const struct surveyor *surveyor, json_t *request, json_t *reply,
                       struct tq_refusal *refusal)
{
    (void)request;
    const struct tq_knowledge *knowledge = &surveyor->knowledge;
    refusal->kind = TQ_REFUSED_UNAVAILABLE;
    return tq_take_census(&knowledge->roster, &knowledge->tallies, knowledge->folder, reply,
                          &refusal->error);
}

static int ask_previewer(const struct surveyor *surveyor, json_t *request, json_t *reply,
                         struct tq_refusal *refusal)
{
    json_t *answer =
        tq_channel_call(surveyor->preview_fd, json_incref(request), PREVIEW_PATIENCE_MS, refusal);
    return answer ? json_object_update_new(reply, answer) : -1;
}

/* It is started at the first preview, and again if it has died, as for a lack of memory. */
static int start_previewer(struct surveyor *surveyor, struct tq_error *err)
{
    struct tq_channel channel;
    if (tq_channel_open(&channel, err) != 0)
        return -1;
    pid_t pid = tq_survey_fork(channel.answering_fd, -1);
    if (pid == 0) {
        tq_job_roster_free(&surveyor->knowledge.roster);
        for (int i = 0; i < TQ_SURVEY_COUNT; i++)
            tq_survey_drop_findings(&surveyor->knowledge.surveys[i]);
        tq_previewer_run(surveyor->knowledge.folder, channel.answering_fd);
        _exit(0);
    }
    close(channel.answering_fd);
    if (surveyor->preview_fd >= 0)
        close(surveyor->preview_fd);
    surveyor->preview_fd = channel.calling_fd;
    surveyor->previewer = pid > 0 ? pid : 0;
    return 0;
}

/* Returns 0 if the call is seen to, or else -1 with `refusal` filled. So do those that
 * see to one. */
static int leave_to_child(struct surveyor *surveyor, const struct call *call, child_answer *answer,
                          struct tq_refusal *refusal)
{
    pid_t pid = tq_survey_fork(call->fd, surveyor->preview_fd);
    if (pid < 0)
        return tq_failure(&refusal->error, "the server cannot start another process");
    if (pid == 0) {
        json_t *reply = json_object();
        tq_survey_answer(call->fd, answer(surveyor, call->request, reply, refusal), reply, refusal);
        _exit(0);
    }
    surveyor->answering_children++;
    close(call->fd);
    json_decref(call->request);
    return 0;
}

static int see_to_preview(struct surveyor *surveyor, const struct call *call,
                          struct tq_refusal *refusal)
{
    if (surveyor->answering_children >= MOST_PREVIEWS)
        return tq_refuse(refusal, TQ_REFUSED_TOO_MANY,
                         "too many previews are under way; try again");
    if (!surveyor->previewer && start_previewer(surveyor, &refusal->error) != 0)
        return -1;
    return leave_to_child(surveyor, call, ask_previewer, refusal);
}

static void answer_now(const struct surveyor *surveyor, const struct call *call)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply = json_object();
    int status =
        tq_knowledge_answer(&surveyor->knowledge, call->question, call->request, reply, &refusal);
    tq_survey_answer(call->fd, status, reply, &refusal);
    json_decref(call->request);
}

static int see_to(struct surveyor *surveyor, struct call call, struct tq_refusal *refusal)
{
    const char *op = tq_json_get_text(call.request, "op", "");
    if (strcmp(op, "preview") == 0)
        return see_to_preview(surveyor, &call, refusal);
    bool is_census = strcmp(op, "metrics") == 0;
    if (!is_census && !(call.question = tq_question_named(op)))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the surveyor has no such operation");
    if (tq_knowledge_follow(&surveyor->knowledge, is_census, &refusal->error) != 0) {
        refusal->kind = TQ_REFUSED_UNAVAILABLE;
        return -1;
    }
    int64_t now_ms = tq_steady_ms();
    surveyor->roster_ends_ms = now_ms + ROSTER_KEPT_MS;
    if (is_census)
        return leave_to_child(surveyor, &call, take_census, refusal);
    surveyor->surveys_end_ms = now_ms + SURVEYS_KEPT_MS;
    tq_knowledge_renew(&surveyor->knowledge, call.question);
    call.due_ms = now_ms + PATIENCE_MS;
    if (surveyor->waiting_count < MOST_WAITING_CALLS)
        surveyor->waiting[surveyor->waiting_count++] = call;
    else
        answer_now(surveyor, &call);
    return 0;
}

/* False once the channel has closed. */
static bool take_call(struct surveyor *surveyor)
{
    struct call call = { .fd = tq_channel_accept(surveyor->answering_fd) };
    struct tq_refusal refusal = { 0 };
    if (call.fd < 0)
        return false;
    if (!(call.request = tq_channel_read(call.fd))) {
        close(call.fd);
    } else if (see_to(surveyor, call, &refusal) != 0) {
        tq_survey_answer(call.fd, -1, NULL, &refusal);
        json_decref(call.request);
    }
    return true;
}

static void answer_waiting_calls(struct surveyor *surveyor, int64_t now_ms)
{
    size_t kept = 0;
    for (size_t i = 0; i < surveyor->waiting_count; i++) {
        const struct call *call = &surveyor->waiting[i];
        if (now_ms < call->due_ms && tq_knowledge_is_imminent(&surveyor->knowledge, call->question))
            surveyor->waiting[kept++] = *call;
        else
            answer_now(surveyor, call);
    }
    surveyor->waiting_count = kept;
}

static void reap(struct surveyor *surveyor)
{
    struct tq_knowledge *knowledge = &surveyor->knowledge;
    struct signalfd_siginfo ending;
    struct rusage usage;
    int status;
    while (read(surveyor->endings_fd, &ending, sizeof ending) > 0)
        continue;
    for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        int at = 0;
        while (at < TQ_SURVEY_COUNT && knowledge->surveys[at].pid != pid)
            at++;
        if (at < TQ_SURVEY_COUNT)
            tq_survey_conclude(&knowledge->surveys[at], &knowledge->roster, status, &usage);
        else if (pid == surveyor->previewer)
            surveyor->previewer = 0;
        else
            surveyor->answering_children--;
    }
}

static void forget_when_idle(struct surveyor *surveyor, int64_t now_ms)
{
    if (now_ms >= surveyor->surveys_end_ms) {
        tq_knowledge_forget_surveys(&surveyor->knowledge);
        surveyor->surveys_end_ms = TQ_NEVER_MS;
    }
    if (now_ms >= surveyor->roster_ends_ms) {
        tq_knowledge_forget(&surveyor->knowledge);
        malloc_trim(0);
        surveyor->roster_ends_ms = TQ_NEVER_MS;
    }
}

static int timeout_ms(const struct surveyor *surveyor)
{
    int64_t due_ms = tq_min(surveyor->surveys_end_ms, surveyor->roster_ends_ms);
    if (surveyor->waiting_count > 0)
        due_ms = tq_min(due_ms, surveyor->waiting[0].due_ms);
    return due_ms == TQ_NEVER_MS ? -1 : (int)tq_max(due_ms - tq_steady_ms(), 0);
}

static void serve(struct surveyor *surveyor)
{
    for (;;) {
        struct pollfd fds[] = { { surveyor->endings_fd, POLLIN, 0 },
                                { surveyor->answering_fd, POLLIN, 0 } };
        poll(fds, TQ_COUNT_OF(fds), timeout_ms(surveyor));
        if (fds[0].revents)
            reap(surveyor);
        if (fds[1].revents && !take_call(surveyor))
            return;
        int64_t now_ms = tq_steady_ms();
        answer_waiting_calls(surveyor, now_ms);
        forget_when_idle(surveyor, now_ms);
    }
}

int tq_surveyor_run(const char *state_folder, int answering_fd, struct tq_error *err)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    struct surveyor surveyor = { .answering_fd = answering_fd,
                                 .endings_fd = signalfd(-1, &endings, SFD_NONBLOCK | SFD_CLOEXEC),
                                 .preview_fd = -1,
                                 .surveys_end_ms = TQ_NEVER_MS,
                                 .roster_ends_ms = TQ_NEVER_MS };
    if (surveyor.endings_fd < 0)
        return tq_failure(err, "cannot watch its processes: %s", strerror(errno));
    /* For searches in any case, in any script. */
    setlocale(LC_CTYPE, "C.UTF-8");
    tq_survey_be_nice(getpriority(PRIO_PROCESS, 0) + NICENESS);
    tq_knowledge_init(&surveyor.knowledge, state_folder);
    serve(&surveyor);
    answer_waiting_calls(&surveyor, TQ_NEVER_MS);
    tq_knowledge_forget(&surveyor.knowledge);
    close(surveyor.endings_fd);
    return 0;
}
