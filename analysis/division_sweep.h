/* Goes through a finished replay in the order of time, to find what each claimant was due. */
#ifndef TQ_ANALYSIS_DIVISION_SWEEP_H
#define TQ_ANALYSIS_DIVISION_SWEEP_H

#include "analysis/division.h"

/* For the recipients that have this basis, fills all but their names, ranks and total received.
 * False without memory. */
bool tq_division_sweep(struct tq_division *division, enum tq_basis basis);

#endif
