#include "live/pbs/terminal_link.h"

#include <errno.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define BACKLOG 8

struct parcel {
    char byte;
    struct iovec part;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct sockaddr_un address_of(const char *name)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    return address;
}

static int give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static int of_same_user(int link)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return give_up(link, errno);
    return peer.uid == geteuid() ? link : give_up(link, EACCES);
}

int tq_pbs_link_make_name(char name[TQ_PBS_LINK_NAME_SIZE])
{
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) < 0)
        return -1;
    snprintf(name, TQ_PBS_LINK_NAME_SIZE, "twinq-qsub-%016" PRIx64, random);
    return 0;
}

int tq_pbs_link_listen(const char *name)
{
    struct sockaddr_un address = address_of(name);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, BACKLOG) != 0)
        return give_up(fd, errno);
    return fd;
}

int tq_pbs_link_accept(int listener)
{
    int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return link < 0 ? -1 : of_same_user(link);
}

int tq_pbs_link_connect(const char *name)
{
    struct sockaddr_un address = address_of(name);
    int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link < 0)
        return -1;
    if (connect(link, (struct sockaddr *)&address, sizeof address) != 0)
        return give_up(link, errno);
    return of_same_user(link);
}

static void wrap(struct parcel *parcel)
{
    *parcel = (struct parcel){ .part = { &parcel->byte, 1 } };
    parcel->message = (struct msghdr){ .msg_iov = &parcel->part,
                                       .msg_iovlen = 1,
                                       .msg_control = parcel->control,
                                       .msg_controllen = sizeof parcel->control };
}

int tq_pbs_link_send_file(int link, int fd)
{
    struct parcel parcel;
    wrap(&parcel);
    struct cmsghdr header = { .cmsg_len = CMSG_LEN(sizeof fd),
                              .cmsg_level = SOL_SOCKET,
                              .cmsg_type = SCM_RIGHTS };
    memcpy(parcel.control, &header, sizeof header);
    memcpy(parcel.control + CMSG_LEN(0), &fd, sizeof fd);
    return sendmsg(link, &parcel.message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int tq_pbs_link_receive_file(int link)
{
    struct parcel parcel;
    wrap(&parcel);
    if (recvmsg(link, &parcel.message, MSG_CMSG_CLOEXEC) < 0)
        return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    int fd = -1;
    errno = ECONNRESET;
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}
