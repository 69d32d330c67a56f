/* Copying the notes of a task's vnodes between its nodes: see live/vnode/meeting.h. */
#ifndef TQ_LIVE_BATCH_NOTES_H
#define TQ_LIVE_BATCH_NOTES_H

#include "core/base/names.h"
#include "live/batch/intercom.h"

struct tq_notes {
    const char *folder; /* NULL if there is nothing to copy */
    int watch;          /* readable when there may be new ones; or -1 */
    struct tq_names known;
};

/* Makes the folder, and watches it. False with errno set. */
bool tq_notes_open(struct tq_notes *notes);

/* Sends those that have been written on this node since the last time. */
void tq_notes_send_new(struct tq_notes *notes, struct tq_intercom *channel);

/* Writes one from another node, unless it is known. */
void tq_notes_take(struct tq_notes *notes, const struct tq_message *message);

#endif
