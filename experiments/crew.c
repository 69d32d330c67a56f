#include "experiments/crew.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/text_stream.h"

/* The most that glibc allows. */
#define LARGEST_KEPT_BLOCK (32 << 20)

struct worker {
    pid_t pid; /* 0 once it has been waited for */
    size_t piece;
};

struct tq_crew {
    const struct tq_batch *batch;
    struct worker *workers;
    struct pollfd *sockets; /* for each; `events` is 0 while it is idle */
    size_t count, busy_count;
};

/* `size` bytes follow: the result, or a struct tq_error. */
struct reply {
    uint64_t size, has_failed;
};

static bool send_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(socket, (char *)bytes + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received < 0 ? 0 : (size_t)received;
    }
    return true;
}

static bool serve_piece(const struct tq_batch *batch, size_t piece, int socket)
{
    char *result = NULL;
    size_t size = 0;
    struct tq_error err = { 0 };
    FILE *out = tq_text_stream_open(&result, &size);
    int status = out ? batch->run(batch->self, piece, out, &err) : tq_out_of_memory(&err);
    if (out && fclose(out) != 0 && status == 0)
        status = tq_out_of_memory(&err);
    struct reply reply = { status < 0 ? sizeof err : size, status < 0 };
    bool is_sent = send_all(socket, &reply, sizeof reply) &&
                   send_all(socket, status < 0 ? (const void *)&err : result, reply.size);
    free(result);
    return is_sent;
}

static _Noreturn void serve(const struct tq_crew *crew, int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < crew->count; i++)
        close(crew->sockets[i].fd);
    /* Each replay would otherwise fault in the pages that the last one gave back. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    size_t piece;
    while (receive_all(socket, &piece, sizeof piece) && serve_piece(crew->batch, piece, socket))
        continue;
    _exit(0);
}

static bool hire(struct tq_crew *crew)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    struct worker *worker = &crew->workers[crew->count];
    crew->sockets[crew->count++].fd = ends[0];
    pid_t pid = fork();
    if (pid == 0)
        serve(crew, ends[1]);
    worker->pid = pid < 0 ? 0 : pid;
    close(ends[1]);
    return pid > 0;
}

/* Says what became of a worker whose socket has closed. */
static int mourn(struct worker *worker, struct tq_error *err)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    worker->pid = 0;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return tq_failure(err, "a replay was killed, perhaps for want of memory; try a lower -j");
    return tq_failure(err, "a replay ended abruptly: %s",
                      WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

int tq_crew_assign(struct tq_crew *crew, size_t piece, struct tq_error *err)
{
    size_t idle = 0;
    while (idle < crew->count && crew->sockets[idle].events)
        idle++;
    if (idle == crew->count && !hire(crew))
        return tq_failure(err, "cannot start a worker: %s; try a lower -j", strerror(errno));
    if (!send_all(crew->sockets[idle].fd, &piece, sizeof piece))
        return mourn(&crew->workers[idle], err);
    crew->workers[idle].piece = piece;
    crew->sockets[idle].events = POLLIN;
    crew->busy_count++;
    return 0;
}

static int take_reply(struct tq_crew *crew, size_t index, struct tq_memo **memo,
                      struct tq_error *err)
{
    struct worker *worker = &crew->workers[index];
    int socket = crew->sockets[index].fd;
    struct reply reply;
    if (!receive_all(socket, &reply, sizeof reply))
        return mourn(worker, err);
    if (reply.has_failed)
        return receive_all(socket, err, sizeof *err) ? -1 : mourn(worker, err);
    struct tq_memo *result = malloc(sizeof *result + reply.size);
    if (!result)
        return tq_out_of_memory(err);
    *result = (struct tq_memo){ .key = crew->batch->keys[worker->piece], .size = reply.size };
    if (!receive_all(socket, result->bytes, reply.size)) {
        free(result);
        return mourn(worker, err);
    }
    crew->sockets[index].events = 0;
    crew->busy_count--;
    *memo = result;
    return 0;
}

int tq_crew_collect(struct tq_crew *crew, int timeout_ms, struct tq_memo **memo,
                    struct tq_error *err)
{
    *memo = NULL;
    if (poll(crew->sockets, crew->count, timeout_ms) < 0)
        return errno == EINTR ? 0 : tq_failure(err, "cannot wait for workers: %s", strerror(errno));
    for (size_t i = 0; i < crew->count; i++)
        if (crew->sockets[i].revents)
            return take_reply(crew, i, memo, err);
    return 0;
}

size_t tq_crew_busy_count(const struct tq_crew *crew)
{
    return crew->busy_count;
}

struct tq_crew *tq_crew_create(const struct tq_batch *batch, size_t most_workers)
{
    struct tq_crew *crew = malloc(sizeof *crew);
    if (!crew)
        return NULL;
    *crew = (struct tq_crew){ .batch = batch,
                              .workers = calloc(most_workers, sizeof *crew->workers),
                              .sockets = calloc(most_workers, sizeof *crew->sockets) };
    if (crew->workers && crew->sockets)
        return crew;
    tq_crew_destroy(crew);
    return NULL;
}

void tq_crew_destroy(struct tq_crew *crew)
{
    if (!crew)
        return;
    for (size_t i = 0; i < crew->count; i++) {
        close(crew->sockets[i].fd);
        if (crew->workers[i].pid)
            kill(crew->workers[i].pid, SIGKILL);
    }
    for (size_t i = 0; i < crew->count; i++)
        if (crew->workers[i].pid)
            waitpid(crew->workers[i].pid, NULL, 0);
    free(crew->workers);
    free(crew->sockets);
    free(crew);
}
