#include "live/local/hierarchy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/system.h"

#define V2 ""
#define LIST_SIZE 256

static const char *const v1_names[TQ_CONTROLLER_COUNT] = {
    [TQ_CONTROLS_FREEZING] = "freezer",
    [TQ_CONTROLS_CPU_TIME] = "cpuacct",
    [TQ_CONTROLS_CORES] = "cpu",
    [TQ_CONTROLS_MEMORY] = "memory",
};

static bool lists(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *next = list; *next; next += strspn(next, ", \n")) {
        size_t span = strcspn(next, ", \n");
        if (span == length && strncmp(next, name, length) == 0)
            return true;
        next += span;
    }
    return false;
}

/* A line is ID:CONTROLLERS:PATH, and v2's has no controllers. */
static bool find_own_path(const char *membership, const char *controller, char path[PATH_MAX])
{
    FILE *file = fopen(membership, "re");
    bool is_found = false;
    for (char line[PATH_MAX]; file && !is_found && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *own = strsep(&rest, "\n");
        is_found = own && (*controller ? lists(controllers, controller) : !*controllers);
        if (is_found)
            snprintf(path, PATH_MAX, "%s", own);
    }
    if (file)
        fclose(file);
    return is_found;
}

/* A container's mount may show only the part of the hierarchy from `root` down. */
static bool place_in_mount(char *line, const char *controller, const char *own,
                           char folder[PATH_MAX])
{
    char *kind = strstr(line, " - "), *field[5];
    const char *wanted = *controller ? " - cgroup " : " - cgroup2 ";
    if (!kind || strncmp(kind, wanted, strlen(wanted)) != 0 ||
        (*controller && !lists(strrchr(kind, ' ') + 1, controller)))
        return false;
    for (int i = 0; i < 5; i++)
        if (!(field[i] = strsep(&line, " ")))
            return false;
    const char *root = field[3], *mount_point = field[4];
    size_t skipped = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(own, root, skipped) != 0 || (own[skipped] && own[skipped] != '/'))
        return false;
    const char *below = strcmp(own + skipped, "/") == 0 ? "" : own + skipped;
    return snprintf(folder, PATH_MAX, "%s%s", mount_point, below) < PATH_MAX;
}

static bool find_own_folder(const char *mounts, const char *membership, const char *controller,
                            char folder[PATH_MAX])
{
    char own[PATH_MAX], *line = NULL;
    FILE *file = find_own_path(membership, controller, own) ? fopen(mounts, "re") : NULL;
    bool is_found = false;
    for (size_t room = 0; file && !is_found && getline(&line, &room, file) > 0;)
        is_found = place_in_mount(line, controller, own, folder);
    free(line);
    if (file)
        fclose(file);
    return is_found;
}

static const char *in(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        *path = 0;
    return path;
}

static bool may_write(struct tq_hierarchy *hierarchy, const char *folder)
{
    char path[PATH_MAX];
    if (access(folder, W_OK) == 0 && access(in(path, folder, "cgroup.procs"), W_OK) == 0)
        return true;
    hierarchy->obstacle = "the server may not make cgroups beneath its own";
    return false;
}

static bool is_only_member(const char *folder, const char *file)
{
    char path[PATH_MAX], members[LIST_SIZE], self[LIST_SIZE];
    snprintf(self, sizeof self, "%d\n", getpid());
    return tq_read_small_file(in(path, folder, file), members, sizeof members) &&
           strcmp(members, self) == 0;
}

static void move_back(const char *folder)
{
    char path[PATH_MAX];
    if (tq_write_small_file(in(path, folder, "cgroup.procs"), "0"))
        rmdir(in(path, folder, TQ_SERVER_CGROUP));
}

static bool move_aside(struct tq_hierarchy *hierarchy, const char *folder)
{
    char path[PATH_MAX];
    if (!is_only_member(folder, "cgroup.procs")) {
        hierarchy->obstacle = "other processes share the server's cgroup; start it with "
                              "`systemd-run --scope -p Delegate=yes`, or as a service";
        return false;
    }
    hierarchy->has_moved =
        (mkdir(in(path, folder, TQ_SERVER_CGROUP), 0755) == 0 || errno == EEXIST) &&
        tq_write_small_file(in(path, folder, TQ_SERVER_CGROUP "/cgroup.procs"), "0");
    if (!hierarchy->has_moved)
        move_back(folder);
    return hierarchy->has_moved;
}

static void hand_down_controllers(struct tq_hierarchy *hierarchy, const char *folder, bool is_aside)
{
    char path[PATH_MAX], offered[LIST_SIZE] = "", change[LIST_SIZE];
    tq_read_small_file(in(path, folder, "cgroup.controllers"), offered, sizeof offered);
    bool has_memory = lists(offered, "memory"), has_cpu = lists(offered, "cpu");
    hierarchy->obstacle = "the server's cgroup is not given that controller";
    bool is_top = access(in(path, folder, "cgroup.type"), F_OK) != 0; /* which may hold any */
    if (!(has_memory || has_cpu) || !(is_top || is_aside || move_aside(hierarchy, folder)))
        return;
    snprintf(change, sizeof change, "%s%s", has_memory ? "+memory " : "", has_cpu ? "+cpu " : "");
    if (!tq_write_small_file(in(path, folder, "cgroup.subtree_control"), change))
        return;
    hierarchy->cgroup.parents[TQ_CONTROLS_MEMORY] = has_memory ? folder : NULL;
    hierarchy->cgroup.parents[TQ_CONTROLS_CORES] = has_cpu ? folder : NULL;
}

static void claim_v2(struct tq_hierarchy *hierarchy, char *folder)
{
    char *last = strrchr(folder, '/');
    bool is_aside = last && strcmp(last + 1, TQ_SERVER_CGROUP) == 0;
    if (is_aside)
        *last = 0;
    if (!may_write(hierarchy, folder))
        return;
    hierarchy->cgroup.is_v2 = true;
    hierarchy->cgroup.parents[TQ_CONTROLS_FREEZING] = folder;
    hierarchy->cgroup.parents[TQ_CONTROLS_CPU_TIME] = folder;
    hand_down_controllers(hierarchy, folder, is_aside);
}

void tq_hierarchy_claim(struct tq_hierarchy *hierarchy, const char *mounts, const char *membership)
{
    *hierarchy = (struct tq_hierarchy){ .obstacle = "no cgroup controller for that is mounted" };
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++)
        if (find_own_folder(mounts, membership, v1_names[c], hierarchy->folders[c]) &&
            may_write(hierarchy, hierarchy->folders[c]))
            hierarchy->cgroup.parents[c] = hierarchy->folders[c];
    if (!tq_hierarchy_is_usable(hierarchy) &&
        find_own_folder(mounts, membership, V2, hierarchy->folders[0]))
        claim_v2(hierarchy, hierarchy->folders[0]);
}

void tq_hierarchy_find_own(struct tq_hierarchy *hierarchy, const char *mounts,
                           const char *membership)
{
    *hierarchy = (struct tq_hierarchy){ .cgroup.name = "." };
    char *folder = hierarchy->folders[TQ_CONTROLS_MEMORY];
    hierarchy->cgroup.is_v2 =
        !find_own_folder(mounts, membership, v1_names[TQ_CONTROLS_MEMORY], folder);
    if (!hierarchy->cgroup.is_v2 || find_own_folder(mounts, membership, V2, folder))
        hierarchy->cgroup.parents[TQ_CONTROLS_MEMORY] = folder;
}

void tq_hierarchy_release(struct tq_hierarchy *hierarchy)
{
    const char *folder = hierarchy->folders[0];
    char path[PATH_MAX], counts[LIST_SIZE];
    if (!hierarchy->has_moved || !is_only_member(folder, TQ_SERVER_CGROUP "/cgroup.procs") ||
        !tq_read_small_file(in(path, folder, "cgroup.stat"), counts, sizeof counts) ||
        tq_number_after(counts, "nr_descendants ") != 1)
        return;
    tq_write_small_file(in(path, folder, "cgroup.subtree_control"), "-memory -cpu");
    move_back(folder);
}

bool tq_hierarchy_is_usable(const struct tq_hierarchy *hierarchy)
{
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++)
        if (hierarchy->cgroup.parents[c])
            return true;
    return false;
}
