/* twinq-vnode, which only twinq's own programs start:
 *   run COMMAND       makes a vnode, and sees it through: live/vnode/meeting.h
 *   agent             runs the job's processes inside it
 *   dial COUNT NAME   connects ssh to another
 * Under another name it is the shell that sshd runs for a session. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "live/vnode/agent.h"
#include "live/vnode/gate.h"
#include "live/vnode/life.h"
#include "live/vnode/ssh_client.h"

int main(int argc, char **argv)
{
    if (argc >= 1 && strcmp(argv[0] + (*argv[0] == '-'), TQ_GATE_SHELL) == 0)
        tq_agent_visit(argc == 3 ? argv[2] : "");
    if (argc == 3 && strcmp(argv[1], "run") == 0)
        tq_vnode_live(argv[2]);
    if (argc == 2 && strcmp(argv[1], "agent") == 0)
        _exit(tq_agent_serve());
    if (argc == 4 && strcmp(argv[1], "dial") == 0)
        _exit(tq_ssh_client_dial(argv[2], argv[3]));
    fputs("twinq-vnode: only twinq's launchers run this program\n", stderr);
    return 2;
}
