#include "live/launcher/launcher.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/system.h"

#define DYING_MS 1000
#define MOST_PAUSE_S 30

bool tq_launcher_publish(struct tq_launcher *launcher)
{
    return tq_record_write_report(TQ_RECORD_FD, &launcher->report);
}

void tq_launcher_conclude(struct tq_launcher *launcher, enum tq_outcome outcome, const char *format,
                          ...)
{
    struct tq_launcher_report *report = &launcher->report;
    if (report->outcome != TQ_OUTCOME_UNKNOWN)
        return;
    report->outcome = (int32_t)outcome;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->message, sizeof report->message, format, arguments);
    va_end(arguments);
}

void tq_launcher_conclude_out_of_memory(struct tq_launcher *launcher)
{
    char size[TQ_NUMBER_TEXT_SIZE];
    tq_format_size(size, launcher->briefing.numbers.memory_mib);
    if (launcher->briefing.numbers.memory_mib)
        tq_launcher_conclude(launcher, TQ_OUTCOME_OUT_OF_MEMORY, "mem exceeded limit %s", size);
    else
        tq_launcher_conclude(launcher, TQ_OUTCOME_OUT_OF_MEMORY, "the machine ran out of memory");
}

void tq_launcher_notice(struct tq_launcher *launcher, const char *format, ...)
{
    char *notice = launcher->report.notice;
    if (*notice)
        return;
    const size_t size = sizeof launcher->report.notice;
    int length = snprintf(notice, size, "job %.80s: ", launcher->briefing.label);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice + length, size - (size_t)length, format, arguments);
    va_end(arguments);
}

void tq_launcher_await(struct tq_launcher *launcher, int64_t until_ms)
{
    int64_t left_ms = tq_min(tq_max(until_ms - tq_steady_ms(), 0), TQ_DAY_MS);
    struct timespec left = { .tv_sec = left_ms / 1000, .tv_nsec = left_ms % 1000 * 1000000 };
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, TQ_ORDERS_SIGNAL);
    int signal = sigtimedwait(&awaited, NULL, &left);
    if (signal == SIGTERM)
        launcher->is_dismissed = true;
    else if (signal != SIGCHLD) /* also after a wait: a server may die before it can signal */
        tq_record_read_orders(TQ_RECORD_FD, &launcher->orders);
}

bool tq_launcher_is_called_off(struct tq_launcher *launcher)
{
    if (launcher->orders.term_at_ms != TQ_NEVER_MS)
        tq_launcher_conclude(launcher, TQ_OUTCOME_CANCELLED, "%s", "");
    else if (launcher->is_dismissed)
        tq_launcher_conclude(launcher, TQ_OUTCOME_NODE_FAILED, "its launcher was told to end");
    return launcher->report.outcome != TQ_OUTCOME_UNKNOWN;
}

int64_t tq_pause_before_next_try_ms(const struct tq_briefing *briefing)
{
    return tq_min(briefing->numbers.attempt - 1, MOST_PAUSE_S) * TQ_SECOND_MS;
}

void tq_launcher_pause_before_next_try(struct tq_launcher *launcher)
{
    int64_t until_ms = tq_steady_ms() + tq_pause_before_next_try_ms(&launcher->briefing);
    while (tq_steady_ms() < until_ms && launcher->orders.term_at_ms == TQ_NEVER_MS &&
           !launcher->is_dismissed)
        tq_launcher_await(launcher, until_ms);
}

static int await_errand(struct tq_launcher *launcher, pid_t pid, int64_t until_ms, bool heeds_stop)
{
    for (int status;; tq_launcher_await(launcher, until_ms)) {
        if (waitpid(pid, &status, WNOHANG) == pid)
            return status;
        if (tq_steady_ms() >= until_ms || (heeds_stop && tq_launcher_is_called_off(launcher)))
            return TQ_ERRAND_CUT_SHORT;
    }
}

int tq_launcher_run_errand(struct tq_launcher *launcher, tq_errand *errand, int64_t limit_ms)
{
    pid_t pid = fork();
    if (pid < 0)
        return TQ_ERRAND_NOT_RUN;
    if (pid == 0) {
        close(TQ_RECORD_FD);
        setsid();
        _exit(errand(launcher));
    }
    bool heeds_stop = launcher->report.outcome == TQ_OUTCOME_UNKNOWN;
    int status = await_errand(launcher, pid, tq_steady_ms() + limit_ms, heeds_stop);
    if (status == TQ_ERRAND_CUT_SHORT) {
        kill(pid, SIGKILL);
        kill(-pid, SIGKILL);
        await_errand(launcher, pid, tq_steady_ms() + DYING_MS, false);
    }
    return status;
}
