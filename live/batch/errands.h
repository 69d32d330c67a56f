/* What the server has done on nodes in its own user's name, outside any Slurm job. Each function
 * reads standard input, writes lines to standard output, and returns an exit code. */
#ifndef TQ_LIVE_BATCH_ERRANDS_H
#define TQ_LIVE_BATCH_ERRANDS_H

#include <signal.h>

/* Lines start with these. A site's task prolog may print others. */
#define TQ_ERRAND_POST "twinq-post "
#define TQ_ERRAND_NOTICE "twinq-notice "
#define TQ_ERRAND_BLANK "twinq-blank"
#define TQ_ERRAND_CLEARED "twinq-cleared "
#define TQ_ERRAND_NOT_CLEARED "twinq-not-cleared "

/* It ends a hook. Without a job, srun passes on no TERM or KILL. */
#define TQ_ERRAND_STOP_SIGNAL SIGUSR2

/* The input of these two is the attempt's batch script. Each writes a post, and perhaps a notice
 * for the operator. The prologue's post has an outcome if the job is not to run. The epilogue
 * then removes the attempt's folder on this node. */
int tq_errand_prologue(void);
int tq_errand_epilogue(const char *last_post);

/* The input has a line "UID PATH" for each folder to remove. It writes each line back, as cleared
 * or not. */
int tq_errand_clear(void);

/* The input is "UID PLACE SLURM_ID SENT_MS FOLDER", with no newline. It writes a post if the
 * logbook has the job, and TQ_ERRAND_BLANK if no later job can have taken its place there. */
int tq_errand_recall(void);

#endif
