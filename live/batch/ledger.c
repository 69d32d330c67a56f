#include "live/batch/ledger.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/table.h"
#include "core/outcome.h"
#include "live/batch/children.h"

/* A job's entry lasts until one comes whose id is a multiple of this later. */
#define ENTRY_COUNT 4096

struct entry {
    uint64_t key;
    int64_t outcome, exit_code, signal, ran_ms, cpu_ms, peak_memory_mib;
};

static uint64_t key_of(const char *folder)
{
    return tq_hash_text(tq_hash_text(0, folder), tq_own_variable("SLURM_JOB_ID"));
}

/* At this job's entry. -1 also if another user has taken the name. */
static int open_ledger(void)
{
    char name[32];
    snprintf(name, sizeof name, "/twinq-begun-%u", geteuid());
    int fd = shm_open(name, O_RDWR | O_CREAT, 0600);
    size_t place = strtoul(tq_own_variable("SLURM_JOB_ID"), NULL, 10) % ENTRY_COUNT;
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                   lseek(fd, (off_t)(place * sizeof(struct entry)), SEEK_SET) >= 0))
        return fd;
    close(fd);
    return -1;
}

static bool move_entry(struct entry *entry, bool is_written)
{
    int fd = open_ledger();
    if (fd < 0)
        return false;
    ssize_t size = is_written ? write(fd, entry, sizeof *entry) : read(fd, entry, sizeof *entry);
    close(fd);
    return size == sizeof *entry;
}

bool tq_ledger_enter(const char *folder, struct tq_launcher_report *end)
{
    struct entry entry;
    if (!move_entry(&entry, false) || entry.key != key_of(folder)) {
        entry = (struct entry){ .key = key_of(folder),
                                .outcome = TQ_OUTCOME_NODE_FAILED,
                                .exit_code = -1 };
        move_entry(&entry, true);
        return true;
    }
    *end = (struct tq_launcher_report){ .stage = TQ_STAGE_ENDED,
                                        .outcome = (int32_t)entry.outcome,
                                        .exit_code = (int32_t)entry.exit_code,
                                        .signal = (int32_t)entry.signal,
                                        .use = { .ran_ms = entry.ran_ms, .cpu_ms = entry.cpu_ms },
                                        .peak_memory_mib = entry.peak_memory_mib };
    if (end->outcome == TQ_OUTCOME_NODE_FAILED)
        snprintf(end->message, sizeof end->message, "Slurm forgot that it had begun, and ended it");
    return false;
}

void tq_ledger_enter_end(const char *folder, const struct tq_launcher_report *end)
{
    struct entry entry;
    if (!move_entry(&entry, false) || entry.key != key_of(folder))
        return;
    entry = (struct entry){ entry.key,       end->outcome,    end->exit_code,      end->signal,
                            end->use.ran_ms, end->use.cpu_ms, end->peak_memory_mib };
    move_entry(&entry, true);
}
