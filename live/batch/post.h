/* A post: an attempt's use, and at last its end, in a text that fits a Slurm job's Comment. */
#ifndef TQ_LIVE_BATCH_POST_H
#define TQ_LIVE_BATCH_POST_H

#include "live/batch/post_text.h"
#include "live/launcher/sampler.h"

#define TQ_MOST_MARK_LENGTH 63

/* Needs no quoting in a shell. Samples are merged until they fit. A report whose stage is
 * TQ_STAGE_CLEARED says that no node has a folder of the attempt's left. */
void tq_post_write(char post[TQ_POST_SIZE], const struct tq_launcher_report *report);

/* The same, with the samples of the first nodes, which have the times of the report's. Rather than
 * merge them to fewer than a dozen, it leaves out the last nodes. */
void tq_post_write_by_node(char post[TQ_POST_SIZE], const struct tq_launcher_report *report,
                           const struct tq_node_samples *nodes, size_t node_count);

/* What comes before the post is passed over. False if there is none, or it says what no node would.
 * The message is made safe to print. */
bool tq_post_read(const char *post, struct tq_launcher_report *report);

#endif
