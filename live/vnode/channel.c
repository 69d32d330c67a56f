#include "live/vnode/channel.h"

#include <errno.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/system.h"

#define FILES_ROOM CMSG_SPACE(TQ_MOST_LETTER_FILES * sizeof(int))

bool tq_letter_send(int link, const struct tq_letter *letter)
{
    alignas(struct cmsghdr) char control[FILES_ROOM] = { 0 };
    size_t size = letter->file_count * sizeof(int);
    int numbers[] = { letter->kind, letter->value };
    struct msghdr message = { .msg_iov = &(struct iovec){ numbers, sizeof numbers },
                              .msg_iovlen = 1,
                              .msg_control = control,
                              .msg_controllen = size ? CMSG_SPACE(size) : 0 };
    *(struct cmsghdr *)control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(size),
                                                   .cmsg_level = SOL_SOCKET,
                                                   .cmsg_type = SCM_RIGHTS };
    memcpy(control + CMSG_LEN(0), letter->files, size);
    return TEMP_FAILURE_RETRY(sendmsg(link, &message, MSG_NOSIGNAL)) > 0;
}

bool tq_letter_tell(int link, enum tq_letter_kind kind, int value)
{
    return tq_letter_send(link, &(struct tq_letter){ .kind = (int)kind, .value = value });
}

bool tq_letter_receive(int link, struct tq_letter *letter)
{
    alignas(struct cmsghdr) char control[FILES_ROOM];
    int numbers[2];
    struct msghdr message = { .msg_iov = &(struct iovec){ numbers, sizeof numbers },
                              .msg_iovlen = 1,
                              .msg_control = control,
                              .msg_controllen = sizeof control };
    if (TEMP_FAILURE_RETRY(recvmsg(link, &message, MSG_CMSG_CLOEXEC)) != sizeof numbers)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    size_t size = header ? header->cmsg_len - CMSG_LEN(0) : 0;
    *letter = (struct tq_letter){ numbers[0], numbers[1], .file_count = size / sizeof(int) };
    memcpy(letter->files, control + CMSG_LEN(0), size);
    return true;
}

void tq_letter_close_files(const struct tq_letter *letter)
{
    for (size_t i = 0; i < letter->file_count; i++)
        close(letter->files[i]);
}

int tq_pack_texts(const char *first, const char *const *rest)
{
    int file = memfd_create("twinq-texts", MFD_CLOEXEC);
    for (const char *text = first; file >= 0 && text; text = *rest++) {
        if (!tq_write_fully(file, text, strlen(text) + 1)) {
            close(file);
            return -1;
        }
    }
    return file;
}

char **tq_unpack_texts(int file)
{
    off_t end = lseek(file, 0, SEEK_END);
    size_t size = (size_t)end;
    char **texts = end > 0 ? calloc(size + 1, sizeof *texts + 1) : NULL;
    char *bytes = texts ? (char *)(texts + size + 1) : NULL;
    if (!texts || pread(file, bytes, size, 0) != end) {
        free(texts);
        return NULL;
    }
    for (size_t at = 0, count = 0; at < size; at += strlen(bytes + at) + 1)
        texts[count++] = bytes + at;
    return texts;
}

bool tq_letter_ask_to_run(int link, enum tq_letter_kind kind, const char *command,
                          const char *const *variables)
{
    int texts = tq_pack_texts(command, variables);
    const struct tq_letter letter = {
        .kind = (int)kind,
        .files = { texts, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO },
        .file_count = TQ_MOST_LETTER_FILES,
    };
    return texts >= 0 && tq_letter_send(link, &letter) && close(texts) == 0;
}

void tq_exit_like(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}
