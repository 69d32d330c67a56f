/* A limited disk is an ext4 file system in a sparse file. fuse2fs serves it, since only root may
 * have the kernel mount one. */
#include "live/vnode/disk.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/system.h"
#include "live/vnode/helper.h"
#include "live/vnode/namespaces.h"
#include "live/wire.h"

#define FILE_NAME "disk.ext4"
#define FOLDER_NAME "disk"
#define LOOK_AGAIN_US 5000

/* The file system keeps a 64th for its inodes, a 200th in reserve, and a little more. */
static off_t file_size_for(int64_t disk_mib)
{
    return disk_mib * TQ_MIB + disk_mib * (TQ_MIB / 45) + TQ_MIB / 8;
}

static void format(const struct tq_vnode *vnode, const char *path, int64_t disk_mib)
{
    const char *words[] = {
        tq_helper_need("mke2fs", "a limited disk", "e2fsprogs"),
        "-qF",
        "-text4",
        "-b4096",
        "-i16384",
        "-I256",
        "-m0.5", /* with none, fuse2fs would keep back a tenth */
        "-O^has_journal,^resize_inode,^metadata_csum,uninit_bg",
        tq_vnode_text("-Enodiscard,lazy_itable_init=1,root_owner=%u:%u", geteuid(), getegid()),
        FILE_NAME,
        NULL,
    };
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    tq_vnode_insist(fd >= 0 && ftruncate(fd, file_size_for(disk_mib)) == 0 && close(fd) == 0,
                    "make the disk", path);
    tq_helper_run(vnode, &(struct tq_helper){ .words = words });
}

static bool may_mount(const struct tq_vnode *vnode)
{
    (void)vnode;
    return tq_pass_on_right_to_mount();
}

static void mount_file(const struct tq_vnode *vnode, const char *program, const char *folder,
                       int64_t disk_mib)
{
    const char *path = tq_vnode_text("%s/" FILE_NAME, vnode->own);
    const char *words[] = { program, FILE_NAME, FOLDER_NAME, "-f", "-ofakeroot,big_writes", NULL };
    format(vnode, path, disk_mib);
    pid_t pid = tq_helper_start(vnode, &(struct tq_helper){ .words = words, .prepare = may_mount });
    tq_vnode_insist(pid > 0, "run", program);
    for (struct statfs system; statfs(folder, &system) != 0 || system.f_type != FUSE_SUPER_MAGIC;) {
        if (waitpid(pid, NULL, WNOHANG) != 0)
            tq_vnode_give_up("cannot mount its disk: %s", tq_helper_last_words(vnode, program));
        usleep(LOOK_AGAIN_US);
    }
    unlink(path);
    tq_mount_wake(folder);
}

const char *tq_disk_open(const struct tq_vnode *vnode)
{
    const char *folder = tq_vnode_make_folder(tq_vnode_text("%s/" FOLDER_NAME, vnode->own));
    int64_t disk_mib = tq_json_get_number(vnode->plan, "disk_mib", 0);
    if (!disk_mib)
        return folder;
    const char *program = tq_helper_find("fuse2fs");
    if (program && access("/dev/fuse", R_OK | W_OK) == 0) {
        mount_file(vnode, program, folder, disk_mib);
    } else {
        dprintf(STDERR_FILENO, "twinq: warning: files in $TMPDIR count as memory, since %s\n",
                program ? "/dev/fuse is closed to you" : "this node has no fuse2fs");
        tq_mount_memory(folder, tq_vnode_text("mode=700,size=%" PRId64 "m", disk_mib));
    }
    const char *scratch = tq_vnode_make_folder(tq_vnode_text("%s/scratch", folder));
    tq_vnode_insist(setenv("TMPDIR", scratch, 1) == 0 && setenv("PBSTMPDIR", scratch, 1) == 0,
                    "set", "TMPDIR");
    return folder;
}
