/* A vnode from its start to its end. */
#ifndef TQ_LIVE_VNODE_LIFE_H
#define TQ_LIVE_VNODE_LIFE_H

/* `twinq-vnode run COMMAND`, with every signal blocked. It ends as the command did, if that was the
 * first of the attempt's to fail. */
_Noreturn void tq_vnode_live(const char *command);

#endif
