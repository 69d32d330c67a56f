#include "live/web/account.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool drop_root(uid_t uid, gid_t gid)
{
    const struct passwd *user = getpwuid(uid);
    if (user)
        gid = user->pw_gid;
    return (user ? initgroups(user->pw_name, gid) : setgroups(0, NULL)) == 0 && setgid(gid) == 0 &&
           setuid(uid) == 0;
}

int tq_become_user(uid_t uid, gid_t gid, struct tq_error *err)
{
    pid_t parent = getppid();
    setsid();
    if (uid != geteuid() && !drop_root(uid, gid))
        return tq_failure(err, "cannot act as user %u: %s", uid, strerror(errno));
    /* A change of user clears this. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent ? 0 : tq_failure(err, "the server is stopping");
}
