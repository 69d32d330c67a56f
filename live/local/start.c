/* Starting an attempt. Its record is locked before a launcher exists, and stays so until that has
 * exited. So a record that is unlocked and not marked as begun never will be. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/local/local.h"
#include "live/system.h"

void tq_local_start(struct tq_local *local, const struct tq_launch *launch)
{
    struct tq_local_attempt *attempt = tq_local_add(local, launch->id);
    if (!attempt) {
        tq_local_notice(local, "job %" PRIu64 " cannot start: out of memory", launch->job);
        return;
    }
    attempt->job = launch->job;
    attempt->orders.allowed_ms = launch->allowed_ms;
    attempt->orders.kill_delay_ms = tq_min(launch->kill_delay_ms, TQ_UNLIMITED_MS);
    attempt->state = TQ_LOCAL_PENDING;
    attempt->record = tq_local_brief(attempt, launch, &attempt->record_size);
    if (attempt->record)
        tq_local_try_start(attempt);
    else
        tq_local_end(attempt, TQ_OUTCOME_FAILED, "the server has no memory to start it");
}

/* Returns the locked record, or -1 with errno set. */
static int write_record(struct tq_local_attempt *attempt)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL;
    if (attempt->scratch_note && !tq_local_write_scratch_note(attempt))
        return -1;
    int fd = tq_local_open_record(attempt->local, attempt->id, flags);
    if (fd < 0 && errno == EEXIST) {
        tq_local_remove_record(attempt->local, attempt->id);
        fd = tq_local_open_record(attempt->local, attempt->id, flags);
    }
    tq_record_revise(attempt->record, &attempt->orders);
    if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) == 0 &&
                   tq_write_fully(fd, attempt->record, attempt->record_size)))
        return fd;
    close(fd);
    return -1;
}

static void delay(struct tq_local_attempt *attempt, const char *deed, int error)
{
    struct tq_local *local = attempt->local;
    tq_local_remove_record(local, attempt->id);
    if (!local->has_told_of_delay)
        tq_local_notice(local, "job %" PRIu64 " waits to start until the server can %s: %s",
                        attempt->job, deed, strerror(error));
    local->has_told_of_delay = true;
    tq_local_wake_within(local, TQ_LOOK_AGAIN_MS);
}

void tq_local_try_start(struct tq_local_attempt *attempt)
{
    struct tq_local *local = attempt->local;
    int fd = write_record(attempt);
    if (fd < 0) {
        delay(attempt, "write its record", errno);
        return;
    }
    pid_t child = tq_spawn_launcher((const char *[]){ local->launcher_path, "run", NULL }, fd);
    int error = errno;
    close(fd);
    /* No such failure is the job's fault: the program may be in the middle of an upgrade. */
    if (child < 0) {
        delay(attempt, "run twinq-launch", error);
        return;
    }
    local->has_told_of_delay = false;
    free(attempt->record);
    attempt->record = NULL;
    tq_local_follow_child(attempt, child);
}
