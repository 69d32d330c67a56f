#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/batch/children.h"
#include "live/batch/orders.h"
#include "live/batch/post.h"
#include "live/batch/roles.h"
#include "live/system.h"

struct follower {
    struct tq_relay relay;
    struct tq_intercom channel;
    bool is_to_finish;
};

void tq_relay_await(const struct tq_relay *relay, const struct tq_intercom *channel, int signals,
                    int64_t until_ms)
{
    struct pollfd files[4] = { [2] = { .fd = signals, .events = POLLIN },
                               [3] = { .fd = relay->notes.watch, .events = POLLIN } };
    tq_intercom_watch(channel, files);
    int64_t left_ms = tq_min(until_ms, relay->next_look_ms) - tq_steady_ms();
    poll(files, TQ_COUNT_OF(files), (int)tq_min(tq_max(left_ms, 0), TQ_HOUR_MS));
}

static void hear(void *self, const struct tq_message *message)
{
    struct follower *follower = self;
    struct tq_relay *relay = &follower->relay;
    if (message->kind == TQ_MESSAGE_PARCEL)
        tq_relay_take_parcel(relay, message->body);
    else if (message->kind == TQ_MESSAGE_START)
        tq_relay_start(relay, message->body, message->size);
    else if (message->kind == TQ_MESSAGE_ORDER)
        tq_relay_obey(relay, *message->body);
    else if (message->kind == TQ_MESSAGE_NOTE)
        tq_notes_take(&relay->notes, message);
    else if (message->kind == TQ_MESSAGE_FINISH)
        follower->is_to_finish = true;
}

static void greet(struct follower *follower)
{
    tq_bytes texts = { 0 };
    tq_bytes_add_text(&texts, follower->relay.name);
    tq_bytes_add_text(&texts, tq_own_variable("CUDA_VISIBLE_DEVICES"));
    tq_intercom_send(&follower->channel, TQ_MESSAGE_GREETING, texts.items, texts.count);
    free(texts.items);
}

static void report(struct follower *follower)
{
    char post[TQ_POST_SIZE];
    if (!follower->relay.has_news)
        return;
    follower->relay.has_news = false;
    tq_post_write(post, &follower->relay.report);
    tq_intercom_send(&follower->channel, TQ_MESSAGE_REPORT, post, strlen(post));
}

void tq_follow(void)
{
    static struct follower follower;
    struct tq_relay *relay = &follower.relay;
    struct tq_intercom *channel = &follower.channel;
    int signals = tq_take_all_signals();
    tq_relay_init(relay, strtoul(tq_own_variable("SLURM_PROCID"), NULL, 10) + 1,
                  strtoul(tq_own_variable("SLURM_STEP_NUM_NODES"), NULL, 10) + 1);
    *channel = (struct tq_intercom){ .in = STDIN_FILENO,
                                     .out = STDOUT_FILENO,
                                     .own_number = relay->number,
                                     .sender_count = 1,
                                     .hear = hear,
                                     .self = &follower };
    tq_intercom_open(channel);
    greet(&follower);
    while (!follower.is_to_finish || relay->launcher) {
        tq_relay_await(relay, channel, signals, TQ_NEVER_MS);
        for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) > 0;)
            tq_relay_heed(relay, &signal);
        tq_intercom_exchange(channel);
        if (!follower.is_to_finish && channel->in < 0) {
            follower.is_to_finish = true;
            tq_relay_obey(relay, TQ_BATCH_STOP);
        }
        tq_relay_look(relay);
        tq_notes_send_new(&relay->notes, channel);
        report(&follower);
    }
    tq_relay_finish(relay);
    report(&follower);
    tq_intercom_send(channel, TQ_MESSAGE_FINISHED, "", 0);
    tq_intercom_flush(channel);
    while (channel->in >= 0) {
        poll(&(struct pollfd){ .fd = channel->in, .events = POLLIN }, 1, -1);
        tq_intercom_exchange(channel);
    }
    _exit(EXIT_SUCCESS);
}
