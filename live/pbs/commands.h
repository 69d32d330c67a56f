/* The PBS commands, and how they tell of errors. */
#ifndef TQ_LIVE_PBS_COMMANDS_H
#define TQ_LIVE_PBS_COMMANDS_H

#include "live/wire.h"

/* Those from 153 up are Torque's error numbers, modulo 256. */
enum {
    TQ_PBS_EXIT_FAILURE = 1,
    TQ_PBS_EXIT_BAD_USAGE = 2,
    TQ_PBS_EXIT_UNKNOWN_JOB = 153,
    TQ_PBS_EXIT_NOT_ALLOWED = 159,
    TQ_PBS_EXIT_WRONG_STATE = 170,
    TQ_PBS_EXIT_UNKNOWN_QUEUE = 172,
    TQ_PBS_EXIT_REJECTED = 190,
    TQ_PBS_EXIT_TOO_MANY = 228,
};

/* Prints "qdel: Unknown Job Id 17: job 17 is not known" on stderr, and returns the exit code.
 * `subject` may be NULL. A bad request has no words of Torque's before its cause, and exits 2. */
int tq_pbs_report(const struct tq_refusal *refusal, const char *subject);

/* Each prints "qsub: " and one line on stderr, with no control character. The first returns
 * TQ_PBS_EXIT_BAD_USAGE. */
int tq_pbs_bad_usage(const char *format, ...) TQ_PRINTF(1, 2);
void tq_pbs_say(const char *format, ...) TQ_PRINTF(1, 2);

/* Each command gets its own name as argv[0], and returns its exit code. main checks stdout. */
int tq_qsub_command(int argc, char **argv);
int tq_qsub_terminal_command(int argc, char **argv);
int tq_qsub_bridged_terminal_command(int argc, char **argv);
int tq_qsub_bridge_command(int argc, char **argv);
int tq_qalter_command(int argc, char **argv);
int tq_qstat_command(int argc, char **argv);
int tq_qselect_command(int argc, char **argv);
int tq_qdel_command(int argc, char **argv);
int tq_qhold_command(int argc, char **argv);
int tq_qrls_command(int argc, char **argv);
int tq_qsig_command(int argc, char **argv);
int tq_qrerun_command(int argc, char **argv);
int tq_pbsnodes_command(int argc, char **argv);

#endif
