/* Finding and using cgroups, against folders that stand in for the kernel's. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/launcher/emptying.h"
#include "live/local/hierarchy.h"
#include "live/system.h"
#include "tests/support/test.h"

static char top[256];
static struct tq_hierarchy hierarchy;

static const char *at(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", top, name);
    return path;
}

static void put(const char *name, const char *text)
{
    char *path = strdup(at(name));
    REQUIRE(path);
    for (char *slash = path + strlen(top); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = 0;
        mkdir(path, 0755);
    }
    FILE *file = fopen(path, "w");
    free(path);
    REQUIRE(file);
    fputs(text, file);
    fclose(file);
}

static bool holds(const char *name, const char *wanted)
{
    char text[256];
    return tq_read_small_file(at(name), text, sizeof text) && strcmp(text, wanted) == 0;
}

static void set_up(void)
{
    snprintf(top, sizeof top, "%s.d", test_text_file("cgroups", ""));
    REQUIRE(mkdir(top, 0755) == 0);
}

static void tear_down(void)
{
    char before[PATH_MAX];
    REQUIRE(getcwd(before, sizeof before));
    tq_empty_folder(top);
    REQUIRE(chdir(before) == 0);
    CU_ASSERT(rmdir(top) == 0);
}

static void claim(const char *mounts, const char *membership)
{
    tq_hierarchy_claim(&hierarchy, test_text_file("mountinfo", mounts),
                       test_text_file("membership", membership));
}

static bool lies_in(enum tq_controller controller, const char *name)
{
    const char *parent = hierarchy.cgroup.parents[controller];
    return parent && strcmp(parent, at(name)) == 0;
}

/* The server alone, unless `others` lists more. */
static void claim_service(const char *own, const char *controllers, const char *others)
{
    char text[1024];
    snprintf(text, sizeof text, "%d\n%s", getpid(), others);
    put("service/cgroup.procs", text);
    put("service/cgroup.type", "domain\n");
    put("service/cgroup.controllers", controllers);
    put("service/cgroup.subtree_control", "");
    put("service/" TQ_SERVER_CGROUP "/cgroup.procs", "");
    snprintf(text, sizeof text,
             "22 1 0:5 / /proc rw - proc proc rw\n"
             "30 24 0:26 / %s rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n",
             top);
    claim(text, own);
}

TEST(v1_is_found_beneath_a_containers_root_and_with_joint_mounts)
{
    char mounts[2048];
    set_up();
    put("cpu,cpuacct/cgroup.procs", "");
    put("cpuset/cgroup.procs", "");
    put("memory/inner/cgroup.procs", "");
    snprintf(mounts, sizeof mounts,
             "1 0 0:1 / %s/cpuset rw - cgroup cgroup rw,cpuset\n"
             "2 0 0:2 /docker/a %s/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
             "3 0 0:3 /docker/a %s/wrong rw - cgroup cgroup rw,memory\n"
             "4 0 0:3 /docker/ab %s/memory rw - cgroup cgroup rw,memory\n",
             top, top, top, top);
    claim(mounts, "3:cpuset:/\n2:cpu,cpuacct:/docker/a\n1:memory:/docker/ab/inner\n0::/\n");
    CU_ASSERT(!hierarchy.cgroup.is_v2 && !hierarchy.cgroup.parents[TQ_CONTROLS_FREEZING]);
    CU_ASSERT(lies_in(TQ_CONTROLS_CORES, "cpu,cpuacct"));
    CU_ASSERT(lies_in(TQ_CONTROLS_MEMORY, "memory/inner"));
    CU_ASSERT(tq_cgroup_has_own_folder(&hierarchy.cgroup, TQ_CONTROLS_CPU_TIME));
    CU_ASSERT(!tq_cgroup_has_own_folder(&hierarchy.cgroup, TQ_CONTROLS_CORES));
    tear_down();
}

TEST(under_v2_the_server_moves_aside_and_comes_back_only_if_no_job_is_left)
{
    char self[32];
    set_up();
    claim_service("0::/service\n", "cpuset cpu io memory pids\n", "");
    CU_ASSERT(hierarchy.cgroup.is_v2 && lies_in(TQ_CONTROLS_MEMORY, "service"));
    CU_ASSERT(holds("service/" TQ_SERVER_CGROUP "/cgroup.procs", "0"));
    CU_ASSERT(holds("service/cgroup.subtree_control", "+memory +cpu "));
    snprintf(self, sizeof self, "%d\n", getpid());
    put("service/" TQ_SERVER_CGROUP "/cgroup.procs", self);
    put("service/cgroup.procs", "");
    put("service/cgroup.subtree_control", "");
    put("service/cgroup.stat", "nr_descendants 2\n");
    tq_hierarchy_release(&hierarchy);
    CU_ASSERT(holds("service/cgroup.subtree_control", "") && holds("service/cgroup.procs", ""));
    put("service/cgroup.stat", "nr_descendants 1\n");
    tq_hierarchy_release(&hierarchy);
    CU_ASSERT(holds("service/cgroup.subtree_control", "-memory -cpu"));
    CU_ASSERT(holds("service/cgroup.procs", "0"));
    tear_down();
}

TEST(a_server_that_systemd_has_put_aside_stays_there)
{
    set_up();
    claim_service("0::/service/" TQ_SERVER_CGROUP "\n", "cpuset memory\n", "");
    CU_ASSERT(lies_in(TQ_CONTROLS_MEMORY, "service") && !lies_in(TQ_CONTROLS_CORES, "service"));
    CU_ASSERT(holds("service/cgroup.subtree_control", "+memory ") && !hierarchy.has_moved);
    tear_down();
}

TEST(a_shared_v2_cgroup_still_freezes_and_says_why_it_limits_nothing)
{
    set_up();
    claim_service("0::/service\n", "cpu memory\n", "1\n");
    CU_ASSERT(lies_in(TQ_CONTROLS_FREEZING, "service") && !lies_in(TQ_CONTROLS_MEMORY, "service"));
    CU_ASSERT(holds("service/cgroup.subtree_control", ""));
    ASSERT_CONTAINS(hierarchy.obstacle, "other processes");
    tear_down();
}

TEST(v2_is_limited_frozen_and_measured_by_its_own_files)
{
    static const char *const written[] = { "job/cpu.max",         "job/memory.max",
                                           "job/memory.swap.max", "job/memory.oom.group",
                                           "job/cgroup.freeze",   "job/cgroup.procs" };
    static const char *const wanted[] = { "150000", "67108864", "0", "1", "1", "0" };
    const size_t count = sizeof written / sizeof *written;
    set_up();
    const struct tq_cgroup cgroup = { true, { top, top, top, top }, "job" };
    CU_ASSERT(tq_cgroup_make(&cgroup) && tq_cgroup_peak_bytes(&cgroup) == -1);
    CU_ASSERT(!tq_cgroup_limit(&cgroup, 1500, 64));
    for (size_t i = 0; i < count; i++)
        put(written[i], "");
    CU_ASSERT(tq_cgroup_limit(&cgroup, 1500, 64));
    CU_ASSERT(tq_cgroup_join(&cgroup) && tq_cgroup_freeze(&cgroup, true));
    for (size_t i = 0; i < count; i++)
        CU_ASSERT(holds(written[i], wanted[i]));
    put("job/cpu.stat", "usage_usec 2500000\nuser_usec 1\n");
    put("job/memory.stat", "anon 1000\nfile 900000\nshmem 24\nanon_thp 7\n");
    put("job/memory.peak", "4096\n");
    put("job/memory.events", "max 9\noom 2\noom_kill 1\noom_group_kill 5\n");
    CU_ASSERT(tq_cgroup_cpu_ms(&cgroup) == 2500 && tq_cgroup_memory_bytes(&cgroup) == 1024);
    CU_ASSERT(tq_cgroup_peak_bytes(&cgroup) == 4096 && tq_cgroup_oom_kills(&cgroup) == 1);
    tear_down();
}
