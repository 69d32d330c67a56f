/* The namespaces of a vnode. Those that return nothing give up on failure. */
#ifndef TQ_LIVE_VNODE_NAMESPACES_H
#define TQ_LIVE_VNODE_NAMESPACES_H

#include <stdbool.h>
#include <sys/types.h>

/* Gives the caller mounts and a host name of its own, and the right to change them. */
void tq_enter_namespaces(void);

/* The same, in a user namespace where it has those ids. False with errno set. */
bool tq_enter_namespaces_as(uid_t uid, gid_t gid);

/* To the programs that the caller runs. False with errno set. */
bool tq_pass_on_right_to_mount(void);

void tq_mount_memory(const char *folder, const char *options);
void tq_mount_bind(const char *source, const char *target);

/* For a new FUSE mount. Until its owner has been asked for, the kernel takes it for root's, whom a
 * user namespace does not know, and refuses to make anything in it. */
void tq_mount_wake(const char *folder);

#endif
