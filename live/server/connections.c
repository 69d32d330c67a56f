#include "live/server/connections.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/paths.h"
#include "live/server/connection.h"

#define ACCEPTS_AT_ONCE 64
#define PAUSE_MS 100
#define QUIET_MS 60000
/* So that the server's own user can still get in when others have filled it. */
#define KEPT_CONNECTIONS 8

static const enum tq_refusal_kind refusal_kinds[TQ_CLIENT_FAULT_COUNT] = {
    [TQ_CLIENT_GREEDY] = TQ_REFUSED_TOO_MANY,
    [TQ_CLIENT_NO_ROOM] = TQ_REFUSED_UNAVAILABLE,
};

static void tell_operator(struct tq_connections *connections, struct ucred peer,
                          enum tq_client_fault fault, const char *cause)
{
    uint64_t now_ms = uv_now(connections->listener.loop);
    uint64_t *untold = &connections->faults[fault].untold;
    if (now_ms < connections->faults[fault].quiet_until_ms) {
        ++*untold;
        return;
    }
    char text[768], more[80] = "";
    if (*untold)
        snprintf(more, sizeof more, "; and %" PRIu64 " more since the last such notice", *untold);
    snprintf(text, sizeof text, "dropped a client (pid %d, uid %u): %s%s", peer.pid, peer.uid,
             cause, more);
    *untold = 0;
    connections->faults[fault].quiet_until_ms = now_ms + QUIET_MS;
    connections->handler.notice(connections->handler.self, text);
}

void tq_turn_away(struct tq_connections *connections, int fd, struct ucred peer,
                  enum tq_client_fault fault, const struct tq_error *why)
{
    struct tq_refusal refusal = { .kind = refusal_kinds[fault], .error = *why };
    json_t *reply = tq_refusal_to_reply(&refusal);
    char line[4096];
    size_t length = json_dumpb(reply, line, sizeof line, JSON_COMPACT);
    json_decref(reply);
    if (fd >= 0 && length < sizeof line) {
        line[length] = '\n';
        (void)send(fd, line, length + 1, MSG_NOSIGNAL);
    }
    /* Anyone may read notices, and a garbled line may be part of a secret. */
    tell_operator(connections, peer, fault,
                  fault == TQ_CLIENT_GARBLED ? "its request was garbled, or too large"
                                             : why->cause);
}

static struct tq_quota *join_quota(struct tq_connections *connections, uid_t uid)
{
    struct tq_quota *quota = LIST_FIRST(&connections->quotas);
    while (quota && quota->uid != uid)
        quota = LIST_NEXT(quota, link);
    if (!quota) {
        quota = calloc(1, sizeof *quota);
        if (!quota)
            return NULL;
        quota->uid = uid;
        LIST_INSERT_HEAD(&connections->quotas, quota, link);
    }
    quota->connection_count++;
    connections->count++;
    return quota;
}

void tq_quota_leave(struct tq_connections *connections, struct tq_quota *quota)
{
    connections->count--;
    if (--quota->connection_count)
        return;
    LIST_REMOVE(quota, link);
    free(quota);
}

static struct ucred peer_of(int fd)
{
    struct ucred peer = { .uid = (uid_t)-1, .gid = (gid_t)-1 };
    socklen_t size = sizeof peer;
    (void)getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer;
}

static void refuse_for_descriptors(struct tq_connections *connections, int fd)
{
    struct tq_error why;
    (void)tq_failure(&why, "the server has no descriptor to spare for another connection; try "
                           "again, or raise its limit on open files");
    tq_turn_away(connections, fd, peer_of(fd), TQ_CLIENT_NO_ROOM, &why);
}

static void admit(struct tq_connections *connections, int fd)
{
    struct tq_error why;
    struct ucred peer = peer_of(fd);
    struct tq_quota *quota = join_quota(connections, peer.uid);
    int64_t most = connections->most + (peer.uid == geteuid() ? KEPT_CONNECTIONS : 0);
    if (quota && quota->connection_count > connections->most_per_user) {
        (void)tq_bad_input(&why,
                           "this user has %" PRId64 " connections to the server already "
                           "(server.max_connections_per_user)",
                           quota->connection_count - 1);
        tq_turn_away(connections, fd, peer, TQ_CLIENT_GREEDY, &why);
    } else if (connections->count > most) {
        refuse_for_descriptors(connections, fd);
    } else if (quota && tq_connection_open(connections, fd, peer, quota)) {
        return;
    } else {
        (void)tq_out_of_memory(&why);
        tq_turn_away(connections, fd, peer, TQ_CLIENT_NO_ROOM, &why);
    }
    if (quota)
        tq_quota_leave(connections, quota);
    close(fd);
}

static int accept_next(const struct tq_connections *connections)
{
    return accept4(connections->listener_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static void take_spare(struct tq_connections *connections)
{
    connections->spare_fd = fcntl(connections->folder_fd, F_DUPFD_CLOEXEC, 0);
}

/* False if there was nobody, or not even that could be done. */
static bool refuse_next(struct tq_connections *connections)
{
    if (connections->spare_fd >= 0)
        close(connections->spare_fd);
    int fd = accept_next(connections);
    if (fd >= 0) {
        refuse_for_descriptors(connections, fd);
        close(fd);
    }
    take_spare(connections);
    return fd >= 0;
}

static void listen_again(uv_timer_t *timer);

static void on_knock(uv_poll_t *listener, int status, int events)
{
    (void)status, (void)events;
    struct tq_connections *connections = listener->data;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int fd = accept_next(connections);
        if (fd >= 0) {
            admit(connections, fd);
        } else if (errno == EAGAIN) {
            return;
        } else if (!refuse_next(connections)) {
            uv_poll_stop(listener);
            uv_timer_start(&connections->pause, listen_again, PAUSE_MS, 0);
            return;
        }
    }
}

static void listen_again(uv_timer_t *timer)
{
    struct tq_connections *connections = timer->data;
    uv_poll_start(&connections->listener, UV_READABLE, on_knock);
}

static int listen_in(int folder_fd, bool is_shared)
{
    struct sockaddr_un address = tq_socket_address(folder_fd);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    (void)unlinkat(folder_fd, TQ_SOCKET_NAME, 0);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        fchmodat(folder_fd, TQ_SOCKET_NAME, is_shared ? 0666 : 0600, 0) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static void destroy(struct tq_connections *connections)
{
    const int fds[] = { connections->listener_fd, connections->folder_fd, connections->spare_fd };
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(connections);
}

struct tq_connections *tq_connections_open(uv_loop_t *loop, const char *folder, bool is_shared,
                                           const struct tq_call_handler *handler,
                                           struct tq_error *err)
{
    struct tq_connections *connections = calloc(1, sizeof *connections);
    if (!connections) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    connections->spare_fd = -1;
    connections->folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    connections->listener_fd =
        connections->folder_fd < 0 ? -1 : listen_in(connections->folder_fd, is_shared);
    if (connections->listener_fd < 0 ||
        uv_poll_init(loop, &connections->listener, connections->listener_fd) != 0) {
        tq_error_fill(err, TQ_ERROR_FAILURE, folder, 0, "cannot make the socket: %s",
                      strerror(errno));
        destroy(connections);
        return NULL;
    }
    take_spare(connections);
    /* The other half is for the store and for running jobs. */
    struct rlimit descriptors = { 0 };
    (void)getrlimit(RLIMIT_NOFILE, &descriptors);
    connections->most = connections->most_per_user = (int64_t)(descriptors.rlim_cur / 2);
    connections->timeout_ms = TQ_UNLIMITED_MS;
    connections->handler = *handler;
    uv_timer_init(loop, &connections->pause);
    connections->listener.data = connections->pause.data = connections;
    connections->open_handles = 2;
    listen_again(&connections->pause);
    return connections;
}

void tq_connections_limit(struct tq_connections *connections,
                          const struct tq_server_settings *settings)
{
    connections->most_per_user = settings->most_connections_per_user;
    connections->timeout_ms = settings->client_timeout_ms;
}

static void on_closed(uv_handle_t *handle)
{
    struct tq_connections *connections = handle->data;
    if (!--connections->open_handles)
        destroy(connections);
}

void tq_connections_close(struct tq_connections *connections)
{
    if (!connections)
        return;
    (void)unlinkat(connections->folder_fd, TQ_SOCKET_NAME, 0);
    while (!LIST_EMPTY(&connections->clients))
        tq_connection_close(LIST_FIRST(&connections->clients));
    uv_close((uv_handle_t *)&connections->listener, on_closed);
    uv_close((uv_handle_t *)&connections->pause, on_closed);
}
