/* A host's way in by ssh. twinq-vnode listens, and runs the machine's sshd for each caller.
 *
 * sshd stays outside the image, and has an /etc of its own. There the owner is an ordinary user
 * with no password, whose shell is twinq-vnode, which has the vnode's agent run the session. */
#ifndef TQ_LIVE_VNODE_GATE_H
#define TQ_LIVE_VNODE_GATE_H

#include "live/vnode/notes.h"

/* The name by which sshd calls twinq-vnode, and the folder with the agent's socket as it sees it.
 */
#define TQ_GATE_SHELL "twinq-enter"
#define TQ_GATE_INSIDE "/etc"

struct tq_gate {
    const char *sshd;
    int listener; /* for ssh */
    int door;     /* for the agent to listen on */
    struct tq_card card;
    TQ_ARRAY(pid_t) servers;
};

/* Makes the key, and listens. `self` is the path of twinq-vnode. */
void tq_gate_open(struct tq_gate *gate, const struct tq_vnode *vnode, const char *self);

/* False while it serves as many callers as it may. */
bool tq_gate_has_room(const struct tq_gate *gate);

/* Takes a call. Only the keys of the vnodes that have posted their cards get in. */
void tq_gate_answer(struct tq_gate *gate, const struct tq_vnode *vnode);

/* For each child that is reaped. */
void tq_gate_note_exit(struct tq_gate *gate, pid_t pid);

#endif
