/* The agent is twinq-vnode inside the vnode. It starts the command and each session of ssh, so all
 * of the job's processes there descend from it, and no helper does. See live/vnode/channel.h. */
#ifndef TQ_LIVE_VNODE_AGENT_H
#define TQ_LIVE_VNODE_AGENT_H

/* `twinq-vnode agent`. Its input is its link to the outside. If that ends, it kills all that it has
 * started. Returns an exit code. */
int tq_agent_serve(void);

/* The shell that sshd runs: it has the agent run `command`, or a login if that is empty, and ends
 * as that does. */
_Noreturn void tq_agent_visit(const char *command);

#endif
