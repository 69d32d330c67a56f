/* Messages between the relays of one attempt, through srun's standard streams. What the lead sends,
 * all others get. What they send arrives mixed, line by line, so it goes in short lines. */
#ifndef TQ_LIVE_BATCH_INTERCOM_H
#define TQ_LIVE_BATCH_INTERCOM_H

#include <poll.h>
#include <stdint.h>

#include "core/base/array.h"

enum tq_message_kind {
    /* From the lead: */
    TQ_MESSAGE_PARCEL = 'P',
    TQ_MESSAGE_START = 'S',  /* the texts of a tq_start_texts, once all are ready */
    TQ_MESSAGE_ORDER = 'O',  /* one byte */
    TQ_MESSAGE_FINISH = 'F', /* nothing runs any more, so folders can go */
    /* To the lead: */
    TQ_MESSAGE_GREETING = 'G', /* two texts: the node's name and its GPUs */
    TQ_MESSAGE_REPORT = 'R',   /* a post */
    TQ_MESSAGE_FINISHED = 'D', /* it then only waits for the end of its input */
    /* Both ways: */
    TQ_MESSAGE_NOTE = 'N', /* its name, a NUL, and its bytes */
};

struct tq_message {
    enum tq_message_kind kind;
    size_t sender;    /* 0 is the lead */
    const char *body; /* it has a NUL after it */
    size_t size;
};

typedef TQ_ARRAY(char) tq_bytes;

void tq_bytes_add(tq_bytes *bytes, const void *more, size_t size);

/* With its NUL. */
void tq_bytes_add_text(tq_bytes *bytes, const char *text);

struct tq_intercom {
    int in, out; /* -1 once the other end has gone */
    size_t own_number, sender_count;
    tq_bytes unread, unsent;
    size_t sent_size; /* of `unsent` */
    tq_bytes *parts;  /* of each sender's next message */
    void (*hear)(void *self, const struct tq_message *message);
    void *self;
};

/* Once all but the buffers is filled in. */
void tq_intercom_open(struct tq_intercom *channel);

/* It never waits. */
void tq_intercom_send(struct tq_intercom *channel, enum tq_message_kind kind, const void *body,
                      size_t size);

/* What to wait for. */
void tq_intercom_watch(const struct tq_intercom *channel, struct pollfd files[2]);

/* Sends and hears what it can without waiting. */
void tq_intercom_exchange(struct tq_intercom *channel);

/* Ends the others' input. What is unsent is dropped. */
void tq_intercom_hang_up(struct tq_intercom *channel);

/* Waits until all is sent. */
void tq_intercom_flush(struct tq_intercom *channel);

#endif
