#include "live/survey/previewer.h"

#include <malloc.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/channel.h"
#include "live/preview.h"
#include "live/survey/child.h"
#include "live/survey/clocks.h"
#include "live/survey/scene.h"

#define MOST_AT_ONCE 3
/* A state that was this cheap to read is always read again. A dearer one lasts by its cost. */
#define CHEAP_CPU_MS 100
#define LIFE_A_CPU_TIME 10
#define IDLE_MS (30 * TQ_SECOND_MS)

struct previewer {
    const char *folder;
    struct tq_scene scene;
    int64_t stale_ms; /* on the steady clock */
    int child_count;
};

static uint64_t newest_job_in(const struct tq_state *state)
{
    uint64_t plain = state->job_count ? state->jobs[state->job_count - 1].id : 0;
    uint64_t flow = state->flow_count ? state->flows[state->flow_count - 1].id : 0;
    return plain > flow ? plain : flow;
}

/* Whether it modifies or waits for a job that came after the state. */
static bool names_later_job(const json_t *request, const struct tq_state *state)
{
    struct tq_arena arena = { 0 };
    struct tq_event event = { 0 };
    struct tq_error err;
    uint64_t newest = newest_job_in(state);
    bool is_read = tq_event_from_json(json_object_get(request, "event"), &arena, &event, &err) == 0;
    bool is_later = is_read && event.kind == TQ_EVENT_MODIFY && event.job > newest;
    const struct tq_job_spec *spec = is_read ? event.submission.spec : NULL;
    for (size_t i = 0; spec && i < spec->after_count; i++)
        is_later |= spec->after[i].prospect == TQ_PROSPECT_OPEN && spec->after[i].on > newest;
    tq_arena_free(&arena);
    return is_later;
}

static int renew_scene(struct previewer *previewer, const json_t *request, struct tq_error *err)
{
    struct tq_scene *scene = &previewer->scene;
    if (scene->deployment && tq_steady_ms() < previewer->stale_ms &&
        !names_later_job(request, &scene->assembly.state))
        return 0;
    int64_t began_ms = tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    tq_scene_free(scene);
    if (tq_scene_copy(scene, previewer->folder, true, err) != 0 || tq_scene_read(scene, err) != 0) {
        tq_scene_free(scene);
        return -1;
    }
    int64_t cpu_ms = tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - began_ms;
    previewer->stale_ms = cpu_ms < CHEAP_CPU_MS ? 0 : tq_steady_ms() + LIFE_A_CPU_TIME * cpu_ms;
    return 0;
}

static void reap(struct previewer *previewer, int most_left)
{
    while (waitpid(-1, NULL, previewer->child_count > most_left ? 0 : WNOHANG) > 0)
        previewer->child_count--;
}

static _Noreturn void work_out(const struct tq_scene *scene, int call_fd, json_t *request)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply = json_object();
    tq_survey_step_back();
    int status = tq_preview(scene->deployment, &scene->assembly.state, request, reply, &refusal);
    tq_survey_answer(call_fd, status, reply, &refusal);
    _exit(0);
}

static void take_call(struct previewer *previewer, int call_fd, json_t *request)
{
    struct tq_refusal refusal = { .kind = TQ_REFUSED_UNAVAILABLE };
    reap(previewer, MOST_AT_ONCE - 1);
    if (renew_scene(previewer, request, &refusal.error) == 0) {
        pid_t pid = tq_survey_fork(call_fd, -1);
        if (pid == 0)
            work_out(&previewer->scene, call_fd, request);
        if (pid > 0) {
            previewer->child_count++;
            close(call_fd);
            return;
        }
        (void)tq_failure(&refusal.error, "the server cannot start another process");
    }
    tq_survey_answer(call_fd, -1, NULL, &refusal);
}

void tq_previewer_run(const char *state_folder, int answering_fd)
{
    struct previewer previewer = { .folder = state_folder };
    for (;;) {
        struct pollfd channel = { answering_fd, POLLIN, 0 };
        if (poll(&channel, 1, previewer.scene.deployment ? (int)IDLE_MS : -1) <= 0) {
            reap(&previewer, 0);
            tq_scene_free(&previewer.scene);
            malloc_trim(0);
            continue;
        }
        int call_fd = tq_channel_accept(answering_fd);
        if (call_fd < 0)
            break;
        json_t *request = tq_channel_read(call_fd);
        if (request)
            take_call(&previewer, call_fd, request);
        else
            close(call_fd);
        json_decref(request);
    }
    tq_scene_free(&previewer.scene);
}
