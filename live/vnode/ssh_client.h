/* What lets the processes of a host reach the others with plain ssh and scp. */
#ifndef TQ_LIVE_VNODE_SSH_CLIENT_H
#define TQ_LIVE_VNODE_SSH_CLIENT_H

#include "live/vnode/vnode.h"

/* Puts the programs and their settings in the kit. `self` runs twinq-vnode inside. */
void tq_ssh_client_equip(const struct tq_vnode *vnode, const tq_words *self);

/* `twinq-vnode dial COUNT NAME`, which ssh runs to be connected to one of so many hosts. It waits a
 * while for one that has yet to start. Returns an exit code. */
int tq_ssh_client_dial(const char *count, const char *name);

#endif
