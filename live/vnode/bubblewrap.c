/* A mount point cannot be made in a root that is read-only. So a folder that lacks one is rebuilt
 * in memory, with each of its entries bound or linked as it was. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/vnode/container.h"
#include "live/vnode/helper.h"

#define MOST_LINKS 40

/* Paths within the root start with a slash, and the root's own is empty. */
struct tree {
    const char *root;
    const char *binding; /* bwrap's option */
    tq_view outermost;   /* the binds that need a mount point in the root */
    tq_words *words;
};

static const char *outside(const struct tree *tree, const char *path)
{
    return tq_vnode_text("%s%s%s", tree->root, path, *path ? "" : "/");
}

/* NULL if it is no link. */
static const char *link_at(const struct tree *tree, const char *path)
{
    char text[PATH_MAX];
    ssize_t length = readlink(outside(tree, path), text, sizeof text);
    return length < 0 ? NULL : tq_vnode_text("%.*s", (int)length, text);
}

/* Follows links as they lead within the root. The path need not exist. */
static const char *resolved(const struct tree *tree, const char *path)
{
    char *rest = tq_vnode_text("%s", path), *done = tq_vnode_text("%s", "");
    int link_count = 0;
    for (const char *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0 && *done)
            *strrchr(done, '/') = 0;
        if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        char *next = tq_vnode_text("%s/%s", done, name);
        const char *link = link_at(tree, next);
        if (!link) {
            done = next;
            continue;
        }
        if (++link_count > MOST_LINKS)
            tq_vnode_give_up("the image has a loop of links at %s", path);
        if (*link == '/')
            *done = 0;
        rest = tq_vnode_text("%s/%s", link, rest ? rest : "");
    }
    return done;
}

static bool has_mount_point(const struct tree *tree, const struct tq_bind *bind)
{
    struct stat source, target;
    return stat(bind->source, &source) == 0 && stat(outside(tree, bind->target), &target) == 0 &&
           S_ISDIR(source.st_mode) == S_ISDIR(target.st_mode);
}

static void add_entries(struct tree *tree, const char *folder);

static void add_entry(struct tree *tree, const char *path)
{
    bool lacks_point = false;
    for (size_t i = 0; i < tree->outermost.count; i++) {
        const struct tq_bind *bind = &tree->outermost.items[i];
        if (strcmp(bind->target, path) == 0)
            return;
        lacks_point |= tq_lies_below(bind->target, path) && !has_mount_point(tree, bind);
    }
    const char *link = link_at(tree, path);
    if (link)
        tq_vnode_words_add(tree->words, "--symlink", link, path, NULL);
    else if (lacks_point)
        add_entries(tree, path);
    else
        tq_vnode_words_add(tree->words, tree->binding, outside(tree, path), *path ? path : "/",
                           NULL);
}

static void add_entries(struct tree *tree, const char *folder)
{
    DIR *listing = opendir(outside(tree, folder));
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_entry(tree, tq_vnode_text("%s/%s", folder, entry->d_name));
    closedir(listing);
}

static const char *read_inside(const struct tree *tree, const char *path)
{
    return tq_vnode_read(outside(tree, resolved(tree, path)));
}

static void add_system(tq_view *view)
{
    static const char *const paths[] = { "/dev", "/proc", "/sys" };
    for (size_t i = 0; i < TQ_COUNT_OF(paths); i++)
        tq_view_add(view, paths[i], paths[i], false);
    if (access("/etc/resolv.conf", R_OK) == 0)
        tq_view_add(view, "/etc/resolv.conf", "/etc/resolv.conf", true);
}

/* The same binds, at the places to which the root's links lead. */
static tq_view resolved_view(const struct tree *tree, const tq_view *view)
{
    tq_view placed = { 0 };
    for (size_t i = 0; i < view->count; i++) {
        const struct tq_bind *bind = &view->items[i], *top = bind;
        for (const struct tq_bind *outer;
             (outer = tq_view_outer(view, (size_t)(top - view->items)));)
            top = outer;
        tq_view_add(
            &placed, bind->source,
            tq_vnode_text("%s%s", resolved(tree, top->target), bind->target + strlen(top->target)),
            bind->is_read_only);
    }
    return placed;
}

void tq_bubblewrap_words(const struct tq_vnode *vnode, tq_view *view, tq_words *words)
{
    struct tree tree = {
        .root = vnode->image ? vnode->image : "",
        .binding = vnode->image ? "--ro-bind" : "--dev-bind-try",
        .words = words,
    };
    const char *what_needs = vnode->image ? "a root folder" : vnode->is_host ? "a host" : "a mount";
    tq_vnode_words_add(words, tq_helper_need("bwrap", what_needs, "bubblewrap"), NULL);
    if (vnode->image) {
        tq_view_add_accounts(view, vnode, read_inside(&tree, "/etc/passwd"),
                             read_inside(&tree, "/etc/group"));
        add_system(view);
    }
    tq_view placed = resolved_view(&tree, view);
    bool is_whole = true;
    for (size_t i = 0; i < placed.count; i++) {
        const struct tq_bind *bind = &placed.items[i];
        if (tq_view_outer(&placed, i))
            continue;
        tq_view_add(&tree.outermost, bind->source, bind->target, bind->is_read_only);
        is_whole &= has_mount_point(&tree, bind);
    }
    add_entry(&tree, "");
    tq_view_make_mount_points(&placed);
    for (size_t i = 0; i < placed.count; i++)
        tq_vnode_words_add(words, placed.items[i].is_read_only ? "--ro-bind" : "--dev-bind",
                           placed.items[i].source, placed.items[i].target, NULL);
    if (!is_whole)
        tq_vnode_words_add(words, "--remount-ro", "/", NULL);
    tq_vnode_words_add(words, "--chdir", "/", "--", NULL);
    free(tree.outermost.items);
    free(placed.items);
}
