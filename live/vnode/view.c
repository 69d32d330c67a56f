#include "live/vnode/view.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/job_mounts.h"
#include "live/paths.h"
#include "live/vnode/kit.h"
#include "live/vnode/namespaces.h"
#include "live/vnode/notes.h"
#include "live/wire.h"

bool tq_lies_below(const char *path, const char *folder)
{
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The root is empty. */
static const char *tidied(const char *path)
{
    char *rest = tq_vnode_text("%s", path);
    const char *tidy = "";
    for (const char *name; (name = strsep(&rest, "/"));)
        if (*name && strcmp(name, ".") != 0)
            tidy = tq_vnode_text("%s/%s", tidy, name);
    return tidy;
}

void tq_view_add(tq_view *view, const char *source, const char *target, bool is_read_only)
{
    const struct tq_bind bind = { tidied(source), tidied(target), is_read_only };
    size_t at = 0;
    while (at < view->count && strcmp(view->items[at].target, bind.target) < 0)
        at++;
    if (at == view->count || strcmp(view->items[at].target, bind.target) != 0) {
        if (!TQ_PUSH(*view, bind))
            tq_vnode_give_up("out of memory");
        memmove(view->items + at + 1, view->items + at, (view->count - at - 1) * sizeof bind);
    }
    view->items[at] = bind;
}

const struct tq_bind *tq_view_outer(const tq_view *view, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (tq_lies_below(view->items[index].target, view->items[i].target))
            return &view->items[i];
    return NULL;
}

static bool is_bindable(const char *path)
{
    return path && *path == '/' && *tidied(path) && !strstr(path, "/..") && is_folder(path);
}

/* A system user's home, such as /usr/sbin, is no place to work, and would hide the image's. */
static void add_job_folders(tq_view *view, const struct tq_vnode *vnode)
{
    const char *home = tq_json_get_text(vnode->plan, "home", "");
    const char *folders[] = { access(home, W_OK) == 0 ? home : NULL,
                              vnode->directory,
                              getenv("PWD"),
                              getenv("PBS_O_WORKDIR"),
                              vnode->attempt,
                              vnode->scratch };
    for (size_t i = 0; i < TQ_COUNT_OF(folders); i++) {
        bool is_needed = is_bindable(folders[i]);
        for (size_t other = 0; is_needed && other < TQ_COUNT_OF(folders); other++)
            is_needed = !is_bindable(folders[other]) ||
                        !tq_lies_below(tidied(folders[i]), tidied(folders[other]));
        if (is_needed)
            tq_view_add(view, folders[i], folders[i], false);
    }
    if (!is_bindable(getenv("PWD")))
        setenv("PWD", vnode->directory, 1);
}

static void add_temporary(tq_view *view, const char *disk, const char *target)
{
    const char *folder = tq_vnode_make_folder(tq_vnode_text("%s%s", disk, target));
    chmod(folder, S_ISVTX | ACCESSPERMS);
    tq_view_add(view, folder, target, false);
}

/* The command of `qsub -I` is one of twinq's own programs. */
static void add_terminal_program(tq_view *view, const struct tq_vnode *vnode)
{
    char path[PATH_MAX];
    if (tq_program_path(path, "twinq-pbs") && strstr(vnode->command, path))
        tq_view_add(view, tq_kit_add_program(vnode, path, ""), path, true);
}

static void add_to_etc(tq_view *view, const struct tq_vnode *vnode, const char *name,
                       const char *text)
{
    tq_view_add(view, tq_vnode_write(tq_kit_path(vnode, name), text, 0644),
                tq_vnode_text("/etc/%s", name), true);
}

/* A login shell sets PATH anew, and would lose ssh. */
static void add_profile(tq_view *view, const struct tq_vnode *vnode)
{
    tq_vnode_make_folder(tq_kit_path(vnode, "profile.d"));
    add_to_etc(view, vnode, "profile.d/twinq.sh",
               "PATH=" TQ_KIT_INSIDE "/" TQ_KIT_PROGRAMS ":$PATH\n");
}

void tq_view_add_host(tq_view *view, const struct tq_vnode *vnode, const char *disk)
{
    const char *name = tq_vnode_text(TQ_HOST_PREFIX "%" PRIu32 "\n", vnode->number);
    if (vnode->image) {
        add_temporary(view, disk, "/tmp");
        add_temporary(view, disk, "/var/tmp");
        add_job_folders(view, vnode);
        add_terminal_program(view, vnode);
        add_profile(view, vnode);
        tq_view_add(view, tq_kit_path(vnode, TQ_KIT_NAME_SERVICES), "/etc/nsswitch.conf", true);
    }
    if (vnode->image || access("/etc/hostname", F_OK) == 0)
        add_to_etc(view, vnode, "hostname", name);
    tq_view_add(view, tq_kit_path(vnode, TQ_KIT_HOSTS), "/etc/hosts", true);
    tq_view_add(view, tq_kit_path(vnode, ""), TQ_KIT_INSIDE, false);
}

void tq_view_add_accounts(tq_view *view, const struct tq_vnode *vnode, const char *users,
                          const char *groups)
{
    add_to_etc(view, vnode, "passwd",
               tq_vnode_text("%s:x:%u:%u::%s:/bin/sh\n%s",
                             tq_json_get_text(vnode->plan, "user", ""), geteuid(), getegid(),
                             tq_json_get_text(vnode->plan, "home", "/"), users));
    add_to_etc(view, vnode, "group",
               tq_vnode_text("%s:x:%u:\n%s", tq_json_get_text(vnode->plan, "group", ""), getegid(),
                             groups));
}

/* Even for root, nothing is made at the top of the machine's tree. */
static bool can_be_made(const char *path)
{
    char *above = tq_vnode_text("%s", path);
    if (is_folder(path))
        return true;
    while (access(above, F_OK) != 0)
        above = dirname(above);
    return strcmp(above, "/") != 0 && access(above, W_OK) == 0;
}

/* One that is mounted out here shows by every path that leads to its folder. */
void tq_view_add_buckets(tq_view *view, const struct tq_vnode *vnode, const char *folder)
{
    const json_t *mounts = json_object_get(vnode->plan, "mounts");
    for (size_t i = 0; i < json_array_size(mounts); i++) {
        const char *source = tq_vnode_text("%s/%zu/mount", folder, i);
        const char *path = tq_vnode_from_home(
            tq_json_get_text(json_array_get(mounts, i), tq_mount_key_name(TQ_MOUNT_PATH), ""));
        tq_mount_wake(source);
        if (*path != '/')
            tq_mount_bind(source,
                          tq_vnode_make_folder(tq_vnode_text("%s/%s", vnode->directory, path)));
        else if (!vnode->image && can_be_made(path))
            tq_mount_bind(source, tq_vnode_make_folder(path));
        else
            tq_view_add(view, source, path, false);
    }
}

void tq_view_make_mount_points(const tq_view *view)
{
    for (size_t i = 0; i < view->count; i++) {
        const struct tq_bind *bind = &view->items[i], *outer = tq_view_outer(view, i);
        if (!outer)
            continue;
        char *point = tq_vnode_text("%s%s", outer->source, bind->target + strlen(outer->target));
        if (is_folder(bind->source)) {
            tq_vnode_make_folder(point);
        } else if (access(point, F_OK) != 0) {
            tq_vnode_make_folder(dirname(tq_vnode_text("%s", point)));
            tq_vnode_write(point, "", 0600);
        }
    }
}
