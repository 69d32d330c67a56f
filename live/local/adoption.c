/* Taking up the attempts of an earlier server. Records are not synced when they are made, so only
 * within one boot does a missing record show that an attempt never began. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/local/local.h"
#include "live/system.h"

#define BOOT_FILE "boot"

void tq_local_check_boot(struct tq_local *local)
{
    char seen[TQ_BOOT_ID_SIZE] = { 0 };
    int fd = openat(local->folder, BOOT_FILE, O_RDONLY | O_CLOEXEC);
    tq_read_boot_id(local->boot_id);
    local->has_rebooted =
        fd < 0 || read(fd, seen, sizeof seen - 1) < 0 || strcmp(seen, local->boot_id) != 0;
    if (fd >= 0)
        close(fd);
}

/* If the write is lost, the next server takes it for a reboot, which runs nothing twice. */
void tq_local_settle_boot(struct tq_local *local)
{
    if (!local->has_rebooted || !local->is_adoption_over || local->lost_in_reboot_count)
        return;
    int fd = openat(local->folder, BOOT_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    size_t length = strlen(local->boot_id);
    local->has_rebooted =
        !tq_write_fully(fd, local->boot_id, length) || ftruncate(fd, (off_t)length) != 0;
    close(fd);
}

/* It also fetches the orders of one that has begun. */
static bool has_never_begun(struct tq_local_attempt *attempt)
{
    const struct tq_local *local = attempt->local;
    int fd = tq_local_open_record(local, attempt->id, O_RDONLY);
    if (fd < 0)
        return errno == ENOENT && !local->has_rebooted;
    struct tq_record_front front;
    struct stat status;
    bool is_never = flock(fd, LOCK_EX | LOCK_NB) == 0;
    if (tq_record_read_front(fd, &front)) {
        attempt->orders = front.orders;
        is_never &= front.report.stage == TQ_STAGE_BRIEFED &&
                    strcmp(front.heading.boot_id, local->boot_id) == 0;
    } else {
        tq_record_read_orders(fd, &attempt->orders);
        is_never &=
            !local->has_rebooted && fstat(fd, &status) == 0 && status.st_size < (off_t)sizeof front;
    }
    close(fd);
    return is_never;
}

enum tq_finding tq_local_adopt(struct tq_local *local, uint64_t id)
{
    struct tq_local_attempt *attempt = tq_local_find(local, id);
    if (attempt) {
        attempt->is_unwanted = false;
        if (attempt->state == TQ_LOCAL_TOLD)
            attempt->state = TQ_LOCAL_ENDED;
        tq_local_wake_within(local, 0);
        return TQ_FOUND_BEGUN;
    }
    attempt = tq_local_add(local, id);
    if (!attempt) {
        tq_local_notice(local, "a running job cannot be adopted: out of memory");
        return TQ_FOUND_BEGUN;
    }
    if (has_never_begun(attempt)) {
        tq_local_remove_record(local, id);
        tq_local_drop(attempt);
        return TQ_FOUND_NEVER_BEGUN;
    }
    tq_local_examine(attempt);
    attempt->is_lost_in_reboot = local->has_rebooted && attempt->outcome != TQ_OUTCOME_UNKNOWN;
    local->lost_in_reboot_count += attempt->is_lost_in_reboot;
    if (attempt->watch && !attempt->child) {
        attempt->orders.is_adopted = !attempt->orders.is_adopted;
        tq_local_send_orders(attempt);
    }
    return TQ_FOUND_BEGUN;
}

/* Mostly they are of ends that were stored just before a crash. */
static void forget_unknown_records(struct tq_local *local)
{
    DIR *folder = opendir(local->folder_path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t id;
        if (!tq_parse_integer(entry->d_name, strlen(entry->d_name), &id) ||
            tq_local_find(local, (uint64_t)id))
            continue;
        tq_local_adopt(local, (uint64_t)id);
        struct tq_local_attempt *attempt = tq_local_find(local, (uint64_t)id);
        if (attempt)
            tq_local_forget(attempt);
    }
    closedir(folder);
}

/* The cgroup of an attempt that has yet to start its job is empty too. */
static void sweep_cgroups(const struct tq_local *local)
{
    struct tq_arena arena = { 0 };
    const char **kept = tq_arena_alloc(&arena, local->attempts.count * sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < local->attempts.count; i++) {
        const struct tq_local_attempt *attempt = local->attempts.items[i];
        struct tq_arena briefings = { 0 };
        struct tq_record_front front;
        struct tq_briefing briefing;
        int fd = attempt->state < TQ_LOCAL_ENDED
                     ? tq_local_open_record(local, attempt->id, O_RDONLY)
                     : -1;
        if (fd >= 0 && tq_record_read_front(fd, &front) &&
            tq_record_read_briefing(fd, &front.heading, &briefing, &briefings) &&
            briefing.cgroup.name) {
            kept[count] = tq_arena_copy(&arena, briefing.cgroup.name, strlen(briefing.cgroup.name));
            count += kept[count] != NULL;
        }
        if (fd >= 0)
            close(fd);
        tq_arena_free(&briefings);
    }
    if (kept)
        tq_cgroup_pool_sweep(&local->cgroups, kept, count);
    tq_arena_free(&arena);
}

void tq_local_adopted_all(struct tq_local *local)
{
    forget_unknown_records(local);
    if (!local->is_adoption_over)
        sweep_cgroups(local);
    local->is_adoption_over = true;
    tq_local_settle_boot(local);
}
