/* Numbers the ranked jobs so that their keys rise along the queue, wherever a new one goes. */
#ifndef TQ_CORE_LABELS_H
#define TQ_CORE_LABELS_H

#include "core/job.h"

/* A key between those of two neighbours in the ranking, either of which may be NULL. Some jobs
 * behind may get new keys, in the same order: a logarithmic number, on average. */
struct tq_key tq_label_between(const struct tq_link *ahead, struct tq_link *behind);

#endif
