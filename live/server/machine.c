#include "live/server/machine.h"
#include "live/brief/brief.h"

#include <errno.h>
#include <glob.h>
#include <hwloc.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "core/site.h"

#define PCI_NVIDIA 0x10de
#define PCI_AMD 0x1002
#define PCI_VGA 0x0300
#define PCI_3D 0x0302
#define PCI_OTHER_DISPLAY 0x0380
#define PCI_ACCELERATOR 0x1200

/* How many positive numbers the file starts with, up to two. "max" and -1 are no limit. */
static int read_limit(const char *folder, const char *name, int64_t numbers[2])
{
    char path[PATH_MAX + 32], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *at = fgets(text, sizeof text, file);
    fclose(file);
    int count = 0;
    while (at && count < 2 && (numbers[count] = strtoll(at, &at, 10)) > 0)
        count++;
    return count;
}

static void bound_by_cgroup(struct tq_resources *capacity, const char *folder)
{
    int64_t limit[3], *of = capacity->of;
    if (read_limit(folder, "memory.max", limit) ||
        read_limit(folder, "memory.limit_in_bytes", limit))
        of[TQ_MEMORY_MIB] = tq_min(of[TQ_MEMORY_MIB], limit[0] >> 20);
    if (read_limit(folder, "cpu.max", limit) == 2 ||
        (read_limit(folder, "cpu.cfs_quota_us", limit) &&
         read_limit(folder, "cpu.cfs_period_us", limit + 1)))
        of[TQ_MILLICORES] = tq_min(of[TQ_MILLICORES], tq_divide_up(limit[0], limit[1]) * TQ_MILLI);
}

void tq_machine_bound_by_cgroups(struct tq_resources *capacity, const char *membership,
                                 const char *root)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return;
    /* As "4:cpu,cpuacct:/user.slice", or for version 2 "0::/user.slice". */
    for (char line[PATH_MAX], folder[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        (void)strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || snprintf(folder, sizeof folder, "%s/%s%s", root, controllers,
                              strsep(&rest, "\n")) >= PATH_MAX)
            continue;
        for (; strlen(folder) > strlen(root); *strrchr(folder, '/') = '\0')
            bound_by_cgroup(capacity, folder);
    }
    fclose(file);
}

static int64_t count_threads(hwloc_topology_t topology)
{
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    if (!usable)
        return 1;
    if (hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(usable);
    hwloc_bitmap_and(usable, usable, hwloc_topology_get_allowed_cpuset(topology));
    int64_t count = hwloc_bitmap_weight(usable);
    hwloc_bitmap_free(usable);
    return tq_max(count, 1);
}

static int64_t count_by_plugin(hwloc_topology_t topology, const char *prefix)
{
    int64_t count = 0;
    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_osdev(topology, device));)
        count += device->name && strncmp(device->name, prefix, strlen(prefix)) == 0;
    return count;
}

static int64_t count_on_bus(hwloc_topology_t topology, unsigned vendor, unsigned pci_class)
{
    int64_t count = 0;
    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_pcidev(topology, device));)
        count +=
            device->attr->pcidev.vendor_id == vendor && device->attr->pcidev.class_id == pci_class;
    return count;
}

static int64_t count_usable_files(const char *pattern)
{
    glob_t found = { 0 };
    int64_t count = 0;
    (void)glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += access(found.gl_pathv[i], R_OK | W_OK) == 0;
    globfree(&found);
    return count;
}

/* Without hwloc's plugins, the bus shows cards that have no driver, or that a container is not
 * given. The drivers' device files tell which of them can be used. */
static int64_t count_for_cuda(hwloc_topology_t topology)
{
    int64_t count = tq_max(count_by_plugin(topology, "cuda"), count_by_plugin(topology, "nvml"));
    if (count)
        return count;
    if (hwloc_topology_is_thissystem(topology))
        return count_usable_files("/dev/nvidia[0-9]*");
    return count_on_bus(topology, PCI_NVIDIA, PCI_3D) + count_on_bus(topology, PCI_NVIDIA, PCI_VGA);
}

static int64_t count_for_rocm(hwloc_topology_t topology)
{
    int64_t count = count_by_plugin(topology, "rsmi");
    if (count)
        return count;
    count = count_on_bus(topology, PCI_AMD, PCI_OTHER_DISPLAY) +
            count_on_bus(topology, PCI_AMD, PCI_ACCELERATOR);
    if (!hwloc_topology_is_thissystem(topology))
        return count;
    return count_usable_files("/dev/kfd") ? tq_min(count, count_usable_files("/dev/dri/renderD*"))
                                          : 0;
}

static void count_all(hwloc_topology_t topology, struct tq_resources *capacity)
{
    /* A job is given GPUs by number, which means nothing across two makers. */
    int64_t gpus = count_for_cuda(topology);
    *capacity = (struct tq_resources){ 0 };
    capacity->of[TQ_MILLICORES] = count_threads(topology) * TQ_MILLI;
    capacity->of[TQ_MEMORY_MIB] = (int64_t)(hwloc_get_root_obj(topology)->total_memory >> 20);
    capacity->of[TQ_MILLIGPUS] =
        tq_min(gpus ? gpus : count_for_rocm(topology), TQ_MAX_GPUS_PER_NODE) * TQ_MILLI;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        capacity->of[TQ_MILLIGPUS] =
            tq_min(capacity->of[TQ_MILLIGPUS], tq_count_visible_gpus(visible) * TQ_MILLI);
    if (hwloc_topology_is_thissystem(topology))
        tq_machine_bound_by_cgroups(capacity, "/proc/self/cgroup", "/sys/fs/cgroup");
}

int tq_machine_discover(struct tq_resources *capacity, struct tq_error *err)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return tq_out_of_memory(err);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    /* The first two would open X displays and load vendors' libraries. The third leaks its table of
     * names, and hwloc reads Linux's PCI devices without it. */
    static const char *const unwanted[] = { "gl", "opencl", "pci" };
    for (size_t i = 0; i < TQ_COUNT_OF(unwanted); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[i]);
    int status = hwloc_topology_load(topology);
    if (status == 0)
        count_all(topology, capacity);
    else
        (void)tq_failure(err, "hwloc cannot describe this machine (%s); give the site `nodes`",
                         strerror(errno));
    hwloc_topology_destroy(topology);
    return status;
}
