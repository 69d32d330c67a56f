#include "live/survey/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/channel.h"
#include "live/system.h"

#define LOWEST_PRIORITY 19
#define MOST_CPU_S 120

static void close_all_but(int low_fd, int high_fd)
{
    const int kept[] = { low_fd, high_fd };
    int first = STDERR_FILENO + 1;
    for (size_t i = 0; i < 2; i++) {
        if (kept[i] > first)
            close_range((unsigned)first, (unsigned)kept[i] - 1, 0);
        first = (int)tq_max(first, kept[i] + 1);
    }
    closefrom(first);
}

pid_t tq_survey_fork(int kept_fd, int other_kept_fd)
{
    pid_t parent = getpid(), pid = fork();
    if (pid != 0)
        return pid;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    close_all_but((int)tq_min(kept_fd, other_kept_fd), (int)tq_max(kept_fd, other_kept_fd));
    return 0;
}

void tq_survey_be_nice(int niceness)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(text, tq_min(niceness, LOWEST_PRIORITY));
    setpriority(PRIO_PROCESS, 0, niceness);
    /* Linux may share the processor among sessions first, and would bill the server's for this. */
    if (setsid() >= 0)
        (void)tq_write_small_file("/proc/self/autogroup", text);
}

void tq_survey_step_back(void)
{
    tq_survey_be_nice(LOWEST_PRIORITY);
    setrlimit(RLIMIT_CPU, &(struct rlimit){ MOST_CPU_S, MOST_CPU_S });
}

void tq_survey_answer(int call_fd, int status, json_t *reply, const struct tq_refusal *refusal)
{
    if (status == 0) {
        json_object_set_new(reply, "ok", json_true());
    } else {
        json_decref(reply);
        reply = tq_refusal_to_reply(refusal);
    }
    tq_channel_answer(call_fd, reply);
    close(call_fd);
}
