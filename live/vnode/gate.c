#include "live/vnode/gate.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/paths.h"
#include "live/vnode/helper.h"
#include "live/vnode/kit.h"
#include "live/vnode/namespaces.h"
#include "live/wire.h"

#define MOST_CALLERS 512
/* sshd's own ids. As root it would want a user and a folder of the system's. This one is also how a
 * user namespace shows the group of a terminal, so sshd has no need to change that. */
#define OVERFLOW_ID 65534

static const char settings[] = "HostKey /etc/key\n"
                               "AuthorizedKeysFile /etc/authorized_keys\n"
                               "AuthenticationMethods publickey\n"
                               "KexAlgorithms curve25519-sha256\n"
                               "StrictModes no\n"
                               "PermitUserRC no\n"
                               "PrintMotd no\n"
                               "AllowAgentForwarding no\n"
                               "AllowStreamLocalForwarding no\n"
                               "LogLevel ERROR\n"
                               "Subsystem sftp " TQ_KIT_INSIDE "/" TQ_KIT_PROGRAMS "/sftp-server\n";

static const char *gate_path(const struct tq_vnode *vnode, const char *name)
{
    return tq_kit_path(vnode, tq_vnode_text(TQ_KIT_GATE "/%s", name));
}

/* Root's sshd could write to the machine's records of logins. */
static bool enter_gate(const struct tq_vnode *vnode)
{
    if (!tq_enter_namespaces_as(OVERFLOW_ID, OVERFLOW_ID) ||
        mount(gate_path(vnode, ""), TQ_GATE_INSIDE, NULL, MS_BIND, NULL) != 0)
        return false;
    mount("twinq", "/var/log", "tmpfs", MS_RDONLY, NULL);
    mount("/dev/null", "/var/run/utmp", NULL, MS_BIND, NULL);
    return true;
}

static void make_key(struct tq_gate *gate, const struct tq_vnode *vnode)
{
    const char *path = tq_kit_path(vnode, TQ_KIT_KEY);
    const char *words[] = { tq_helper_need("ssh-keygen", "a host", "openssh-client"),
                            "-qted25519",
                            "-N",
                            "",
                            "-C",
                            "",
                            "-f",
                            path,
                            NULL };
    tq_helper_run(vnode, &(struct tq_helper){ .words = words });
    const char *key = tq_vnode_read(tq_vnode_text("%s.pub", path));
    snprintf(gate->card.key, sizeof gate->card.key, "%.*s", (int)strcspn(key, "\n"), key);
}

static void write_etc(const struct tq_vnode *vnode, const char *self)
{
    static const char *const copied[] = { "resolv.conf", "services" };
    const char *user = tq_json_get_text(vnode->plan, "user", "");
    const char *shell = gate_path(vnode, TQ_GATE_SHELL);
    tq_vnode_write(gate_path(vnode, "sshd_config"), settings, 0600);
    tq_vnode_write(gate_path(vnode, "passwd"),
                   tq_vnode_text("%s:*:%d:%d::/:" TQ_GATE_INSIDE "/" TQ_GATE_SHELL "\n", user,
                                 OVERFLOW_ID, OVERFLOW_ID),
                   0600);
    tq_vnode_insist(symlink(self, shell) == 0, "make", shell);
    for (size_t i = 0; i < TQ_COUNT_OF(copied); i++)
        tq_vnode_write(gate_path(vnode, copied[i]),
                       tq_vnode_read(tq_vnode_text("/etc/%s", copied[i])), 0600);
}

static int listen_at(int type, const void *address, socklen_t size, const char *name)
{
    const struct sockaddr *place = address;
    int fd = socket(place->sa_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    tq_vnode_insist(fd >= 0 && bind(fd, place, size) == 0 && listen(fd, SOMAXCONN) == 0,
                    "listen at", name);
    return fd;
}

static void listen_for_ssh(struct tq_gate *gate, const struct tq_vnode *vnode)
{
    struct tq_card *card = &gate->card;
    struct sockaddr_in address = { .sin_family = AF_INET };
    socklen_t size = sizeof address;
    tq_vnode_address(vnode, vnode->number, card->address);
    if (inet_pton(AF_INET, card->address, &address.sin_addr) != 1)
        tq_vnode_give_up("this node's address, %s, is not one of IPv4", card->address);
    gate->listener = listen_at(SOCK_STREAM, &address, size, card->address);
    getsockname(gate->listener, (struct sockaddr *)&address, &size);
    snprintf(card->port, sizeof card->port, "%u", ntohs(address.sin_port));
}

static void listen_for_sessions(struct tq_gate *gate, const struct tq_vnode *vnode)
{
    const char *path = gate_path(vnode, "");
    int folder = open(path, O_PATH | O_CLOEXEC);
    struct sockaddr_un address = tq_socket_address(folder);
    gate->door = listen_at(SOCK_SEQPACKET, &address, sizeof address, path);
    close(folder);
}

void tq_gate_open(struct tq_gate *gate, const struct tq_vnode *vnode, const char *self)
{
    *gate = (struct tq_gate){ .sshd = tq_helper_need("sshd", "a host", "openssh-server") };
    make_key(gate, vnode);
    write_etc(vnode, self);
    const char *words[] = { gate->sshd, "-tef", "/etc/sshd_config", NULL };
    tq_helper_run(vnode, &(struct tq_helper){ .words = words, .prepare = enter_gate });
    listen_for_ssh(gate, vnode);
    listen_for_sessions(gate, vnode);
}

bool tq_gate_has_room(const struct tq_gate *gate)
{
    return gate->servers.count < MOST_CALLERS;
}

/* It is written for each caller, who may be a vnode that has only just started. */
static bool admit_vnodes(const struct tq_vnode *vnode)
{
    const char *draft = gate_path(vnode, tq_vnode_text("keys-%d", getpid()));
    FILE *out = fopen(draft, "we");
    if (!out)
        return false;
    struct tq_card card;
    for (uint32_t number = 0; number < vnode->count; number++)
        if (tq_card_read(vnode->meeting, number, &card))
            fprintf(out, "%s\n", card.key);
    return fclose(out) == 0 && rename(draft, gate_path(vnode, "authorized_keys")) == 0 &&
           enter_gate(vnode);
}

void tq_gate_answer(struct tq_gate *gate, const struct tq_vnode *vnode)
{
    const char *words[] = { gate->sshd, "-ief", "/etc/sshd_config", NULL };
    int link = accept4(gate->listener, NULL, NULL, SOCK_CLOEXEC);
    if (link < 0)
        return;
    const struct tq_helper sshd = {
        .words = words, .input = link, .output = link, .prepare = admit_vnodes
    };
    pid_t pid = tq_helper_start(vnode, &sshd);
    if (pid > 0)
        (void)TQ_PUSH(gate->servers, pid);
    close(link);
}

void tq_gate_note_exit(struct tq_gate *gate, pid_t pid)
{
    for (size_t i = 0; i < gate->servers.count; i++)
        if (gate->servers.items[i] == pid)
            gate->servers.items[i] = gate->servers.items[--gate->servers.count];
}
