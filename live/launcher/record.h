/* An attempt's record: the one file that a server and a launcher share. The server writes it whole
 * before the start, so all later writes go to room that is already there. Whoever holds its flock
 * is in charge of the attempt: the server takes the lock, and the launcher inherits it.
 *
 * It is a heading, the server's orders, the launcher's report, the briefing, and perhaps an annex.
 * Each part has one writer and a checksum, so a reader never acts on half of a write. */
#ifndef TQ_LIVE_LAUNCHER_RECORD_H
#define TQ_LIVE_LAUNCHER_RECORD_H

#include <signal.h>

#include "live/launcher/briefing.h"

/* The launcher finds its record under this descriptor, and is told of new orders by this signal. */
#define TQ_RECORD_FD 3
#define TQ_ORDERS_SIGNAL SIGUSR1

/* Messages of attempts that are lost. */
#define TQ_LOST_IN_REBOOT "the machine was restarted while it ran"
#define TQ_LOST_LAUNCHER "its launcher was killed"

#define TQ_BOOT_ID_SIZE 40
#define TQ_MOST_SAMPLES 100
#define TQ_MOST_PENDING_SIGNALS 32

/* Among those signals: the stop that follows is for a failure on another machine. */
#define TQ_FAILED_ELSEWHERE 255

struct tq_heading {
    uint64_t format;
    char boot_id[TQ_BOOT_ID_SIZE];
    uint64_t briefing_size, briefing_check;
    uint64_t check;
};

/* They say what should be, so repeating one does nothing. Times are by tq_steady_ms. */
struct tq_orders {
    int64_t allowed_ms, kill_delay_ms;
    int64_t term_at_ms, kill_at_ms;           /* TQ_NEVER_MS until it is stopped */
    uint8_t signals[TQ_MOST_PENDING_SIGNALS]; /* a ring */
    uint32_t signal_count;                    /* ever */
    bool checkpoints, is_suspended;
    bool is_alone;   /* the server that started it has gone */
    bool is_adopted; /* by a later server, which toggles this */
    uint64_t check;
};

enum tq_stage {
    TQ_STAGE_BRIEFED,
    TQ_STAGE_BEGUN,   /* written before anything is run */
    TQ_STAGE_RUNNING, /* the job's own processes */
    TQ_STAGE_ENDED,   /* the outcome is known */
    TQ_STAGE_CLEARED, /* and nothing is left to do */
};

struct tq_use_sample {
    int64_t ran_ms, cpu_ms, memory_mib;
};

struct tq_launcher_report {
    int32_t stage, outcome, exit_code, signal;
    int64_t launcher_pid, launcher_start_ticks;
    int64_t pid;                 /* of the job's first process */
    int64_t counted_from_ms;     /* now less the time that it has run; 0 while that stands still */
    int64_t ended_uptime_ms;     /* CLOCK_BOOTTIME */
    int64_t ended_wall_clock_ms; /* for after a reboot */
    struct tq_use_sample use;
    int64_t peak_memory_mib;
    int32_t leaves_cgroup; /* for another attempt */
    uint32_t sample_count;
    char message[768]; /* for the owner */
    char notice[512];  /* for the operator */
    struct tq_use_sample samples[TQ_MOST_SAMPLES];
    uint64_t check;
};

struct tq_record_front {
    struct tq_heading heading;
    struct tq_orders orders;
    struct tq_launcher_report report;
};

/* Empty if it cannot be read. */
void tq_read_boot_id(char boot_id[TQ_BOOT_ID_SIZE]);

/* The bytes of a new record, or NULL without memory. */
char *tq_record_compose(const struct tq_briefing *briefing, const struct tq_orders *orders,
                        const char boot_id[TQ_BOOT_ID_SIZE], size_t *size);

/* Replaces the orders in such bytes. */
void tq_record_revise(char *bytes, const struct tq_orders *orders);

/* The readers return false if the part is missing or damaged, or of another format. */
bool tq_record_read_front(int fd, struct tq_record_front *front);
bool tq_record_read_orders(int fd, struct tq_orders *orders);
bool tq_record_read_briefing(int fd, const struct tq_heading *heading, struct tq_briefing *briefing,
                             struct tq_arena *arena);

/* Each sets the checksum. False with errno set. */
bool tq_record_write_orders(int fd, struct tq_orders *orders);
bool tq_record_write_report(int fd, struct tq_launcher_report *report);

#endif
