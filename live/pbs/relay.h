/* Between the user's terminal and that of an interactive job. */
#ifndef TQ_LIVE_PBS_RELAY_H
#define TQ_LIVE_PBS_RELAY_H

/* Hands the job a pseudo-terminal like the user's over `link`. Returns its master, or -1 with
 * errno. */
int tq_pbs_lend_terminal(int link);

/* Relays in raw mode. `signals` is a signalfd: SIGWINCH passes the size on, and any other signal
 * ends it. So does the job's end of `link`, by speaking or closing, or the user, by typing ~. at
 * the start of a line. Closes `master`, and returns the exit code that the job has sent, or else 1.
 */
int tq_pbs_relay_session(int master, int link, int signals);

/* Blocks the signals that end a session, and SIGWINCH, and returns a signalfd for them. */
int tq_pbs_watch_signals(void);

/* The next signal of a signalfd, or 0. */
int tq_pbs_take_signal(int signals);

#endif
