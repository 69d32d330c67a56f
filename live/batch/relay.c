#include "live/batch/relay.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/batch/children.h"
#include "live/batch/memory_kills.h"
#include "live/batch/orders.h"
#include "live/launcher/scratch.h"
#include "live/paths.h"
#include "live/system.h"

#define LEAST_GAP_MS 100
#define MOST_GAP_MS 1000
#define GAP_PER_COST 100
#define MOST_RECOVERIES 3

void tq_relay_init(struct tq_relay *relay, size_t number, size_t count)
{
    *relay = (struct tq_relay){ .name = tq_own_variable("SLURMD_NODENAME"),
                                .number = number,
                                .count = count,
                                .orders = { .term_at_ms = TQ_NEVER_MS, .kill_at_ms = TQ_NEVER_MS },
                                .report.exit_code = -1,
                                .next_look_ms = TQ_NEVER_MS,
                                .notes.watch = -1 };
}

static void reach(struct tq_relay *relay, enum tq_stage stage)
{
    relay->report.stage = (int32_t)stage;
    relay->has_news = true;
}

void tq_relay_fail(struct tq_relay *relay, enum tq_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(relay->report.message, sizeof relay->report.message, format, arguments);
    va_end(arguments);
    relay->report.outcome = (int32_t)outcome;
    reach(relay, TQ_STAGE_ENDED);
}

void tq_relay_take_parcel(struct tq_relay *relay, const char *line)
{
    if (!line || !tq_parcel_read(&relay->parcel, line, &relay->arena)) {
        relay->parcel = (struct tq_parcel){ 0 };
        tq_relay_fail(relay, TQ_OUTCOME_FAILED, TQ_OTHER_VERSION, relay->name);
        return;
    }
    relay->orders.allowed_ms = relay->parcel.allowed_ms;
    relay->orders.kill_delay_ms = relay->parcel.kill_delay_ms;
    relay->next_look_ms = 0;
}

bool tq_relay_runs_process(const struct tq_relay *relay, size_t process)
{
    return strcmp(relay->parcel.runs[relay->parcel.process_runs[process]].node, relay->name) == 0;
}

static bool start_launcher(struct tq_relay *relay, const char *deed)
{
    char program[PATH_MAX];
    errno = ENOENT;
    pid_t pid =
        tq_program_path(program, "twinq-launch")
            ? tq_child_start(&(struct tq_child){ .words = (const char *[]){ program, deed, NULL },
                                                 .record = relay->record })
            : -1;
    relay->launcher = pid > 0 ? pid : 0;
    return pid > 0;
}

/* Nothing of the job outlives its relay, so the record need not either. */
static bool write_record(struct tq_relay *relay)
{
    char boot_id[TQ_BOOT_ID_SIZE];
    size_t size;
    tq_read_boot_id(boot_id);
    char *bytes = tq_needed(tq_record_compose(&relay->briefing, &relay->orders, boot_id, &size));
    relay->record = memfd_create("twinq-record", MFD_CLOEXEC);
    bool is_written = relay->record >= 0 && tq_write_fully(relay->record, bytes, size);
    free(bytes);
    return is_written;
}

static struct tq_start_texts read_start(struct tq_relay *relay, const char *texts, size_t size)
{
    const char *copy = tq_needed(tq_arena_copy(&relay->arena, texts, size));
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += !copy[i];
    const char **list = tq_needed(tq_arena_alloc(&relay->arena, (count + 1) * sizeof *list));
    for (size_t i = 0; i < count; i++, copy += strlen(copy) + 1)
        list[i] = copy;
    return (struct tq_start_texts){ .gpus = list, .variables = list + relay->parcel.run_count };
}

void tq_relay_start(struct tq_relay *relay, const char *texts, size_t size)
{
    struct tq_start_texts start = read_start(relay, texts, size);
    relay->started_ms = tq_steady_ms();
    relay->next_look_ms = relay->started_ms + LEAST_GAP_MS;
    if (!tq_relay_brief(relay, &start))
        tq_relay_fail(relay, TQ_OUTCOME_NODE_FAILED, "cannot write in %s on %s: %s",
                      relay->parcel.briefing.folder, relay->name, strerror(errno));
    else if (!relay->briefing.process_count)
        tq_relay_fail(relay, TQ_OUTCOME_COMPLETED, "%s", "");
    else if (write_record(relay) && start_launcher(relay, "run"))
        reach(relay, TQ_STAGE_RUNNING);
    else
        tq_relay_fail(relay, errno == ENOENT ? TQ_OUTCOME_FAILED : TQ_OUTCOME_NODE_FAILED,
                      "cannot run twinq-launch on %s: %s", relay->name, strerror(errno));
}

static void read_report(struct tq_relay *relay)
{
    struct tq_record_front front;
    if (!tq_record_read_front(relay->record, &front))
        return;
    struct tq_launcher_report *report = &relay->report;
    if (front.report.counted_from_ms)
        front.report.use.ran_ms = tq_steady_ms() - front.report.counted_from_ms;
    if (relay->is_out_of_memory && front.report.outcome == TQ_OUTCOME_CANCELLED)
        front.report.outcome = TQ_OUTCOME_UNKNOWN;
    front.report.stage = report->stage;
    front.report.sample_count = 0;
    front.report.peak_memory_mib = tq_max(front.report.peak_memory_mib, report->peak_memory_mib);
    *report = front.report;
    relay->launchers_cpu_ms = report->use.cpu_ms;
}

static void send_orders(struct tq_relay *relay)
{
    if (relay->launcher && tq_record_write_orders(relay->record, &relay->orders))
        kill(relay->launcher, TQ_ORDERS_SIGNAL);
}

static void measure(struct tq_relay *relay)
{
    struct tq_launcher_report *report = &relay->report;
    report->use.memory_mib = 0;
    if (relay->launcher)
        read_report(relay);
    report->use.cpu_ms = relay->launchers_cpu_ms + relay->steps.cpu_ms;
    report->use.memory_mib += relay->steps.memory_mib;
    report->peak_memory_mib = tq_max(report->peak_memory_mib, report->use.memory_mib);
    relay->has_news = true;
}

void tq_relay_obey(struct tq_relay *relay, int order)
{
    if (relay->launcher)
        measure(relay);
    tq_order_apply(order, &relay->orders, relay->report.use.ran_ms);
    send_orders(relay);
}

bool tq_relay_heed(struct tq_relay *relay, const struct signalfd_siginfo *signal)
{
    switch (signal->ssi_signo) {
    case SIGTSTP: /* Slurm's warning, some time before it stops the relay and the launcher too */
    case SIGCONT:
        relay->orders.is_suspended = signal->ssi_signo == SIGTSTP;
        send_orders(relay);
        return true;
    case SIGTERM:
        relay->is_told_by_slurm |= (pid_t)signal->ssi_pid == getppid();
        tq_relay_obey(relay, TQ_BATCH_STOP);
        return false;
    default:
        return signal->ssi_signo == SIGCHLD || signal->ssi_signo == SIGPIPE;
    }
}

static void on_launcher_gone(struct tq_relay *relay)
{
    struct tq_record_front front;
    bool is_done =
        tq_record_read_front(relay->record, &front) && front.report.stage == TQ_STAGE_CLEARED;
    measure(relay);
    relay->launcher = 0;
    if (!is_done && relay->recoveries++ < MOST_RECOVERIES && start_launcher(relay, "recover"))
        return;
    int32_t outcome = relay->report.outcome;
    if (outcome != TQ_OUTCOME_TIMEOUT && outcome != TQ_OUTCOME_OUT_OF_MEMORY &&
        (relay->is_out_of_memory || tq_is_step_out_of_memory()))
        tq_end_as_out_of_memory(&relay->briefing, &relay->report);
    else if (outcome == TQ_OUTCOME_UNKNOWN)
        tq_relay_fail(relay, TQ_OUTCOME_NODE_FAILED, TQ_LOST_LAUNCHER);
    reach(relay, TQ_STAGE_ENDED);
}

/* Going through /proc takes at most a hundredth of a core. True if they have too much memory. */
static bool look_at_steps(struct tq_relay *relay, int64_t now_ms)
{
    if (now_ms < relay->next_steps_look_ms)
        return false;
    int64_t own_cpu_ms = tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    bool is_over = tq_step_meter_look(&relay->steps, relay->briefing.numbers.memory_mib);
    int64_t cost_ms = tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - own_cpu_ms - 1;
    relay->next_steps_look_ms = now_ms + cost_ms * GAP_PER_COST;
    return is_over;
}

static void run_out_of_memory(struct tq_relay *relay)
{
    relay->is_out_of_memory = true;
    if (relay->launcher)
        tq_relay_obey(relay, TQ_BATCH_KILL);
    else if (relay->report.outcome != TQ_OUTCOME_OUT_OF_MEMORY)
        tq_end_as_out_of_memory(&relay->briefing, &relay->report);
}

void tq_relay_look(struct tq_relay *relay)
{
    if (relay->launcher && waitpid(relay->launcher, NULL, WNOHANG) == relay->launcher)
        on_launcher_gone(relay);
    int64_t now_ms = tq_steady_ms();
    if (now_ms < relay->next_look_ms)
        return;
    relay->next_look_ms =
        now_ms + tq_min(tq_max((now_ms - relay->started_ms) / 8, LEAST_GAP_MS), MOST_GAP_MS);
    if (relay->report.stage == TQ_STAGE_BRIEFED && tq_relay_prepare(relay))
        reach(relay, TQ_STAGE_BEGUN);
    if (!relay->started_ms)
        return;
    if ((look_at_steps(relay, now_ms) || tq_is_step_out_of_memory()) && !relay->is_out_of_memory)
        run_out_of_memory(relay);
    measure(relay);
}

void tq_relay_finish(struct tq_relay *relay)
{
    const struct tq_briefing *briefing = &relay->parcel.briefing;
    bool is_gone = !briefing->folder ||
                   (!briefing->epilogue && tq_scratch_remove(briefing->folder, geteuid()));
    relay->report.use.memory_mib = 0;
    relay->next_look_ms = TQ_NEVER_MS;
    reach(relay, is_gone ? TQ_STAGE_CLEARED : TQ_STAGE_ENDED);
}
