#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/batch/allocation.h"
#include "live/batch/batch.h"
#include "live/batch/children.h"
#include "live/batch/logbook.h"
#include "live/batch/node_sums.h"
#include "live/batch/orders.h"
#include "live/batch/post.h"
#include "live/batch/posting.h"
#include "live/batch/roles.h"
#include "live/launcher/hosting.h"
#include "live/launcher/launcher.h"
#include "live/system.h"

/* How long followers have to answer at all; and to leave, or to finish if nothing has run. */
#define FIRST_CALL_MS (10 * TQ_MINUTE_MS)
#define LAST_CALL_MS (5 * TQ_SECOND_MS)

struct lead {
    struct tq_relay relay;
    struct tq_intercom channel;
    struct tq_allocation allocation;
    struct tq_node_sums sums;
    struct tq_posting posting;
    int signals;
    size_t finished_count; /* of followers */
    bool is_started, is_finishing;
    bool is_stopped;  /* by an order, or by Slurm */
    bool is_stopping; /* for one node's outcome */
};

static void order(struct lead *lead, int number)
{
    tq_relay_obey(&lead->relay, number);
    tq_intercom_send(&lead->channel, TQ_MESSAGE_ORDER, &(char){ (char)number }, 1);
}

/* A launcher takes every stop for a cancellation, even that of a node that shuts down. The failure
 * of a vnode that is a host ends the others, unless they are saving their work. */
static void take_report(struct lead *lead, size_t member, const struct tq_launcher_report *report)
{
    if (report->outcome == TQ_OUTCOME_CANCELLED && !lead->is_stopped)
        tq_node_sums_conclude(&lead->sums, TQ_OUTCOME_NODE_FAILED, "its relay was told to end");
    tq_node_sums_take(&lead->sums, member, report);
    if (report->outcome == TQ_OUTCOME_FAILED && lead->is_started && !lead->is_stopped &&
        tq_is_hosting(&lead->relay.parcel.briefing))
        tq_node_sums_conclude(&lead->sums, TQ_OUTCOME_FAILED, "");
}

static void hear(void *self, const struct tq_message *message)
{
    struct lead *lead = self;
    struct tq_launcher_report report;
    if (message->kind == TQ_MESSAGE_GREETING) {
        tq_allocation_take_greeting(&lead->allocation, message);
    } else if (message->kind == TQ_MESSAGE_REPORT && tq_post_read(message->body, &report)) {
        take_report(lead, message->sender, &report);
    } else if (message->kind == TQ_MESSAGE_FINISHED) {
        lead->finished_count++;
    } else if (message->kind == TQ_MESSAGE_NOTE) {
        tq_notes_take(&lead->relay.notes, message);
        tq_intercom_send(&lead->channel, TQ_MESSAGE_NOTE, message->body, message->size);
    }
}

static void take_signals(struct lead *lead)
{
    for (struct signalfd_siginfo signal; read(lead->signals, &signal, sizeof signal) > 0;) {
        int number = (int)signal.ssi_signo;
        if (tq_relay_heed(&lead->relay, &signal))
            continue;
        order(lead, number == SIGTERM ? TQ_BATCH_STOP : number);
        lead->is_stopped |= tq_order_stops(number) || lead->relay.is_told_by_slurm;
    }
}

static void lose_followers(struct lead *lead, const char *cause, bool will_recur)
{
    char message[sizeof lead->sums.total.message];
    snprintf(message, sizeof message, "%s its other nodes%s%.600s",
             lead->is_started ? "it lost" : "it cannot start on", *cause ? ": " : "", cause);
    tq_node_sums_conclude(&lead->sums, will_recur ? TQ_OUTCOME_FAILED : TQ_OUTCOME_NODE_FAILED,
                          message);
}

/* Only once all that it passed on has been heard. */
static void check_srun(struct lead *lead)
{
    struct tq_allocation *allocation = &lead->allocation;
    char cause[600];
    if (!allocation->srun || lead->channel.in >= 0 || waitpid(allocation->srun, NULL, WNOHANG) == 0)
        return;
    allocation->srun = 0;
    bool is_not_run = tq_allocation_read_error(allocation, cause, sizeof cause);
    if (!lead->is_finishing)
        lose_followers(lead, cause, is_not_run);
}

static void take_turn(struct lead *lead, int64_t until_ms)
{
    struct tq_relay *relay = &lead->relay;
    tq_relay_await(relay, &lead->channel, lead->signals, until_ms);
    take_signals(lead);
    tq_intercom_exchange(&lead->channel);
    check_srun(lead);
    tq_relay_look(relay);
    tq_notes_send_new(&relay->notes, &lead->channel);
    if (!relay->has_news)
        return;
    relay->has_news = false;
    take_report(lead, 0, &relay->report);
    if (lead->sums.reached[TQ_STAGE_ENDED] < lead->sums.count) {
        tq_node_sums_sample(&lead->sums);
        tq_posting_offer(&lead->posting, &lead->sums);
    }
}

static bool has_outcome(const struct lead *lead)
{
    return lead->sums.total.outcome != TQ_OUTCOME_UNKNOWN;
}

/* No process starts before every node has its folders, as srun could take it to any. */
static void await_readiness(struct lead *lead)
{
    const struct tq_launcher_report stopped = { .outcome = TQ_OUTCOME_CANCELLED, .exit_code = -1 };
    int64_t give_up_ms = tq_steady_ms() + FIRST_CALL_MS;
    while (lead->sums.reached[TQ_STAGE_BEGUN] < lead->sums.count && !has_outcome(lead)) {
        take_turn(lead, give_up_ms);
        if (lead->relay.orders.term_at_ms != TQ_NEVER_MS)
            take_report(lead, 0, &stopped);
        else if (lead->allocation.greeted_count == lead->allocation.count)
            give_up_ms = TQ_NEVER_MS;
        else if (tq_steady_ms() >= give_up_ms)
            lose_followers(lead, "srun does not reach them", false);
    }
}

/* The server knows the nodes by the order of their runs, which need not be Slurm's. */
static void sample_nodes_apart(struct lead *lead)
{
    const struct tq_parcel *parcel = &lead->relay.parcel;
    size_t *members = tq_allocation_members_of_runs(&lead->allocation, parcel);
    for (size_t i = 0; i < parcel->run_count; i++)
        tq_node_sums_sample_apart(&lead->sums, members[i]);
    free(members);
}

static void start(struct lead *lead)
{
    struct tq_relay *relay = &lead->relay;
    const char *lacking = tq_allocation_lacks(&lead->allocation, &relay->parcel);
    if (lacking) {
        char message[2 * TQ_NODE_NAME_SIZE];
        snprintf(message, sizeof message, "Slurm started it without its node %s", lacking);
        tq_node_sums_conclude(&lead->sums, TQ_OUTCOME_NODE_FAILED, message);
        return;
    }
    sample_nodes_apart(lead);
    tq_bytes texts = tq_allocation_start_texts(&lead->allocation, &relay->parcel);
    tq_intercom_send(&lead->channel, TQ_MESSAGE_START, texts.items, texts.count);
    tq_relay_start(relay, texts.items, texts.count);
    free(texts.items);
    lead->is_started = true;
}

static bool still_runs(const struct lead *lead)
{
    return lead->relay.launcher || lead->relay.has_news ||
           (lead->allocation.srun && lead->sums.reached[TQ_STAGE_ENDED] < lead->sums.count);
}

/* The other nodes' processes may wait for ever for those that have been ended. */
static void watch(struct lead *lead)
{
    while (still_runs(lead)) {
        take_turn(lead, lead->relay.has_news ? 0 : TQ_NEVER_MS);
        int32_t outcome = lead->sums.total.outcome;
        if (has_outcome(lead) && outcome != TQ_OUTCOME_CANCELLED && !lead->is_stopping) {
            lead->is_stopping = true;
            order(lead, outcome == TQ_OUTCOME_OUT_OF_MEMORY ? TQ_BATCH_KILL
                        : outcome == TQ_OUTCOME_TIMEOUT     ? TQ_BATCH_STOP
                                                            : TQ_ORDER_ABANDON);
        }
    }
}

static void finish(struct lead *lead)
{
    int64_t give_up_ms = lead->is_started ? TQ_NEVER_MS : tq_steady_ms() + LAST_CALL_MS;
    lead->is_finishing = true;
    tq_intercom_send(&lead->channel, TQ_MESSAGE_FINISH, "", 0);
    tq_intercom_exchange(&lead->channel);
    tq_relay_finish(&lead->relay);
    take_report(lead, 0, &lead->relay.report);
    while (lead->allocation.srun && lead->finished_count + 1 < lead->allocation.count &&
           tq_steady_ms() < give_up_ms)
        take_turn(lead, give_up_ms);
    tq_node_sums_close(&lead->sums);
}

/* Only after the last post: a step that ends while the controller is away keeps its nodes for up to
 * a minute after that is back. */
static void dismiss_followers(struct lead *lead)
{
    int64_t give_up_ms = tq_steady_ms() + LAST_CALL_MS;
    tq_intercom_hang_up(&lead->channel);
    while (lead->allocation.srun && tq_steady_ms() < give_up_ms)
        take_turn(lead, give_up_ms);
}

static void pause_before_next_try(struct lead *lead)
{
    int64_t until_ms = tq_steady_ms() + tq_pause_before_next_try_ms(&lead->relay.parcel.briefing);
    while (tq_steady_ms() < until_ms && !lead->is_stopped)
        take_turn(lead, until_ms);
}

/* Returns only if this is the job's first launch. Else it ends as the first did. */
static void begin_once(struct lead *lead, const struct tq_logbook_key *key)
{
    struct tq_launcher_report *total = &lead->sums.total;
    if (!tq_logbook_read(key, total)) {
        tq_logbook_write(key, total);
        return;
    }
    tq_node_sums_conclude(&lead->sums, TQ_OUTCOME_NODE_FAILED,
                          "Slurm forgot that it had begun, and ended it");
    tq_posting_end(&lead->posting, &lead->sums, false);
    tq_exit_as_attempt(total, false);
}

void tq_lead(void)
{
    static struct lead lead;
    lead.signals = tq_take_all_signals();
    size_t count = (size_t)tq_max(strtol(tq_own_variable("SLURM_JOB_NUM_NODES"), NULL, 10), 1);
    char *parcel = tq_parcel_line_of(stdin);
    tq_relay_init(&lead.relay, 0, count);
    tq_relay_take_parcel(&lead.relay, parcel);
    tq_node_sums_init(&lead.sums, count, lead.relay.parcel.briefing.numbers.sample_interval_ms);
    const struct tq_logbook_key key = { geteuid(),
                                        strtoul(tq_own_variable(TQ_BATCH_PLACE), NULL, 10),
                                        strtoul(tq_own_variable("SLURM_JOB_ID"), NULL, 10),
                                        lead.relay.parcel.briefing.folder };
    begin_once(&lead, &key);
    take_report(&lead, 0, &lead.relay.report);
    lead.channel = (struct tq_intercom){ .sender_count = count, .hear = hear, .self = &lead };
    if (!tq_allocation_gather(&lead.allocation, has_outcome(&lead) ? 1 : count, &lead.channel))
        lose_followers(&lead, strerror(errno), false);
    tq_intercom_open(&lead.channel);
    if (parcel)
        tq_intercom_send(&lead.channel, TQ_MESSAGE_PARCEL, parcel, strlen(parcel));
    free(parcel);
    await_readiness(&lead);
    if (!has_outcome(&lead))
        start(&lead);
    if (lead.is_started)
        watch(&lead);
    finish(&lead);
    if (!lead.relay.is_told_by_slurm)
        tq_logbook_write(&key, &lead.sums.total);
    if (!lead.is_started && lead.sums.total.outcome == TQ_OUTCOME_NODE_FAILED)
        pause_before_next_try(&lead);
    tq_posting_end(&lead.posting, &lead.sums, lead.relay.is_told_by_slurm);
    dismiss_followers(&lead);
    tq_exit_as_attempt(&lead.sums.total, lead.relay.is_told_by_slurm);
}
