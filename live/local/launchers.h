/* Starting launchers. */
#ifndef TQ_LIVE_LOCAL_LAUNCHERS_H
#define TQ_LIVE_LOCAL_LAUNCHERS_H

#include <sys/types.h>

/* `words` are the program, its arguments and NULL. It gets `record` unless that is -1, and nothing
 * else of the server's. Returns its pid, or -1 with errno set. */
pid_t tq_spawn_launcher(const char *const *words, int record);

#endif
