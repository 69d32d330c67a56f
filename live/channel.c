/* A call is a fresh pair of streams, of which one goes through the channel. */
#include "live/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/units.h"

#define CALLER_PATIENCE_MS (5 * TQ_SECOND_MS)
#define READ_SIZE 65536

struct envelope {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct msghdr *blank(struct envelope *envelope)
{
    memset(envelope, 0, sizeof *envelope);
    envelope->data = (struct iovec){ &envelope->byte, 1 };
    envelope->message = (struct msghdr){ .msg_iov = &envelope->data,
                                         .msg_iovlen = 1,
                                         .msg_control = envelope->control,
                                         .msg_controllen = sizeof envelope->control };
    return &envelope->message;
}

static void limit_waits(int fd, int64_t patience_ms)
{
    struct timeval limit = { patience_ms / TQ_SECOND_MS, patience_ms % TQ_SECOND_MS * 1000 };
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

int tq_channel_open(struct tq_channel *channel, struct tq_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return tq_failure(err, "cannot make a channel: %s", strerror(errno));
    *channel = (struct tq_channel){ ends[0], ends[1] };
    return 0;
}

static bool hand_over(int calling_fd, int fd)
{
    struct envelope envelope;
    struct cmsghdr *header = CMSG_FIRSTHDR(blank(&envelope));
    *header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof fd),
                                .cmsg_level = SOL_SOCKET,
                                .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(calling_fd, &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

static struct tq_client *dial(int calling_fd, int64_t patience_ms, struct tq_refusal *refusal)
{
    int ends[2];
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    if (is_open && hand_over(calling_fd, ends[1])) {
        close(ends[1]);
        limit_waits(ends[0], patience_ms);
        return tq_client_adopt(ends[0], refusal);
    }
    (void)tq_failure(&refusal->error, "the server is too busy (%s)", strerror(errno));
    for (int i = 0; is_open && i < 2; i++)
        close(ends[i]);
    return NULL;
}

json_t *tq_channel_call(int calling_fd, json_t *request, int64_t patience_ms,
                        struct tq_refusal *refusal)
{
    struct tq_client *client = dial(calling_fd, patience_ms, refusal);
    json_t *reply = client ? tq_client_call(client, json_incref(request), refusal) : NULL;
    tq_client_close(client);
    json_decref(request);
    return reply;
}

int tq_channel_accept(int answering_fd)
{
    struct envelope envelope;
    if (TEMP_FAILURE_RETRY(recvmsg(answering_fd, blank(&envelope), MSG_CMSG_CLOEXEC)) != 1)
        return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
    int fd = -1;
    if (header) {
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
        limit_waits(fd, CALLER_PATIENCE_MS);
    }
    return fd;
}

json_t *tq_channel_read(int call_fd)
{
    TQ_ARRAY(char) line = { 0 };
    json_t *request = NULL;
    while (line.count < TQ_MAX_REQUEST_SIZE && TQ_RESERVE(line, line.count + READ_SIZE)) {
        ssize_t count = TEMP_FAILURE_RETRY(read(call_fd, line.items + line.count, READ_SIZE));
        if (count <= 0)
            break;
        line.count += (size_t)count;
        if (line.items[line.count - 1] == '\n') {
            request = json_loadb(line.items, line.count, 0, NULL);
            break;
        }
    }
    free(line.items);
    return request;
}

void tq_channel_answer(int call_fd, json_t *reply)
{
    char *text = json_dumps(reply, JSON_COMPACT);
    if (text)
        tq_send_line(call_fd, text, strlen(text));
    free(text);
    json_decref(reply);
}
