/* twinq-vnode makes one vnode a small host, and runs its command there. A launcher starts one for
 * each vnode of a task that asks, as the owner, in the working folder, with the streams open.
 *
 * The vnodes of a task find each other through notes in a folder. A note is a small file, which is
 * written once, under a name that starts with a dot, and then renamed. It holds no secret. Where
 * vnodes lie on several machines, the executor copies each note to the folder on every other. */
#ifndef TQ_LIVE_VNODE_MEETING_H
#define TQ_LIVE_VNODE_MEETING_H

#include "live/vnode_plan.h"

/* The variable that names the folder. Only the owner can enter it, and whoever is first makes it.
 * It lies in the attempt's folder, and each vnode keeps its own files there under a dot. */
#define TQ_MEETING_VARIABLE "TWINQ_MEETING"
#define TQ_MOST_NOTE_SIZE 2048

/* The variable with the address at which other machines reach this one. Without it, all vnodes are
 * on this machine. */
#define TQ_ADDRESS_VARIABLE "TWINQ_ADDRESS"

#endif
