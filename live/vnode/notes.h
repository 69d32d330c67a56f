/* The notes of a task's vnodes (live/vnode/meeting.h), and the names that they give each other. */
#ifndef TQ_LIVE_VNODE_NOTES_H
#define TQ_LIVE_VNODE_NOTES_H

#include <netinet/in.h>

#include "live/vnode/vnode.h"
#include "live/vnode_plan.h"

/* A note's name is one of these and the vnode's number. */
#define TQ_NOTE_READY TQ_HOST_PREFIX /* a host's holds its card */
#define TQ_NOTE_DONE "done-"         /* its command has ended, or it has none */
#define TQ_NOTE_GONE "gone-"         /* it has nothing left to upload */
#define TQ_NOTE_FAILED "failed-"     /* always with 0: some vnode's command has failed */

/* How to reach a host. The one key is both its sshd's and its user's. */
struct tq_card {
    char address[INET_ADDRSTRLEN], port[sizeof "65535"];
    char key[128]; /* public, as in "ssh-ed25519 AAAA..." */
};

/* `card` may be NULL. */
void tq_note_post(const struct tq_vnode *vnode, const char *kind, uint32_t number,
                  const struct tq_card *card);

/* A loose vnode posts only its card, and takes that back. The last to do so removes the folder. */
void tq_card_withdraw(const struct tq_vnode *vnode);

bool tq_note_is_there(const char *meeting, const char *kind, uint32_t number);

/* False if that host has posted none yet. */
bool tq_card_read(const char *meeting, uint32_t number, struct tq_card *card);

/* The machine's address, if others must reach it. Or else one on the loopback for that vnode of
 * this task, which is known before it starts. */
void tq_vnode_address(const struct tq_vnode *vnode, uint32_t number, char address[INET_ADDRSTRLEN]);

/* Writes the kit's hosts file: the vnodes whose addresses are known, and then all that the
 * machine's has. */
void tq_write_hosts(const struct tq_vnode *vnode);

/* When a note last came or went, by the file system's clock; or 0. */
int64_t tq_meeting_stamp(const struct tq_vnode *vnode);

#endif
