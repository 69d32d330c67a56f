#include "live/batch/logbook.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/table.h"
#include "live/system.h"

/* An entry lasts until one is written whose place is a multiple of this away.
 */
#define ENTRY_COUNT 4096

struct entry {
    uint64_t hash;
    int32_t outcome, exit_code, signal, pid;
    int64_t ran_ms, cpu_ms, peak_memory_mib;
    int64_t written_ms;
};

static uint64_t hash_of(const struct tq_logbook_key *key)
{
    return tq_hash_text(tq_hash_word(0, key->slurm_id), key->folder);
}

/* False also if another user has taken the file's name. */
static bool move_entry(const struct tq_logbook_key *key, struct entry *entry, bool writes)
{
    char name[32];
    snprintf(name, sizeof name, "/twinq-begun-%u", key->uid);
    int fd = shm_open(name, O_NONBLOCK | (writes ? O_RDWR | O_CREAT : O_RDONLY), 0600);
    if (fd < 0)
        return false;
    off_t offset = (off_t)(key->place % ENTRY_COUNT * sizeof *entry);
    struct stat status;
    bool is_moved = fstat(fd, &status) == 0 && status.st_uid == key->uid &&
                    (writes ? pwrite(fd, entry, sizeof *entry, offset)
                            : pread(fd, entry, sizeof *entry, offset)) == sizeof *entry;
    close(fd);
    return is_moved;
}

bool tq_logbook_read(const struct tq_logbook_key *key, struct tq_launcher_report *end)
{
    struct entry entry;
    if (!key->folder || !move_entry(key, &entry, false) || entry.hash != hash_of(key))
        return false;
    *end = (struct tq_launcher_report){ .stage = TQ_STAGE_ENDED,
                                        .outcome = entry.outcome,
                                        .exit_code = entry.exit_code,
                                        .signal = entry.signal,
                                        .pid = entry.pid,
                                        .use = { .ran_ms = entry.ran_ms, .cpu_ms = entry.cpu_ms },
                                        .peak_memory_mib = entry.peak_memory_mib };
    return true;
}

bool tq_logbook_is_blank(const struct tq_logbook_key *key, int64_t since_ms)
{
    struct entry entry;
    return !move_entry(key, &entry, false) || entry.written_ms < since_ms;
}

void tq_logbook_write(const struct tq_logbook_key *key, const struct tq_launcher_report *end)
{
    if (key->folder)
        move_entry(key,
                   &(struct entry){ hash_of(key), end->outcome, end->exit_code, end->signal,
                                    (int32_t)end->pid, end->use.ran_ms, end->use.cpu_ms,
                                    end->peak_memory_mib, tq_read_clock_ms(CLOCK_REALTIME) },
                   true);
}
