/* The socket between qsub -I and its job. Its name is abstract, so it leaves no file behind, and
 * each end checks that the other is of the same user. Each function gives -1 and errno on failure.
 */
#ifndef TQ_LIVE_PBS_TERMINAL_LINK_H
#define TQ_LIVE_PBS_TERMINAL_LINK_H

#define TQ_PBS_LINK_NAME_SIZE 48

int tq_pbs_link_make_name(char name[TQ_PBS_LINK_NAME_SIZE]);

/* These three return a socket. The first's does not block. */
int tq_pbs_link_listen(const char *name);
int tq_pbs_link_accept(int listener);
int tq_pbs_link_connect(const char *name);

int tq_pbs_link_send_file(int link, int fd);
int tq_pbs_link_receive_file(int link);

#endif
