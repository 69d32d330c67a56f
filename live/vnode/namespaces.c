#include "live/vnode/namespaces.h"

#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/system.h"
#include "live/vnode/vnode.h"

/* What the machine mounts later still shows, as an automounter needs. */
static bool keep_mounts_apart(void)
{
    return unshare(CLONE_NEWNS | CLONE_NEWUTS) == 0 &&
           mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

bool tq_enter_namespaces_as(uid_t uid, gid_t gid)
{
    const char *user = tq_vnode_text("%u %u 1", uid, geteuid());
    const char *group = tq_vnode_text("%u %u 1", gid, getegid());
    return unshare(CLONE_NEWUSER) == 0 && tq_write_small_file("/proc/self/setgroups", "deny") &&
           tq_write_small_file("/proc/self/uid_map", user) &&
           tq_write_small_file("/proc/self/gid_map", group) && keep_mounts_apart();
}

/* In a user namespace root would lose its right to other users' files. */
void tq_enter_namespaces(void)
{
    if (!(geteuid() == 0 ? keep_mounts_apart() : tq_enter_namespaces_as(geteuid(), getegid())))
        tq_vnode_give_up("this node does not let the job have namespaces of its own, which an "
                         "image, hosts or mounts need: %s",
                         strerror(errno));
}

/* In a user namespace fusermount gains nothing by being setuid, so it inherits the right. */
bool tq_pass_on_right_to_mount(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    sets[0].inheritable |= 1U << CAP_SYS_ADMIN;
    return syscall(SYS_capset, &header, sets) == 0 &&
           prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_SYS_ADMIN, 0, 0) == 0;
}

void tq_mount_memory(const char *folder, const char *options)
{
    tq_vnode_insist(mount("twinq", folder, "tmpfs", MS_NOSUID | MS_NODEV, options) == 0,
                    "mount a tmpfs on", folder);
}

void tq_mount_bind(const char *source, const char *target)
{
    tq_vnode_insist(mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0, "mount on", target);
}

void tq_mount_wake(const char *folder)
{
    tq_vnode_insist(stat(folder, &(struct stat){ 0 }) == 0, "use", folder);
}
