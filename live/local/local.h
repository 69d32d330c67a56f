/* What the local executor's files share. In the state folder it has `attempts`, which holds a
 * record for each attempt, a note for each shared scratch folder, and the boot id that it last saw.
 */
#ifndef TQ_LIVE_LOCAL_LOCAL_H
#define TQ_LIVE_LOCAL_LOCAL_H

#include "core/base/table.h"
#include "live/brief/brief.h"
#include "live/executor.h"
#include "live/launcher/record.h"
#include "live/local/cgroup_pool.h"
#include "live/local/groups.h"
#include "live/local/launchers.h"
#include "live/process_watch.h"

#define TQ_RECORDS_FOLDER "attempts"
#define TQ_LOOK_AGAIN_MS 250

enum tq_local_state {
    TQ_LOCAL_PENDING,   /* its record cannot be written yet, or its launcher started */
    TQ_LOCAL_WATCHED,   /* its launcher is */
    TQ_LOCAL_UNWATCHED, /* its record is looked at again and again */
    TQ_LOCAL_ENDED,
    TQ_LOCAL_TOLD,
};

struct tq_local_attempt {
    struct tq_local *local;
    uint64_t id, job;
    enum tq_local_state state;
    struct tq_orders orders;
    bool has_unsent_orders;
    struct tq_process_watch *watch;
    pid_t child; /* a launcher that this server has yet to reap */
    /* While it is pending: */
    char *record;
    size_t record_size;
    char *scratch_note; /* NULL unless it shares its scratch folder, which has no note yet */
    struct tq_lent_cgroup cgroup;
    bool has_cgroup; /* of the pool, so that it may come back */
    bool reuses_cgroup;
    int recoveries;
    /* An end that no record tells; else TQ_OUTCOME_UNKNOWN. */
    enum tq_outcome outcome;
    const char *message;    /* a constant */
    bool is_lost_in_reboot; /* and has no record */
    bool is_unwanted;       /* the server does not know it, so its end is not told */
    bool lacks_annex;       /* false also if that is not known, as after an adoption */
};

struct tq_local {
    struct tq_executor_setting setting;
    const struct tq_deployment *deployment;
    int folder;
    char folder_path[PATH_MAX], launcher_path[PATH_MAX];
    char boot_id[TQ_BOOT_ID_SIZE];
    bool has_rebooted;     /* and not all that was lost by it is known to be on disk */
    bool is_adoption_over; /* the first */
    size_t lost_in_reboot_count;
    uint8_t secret[TQ_SCRATCH_SECRET_SIZE];
    int64_t pid, machine_cores;
    bool is_oom_shielded, is_site_oversized;
    const char *default_scratch, *visible_gpus; /* the second may be NULL */
    TQ_ARRAY(struct tq_local_attempt *) attempts;
    struct tq_table places; /* in `attempts`, from 1, by id */
    TQ_ARRAY(struct tq_scratch_removal *) removals;
    struct tq_cgroup_pool cgroups;
    struct tq_groups_cache groups;
    TQ_ARRAY(char *) notices; /* that are yet to be told */
    bool has_told_of_delay;
    uv_timer_t timer;
};

/* attempts.c */

struct tq_local_attempt *tq_local_find(const struct tq_local *local, uint64_t id);

/* It takes the place of any of that id. NULL without memory. */
struct tq_local_attempt *tq_local_add(struct tq_local *local, uint64_t id);

/* Frees it, and leaves its record. */
void tq_local_drop(struct tq_local_attempt *attempt);

/* Removes its record too. One that has not ended is stopped first. */
void tq_local_forget(struct tq_local_attempt *attempt);

/* Returns a descriptor, or -1 with errno set. */
int tq_local_open_record(const struct tq_local *local, uint64_t id, int flags);
void tq_local_remove_record(const struct tq_local *local, uint64_t id);
bool tq_local_read_record(const struct tq_local_attempt *attempt, struct tq_record_front *front);

/* Brings `attempt->orders` to its launcher. */
void tq_local_send_orders(struct tq_local_attempt *attempt);

void tq_local_stop(struct tq_local_attempt *attempt, int64_t grace_ms, int64_t kill_delay_ms,
                   bool checkpoints);

/* timer.c: all that is told comes from the loop. */

void tq_local_wake_within(struct tq_local *local, uint64_t delay_ms);
void tq_local_notice(struct tq_local *local, const char *format, ...) TQ_PRINTF(2, 3);

/* local_briefing.c: the bytes of the attempt's record, or NULL without memory. */

char *tq_local_brief(struct tq_local_attempt *attempt, const struct tq_launch *launch,
                     size_t *size);

/* start.c */

void tq_local_start(struct tq_local *local, const struct tq_launch *launch);
void tq_local_try_start(struct tq_local_attempt *attempt);

/* following.c */

/* Watches the launcher that has just been started. */
void tq_local_follow_child(struct tq_local_attempt *attempt, pid_t child);

/* For one that is not watched: finds from its record and its lock what state it is in. */
void tq_local_examine(struct tq_local_attempt *attempt);

/* An end that no launcher will report. `message` may be NULL. */
void tq_local_end(struct tq_local_attempt *attempt, enum tq_outcome outcome, const char *message);

/* Of one that has ended; only from the loop. It may be freed by then. */
void tq_local_tell(struct tq_local_attempt *attempt);

bool tq_local_measure(const struct tq_local_attempt *attempt, struct tq_use *use, json_t **samples);

/* Before the server exits: it leaves nothing for the server to do. */
void tq_local_leave(struct tq_local_attempt *attempt);

/* adoption.c */

void tq_local_check_boot(struct tq_local *local);
enum tq_finding tq_local_adopt(struct tq_local *local, uint64_t id);
void tq_local_adopted_all(struct tq_local *local);

/* Notes this boot as seen, once nothing depends on the last. */
void tq_local_settle_boot(struct tq_local *local);

/* shared_scratch.c */

/* The folder in which jobs get theirs. */
const char *tq_local_scratch_root(const struct tq_local *local);

/* A new folder's path, for the attempt of that id, or with 0 for the whole job. */
bool tq_local_scratch_path(const struct tq_local *local, uint64_t job, uint64_t id,
                           char path[PATH_MAX]);

/* The path of the job's folder. If it is a new one, the attempt gets a note to write. */
bool tq_local_shared_scratch(struct tq_local_attempt *attempt, uid_t owner, char path[PATH_MAX]);
bool tq_local_write_scratch_note(const struct tq_local_attempt *attempt);

void tq_local_close_job(struct tq_local *local, uint64_t job);
void tq_local_visit_open_jobs(void *self, void (*visit)(void *asker, uint64_t job), void *asker);
void tq_local_leave_removals(struct tq_local *local);

#endif
