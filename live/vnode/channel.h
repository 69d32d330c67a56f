/* Letters to and from a vnode's agent, over a Unix socket that keeps them apart. */
#ifndef TQ_LIVE_VNODE_CHANNEL_H
#define TQ_LIVE_VNODE_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>

#define TQ_MOST_LETTER_FILES 4

enum tq_letter_kind {
    /* To the agent. Packed texts are a file. */
    TQ_LETTER_SETTLE, /* the working folder and the job's variables, packed; for a host, its door */
    TQ_LETTER_COMMAND, /* the job's command, packed; the three streams */
    TQ_LETTER_SESSION, /* the same from ssh, with more variables. An empty command is a login. */
    TQ_LETTER_SIGNAL,  /* `value` goes to all of the job's processes in the vnode */
    TQ_LETTER_FINISH,  /* it is to exit once none is left */
    /* From it */
    TQ_LETTER_READY,
    TQ_LETTER_NOT_RUN, /* `value` is errno */
    TQ_LETTER_EXITED,  /* `value` is as wait(2) gives it */
};

struct tq_letter {
    int kind, value;
    int files[TQ_MOST_LETTER_FILES];
    size_t file_count;
};

/* False with errno set. */
bool tq_letter_send(int link, const struct tq_letter *letter);

/* One without files. */
bool tq_letter_tell(int link, enum tq_letter_kind kind, int value);

/* Waits for one. False if the other end has gone. */
bool tq_letter_receive(int link, struct tq_letter *letter);

void tq_letter_close_files(const struct tq_letter *letter);

/* A new file with `first` and then a list that ends with NULL, or -1 with errno set. */
int tq_pack_texts(const char *first, const char *const *rest);

/* A new list of them that ends with NULL, in one block with its texts; or NULL with errno set. */
char **tq_unpack_texts(int file);

/* Sends a letter of that kind with the texts and the caller's streams. False with errno set. */
bool tq_letter_ask_to_run(int link, enum tq_letter_kind kind, const char *command,
                          const char *const *variables);

/* Ends the caller as the process with that status of wait(2) ended, but leaves no core. */
_Noreturn void tq_exit_like(int status);

#endif
