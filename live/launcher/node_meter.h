/* What each node uses of an attempt whose nodes are carved from one machine. A process counts for
 * the node of its vnode, or of its rank's line in the node file. The first node, on which the
 * command runs, has all the rest. */
#ifndef TQ_LIVE_LAUNCHER_NODE_METER_H
#define TQ_LIVE_LAUNCHER_NODE_METER_H

#include "live/launcher/annex.h"
#include "live/launcher/launcher.h"
#include "live/launcher/processes.h"

/* Set `first_pids`, and the rest to zero. It does nothing for an attempt on one node. */
struct tq_node_meter {
    const pid_t *first_pids; /* for each of the briefing's processes */
    bool has_looked;
    struct tq_annex annex;
    struct tq_metered_node *nodes;
    /* The processes whose node is known, each with the CPU time of its whole tree. */
    tq_seen_processes roots;
};

/* Splits the report's present use, and writes any new samples to the record. `counts_files` says
 * that its memory includes the files that processes have mapped. */
void tq_node_meter_look(struct tq_node_meter *meter, const struct tq_launcher *launcher,
                        bool counts_files);

void tq_node_meter_add_reaped(struct tq_node_meter *meter, pid_t pid, int64_t cpu_ms);

/* Ends the samples at the last look, and frees what it holds. */
void tq_node_meter_finish(struct tq_node_meter *meter, const struct tq_launcher *launcher);

#endif
