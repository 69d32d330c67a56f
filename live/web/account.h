/* How a process of root's becomes another user's. */
#ifndef TQ_LIVE_WEB_ACCOUNT_H
#define TQ_LIVE_WEB_ACCOUNT_H

#include <sys/types.h>

#include "core/base/error.h"

/* For good, with the groups that the user has now, and with no terminal. `gid` counts only if the
 * user has no account. Any other user's process stays as it is. Either then dies with its parent.
 * Returns 0, or -1 with `err` filled. */
int tq_become_user(uid_t uid, gid_t gid, struct tq_error *err);

#endif
