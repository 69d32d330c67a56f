/* twinq-pbs: all the PBS commands, each under a link with its name. */
#include "live/pbs/bridge.h"
#include "live/pbs/commands.h"
#include "live/pbs/dispatch.h"
#include "live/pbs/interactive.h"

static const struct tq_pbs_command commands[] = {
    { "qsub", tq_qsub_command },
    { "qalter", tq_qalter_command },
    { TQ_PBS_TERMINAL_COMMAND, tq_qsub_terminal_command },
    { TQ_PBS_BRIDGED_TERMINAL_COMMAND, tq_qsub_bridged_terminal_command },
    { TQ_PBS_BRIDGE_COMMAND, tq_qsub_bridge_command },
    { "qstat", tq_qstat_command },
    { "qselect", tq_qselect_command },
    { "qdel", tq_qdel_command },
    { "qhold", tq_qhold_command },
    { "qrls", tq_qrls_command },
    { "qsig", tq_qsig_command },
    { "qrerun", tq_qrerun_command },
    { "pbsnodes", tq_pbsnodes_command },
    { NULL, NULL },
};

int main(int argc, char **argv)
{
    return tq_pbs_dispatch(commands, argc, argv);
}
