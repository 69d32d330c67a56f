#include "live/vnode/ssh_client.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/vnode/channel.h"
#include "live/vnode/helper.h"
#include "live/vnode/kit.h"
#include "live/vnode/notes.h"
#include "live/wire.h"

#define INSIDE(name) TQ_KIT_INSIDE "/" name
#define PROGRAM(name) INSIDE(TQ_KIT_PROGRAMS "/" name)
#define DIAL_PROGRAM "twinq-dial"
#define PATIENCE_S 30
#define LOOKS_A_SECOND 20

static const char settings[] =
    "HostName %h\n"
    "ProxyCommand " PROGRAM(
        DIAL_PROGRAM) " %h\n"
                      "ProxyUseFdpass yes\n"
                      "IdentityFile " INSIDE(
                          TQ_KIT_KEY) "\n"
                                      "IdentitiesOnly yes\n"
                                      "IdentityAgent none\n"
                                      "PreferredAuthentications publickey\n"
                                      "UserKnownHostsFile " INSIDE(
                                          TQ_KIT_KNOWN_HOSTS) "\n"
                                                              "GlobalKnownHostsFile /dev/null\n"
                                                              "StrictHostKeyChecking yes\n"
                                                              "CheckHostIP no\n"
                                                              "UpdateHostKeys no\n"
                                                              "BatchMode yes\n"
                                                              "ControlPath none\n";

/* A name with a dot is some other machine's. */
static const char *settings_for_vnodes(const struct tq_vnode *vnode)
{
    const char *names = "!*.*";
    for (int digit = 0; digit <= 9; digit++)
        names = tq_vnode_text("%s " TQ_HOST_PREFIX "%d*", names, digit);
    return tq_vnode_text("IgnoreUnknown *\nHost %s\nUser \"%s\"\n%s", names,
                         tq_json_get_text(vnode->plan, "user", ""), settings);
}

/* ssh refuses to include a file of root's, who is nobody in a user namespace. So they are copied.
 */
static const char *settings_of_machine(void)
{
    const char *text = "";
    glob_t files = { 0 };
    glob("/etc/ssh/{ssh_config.d/*.conf,ssh_config}", GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *own = tq_vnode_read(files.gl_pathv[i]);
        for (char *line = own; *line; line = strchrnul(line, '\n')) {
            line += strspn(line, " \t\n");
            if (strncasecmp(line, "Include", strlen("Include")) == 0)
                *line = '#';
        }
        text = tq_vnode_text("%s\nHost *\n%s", text, own);
    }
    globfree(&files);
    return text;
}

static void write_settings(const struct tq_vnode *vnode)
{
    const char *own = settings_for_vnodes(vnode), *others = settings_of_machine();
    tq_vnode_write(tq_kit_path(vnode, "ssh_config"), tq_vnode_text("%s%s", own, others), 0600);
    /* Here ours go before the user's, which may speak of all hosts. */
    tq_vnode_write(tq_kit_path(vnode, "user_config"),
                   tq_vnode_text("%sHost *\nInclude ~/.ssh/config\n%s", own, others), 0600);
    tq_vnode_write(tq_kit_path(vnode, "ssh_known_hosts"), tq_vnode_read("/etc/ssh/ssh_known_hosts"),
                   0600);
}

void tq_ssh_client_equip(const struct tq_vnode *vnode, const tq_words *self)
{
    const char *scp = tq_helper_find("scp"), *sftp_server = tq_helper_find("sftp-server");
    write_settings(vnode);
    tq_kit_add_script(vnode, DIAL_PROGRAM, self, tq_vnode_text("dial %" PRIu32, vnode->count));
    tq_kit_add_program(vnode, tq_helper_need("ssh", "a host", "openssh-client"),
                       "-F " INSIDE("user_config"));
    if (scp)
        tq_kit_add_program(vnode, scp, "-S " PROGRAM("ssh"));
    if (sftp_server)
        tq_kit_add_program(vnode, sftp_server, "");
}

static int refuse(const char *name, const char *cause)
{
    fprintf(stderr, "twinq: cannot reach %s: %s\n", name, cause);
    return EXIT_FAILURE;
}

static bool await_card(uint32_t number, struct tq_card *card)
{
    for (int look = 0; !tq_card_read(INSIDE(TQ_KIT_MEETING), number, card); look++) {
        if (look == PATIENCE_S * LOOKS_A_SECOND)
            return false;
        usleep(1000000 / LOOKS_A_SECOND);
    }
    return true;
}

static bool is_known(const char *text)
{
    return strstr(tq_vnode_read(INSIDE(TQ_KIT_KNOWN_HOSTS)), text);
}

static bool make_known(const char *name, const struct tq_card *card)
{
    const char *line = tq_vnode_text("%s %s\n", name, card->key);
    if (is_known(line))
        return true;
    FILE *out = fopen(INSIDE(TQ_KIT_KNOWN_HOSTS), "ae");
    if (out)
        fputs(line, out);
    return out && fclose(out) == 0;
}

int tq_ssh_client_dial(const char *count, const char *name)
{
    const char *digits = name + strnlen(name, strlen(TQ_HOST_PREFIX));
    int64_t number;
    struct tq_card card;
    if (!tq_parse_integer(digits, strlen(digits), &number) || number >= strtoll(count, NULL, 10))
        return refuse(name, "this task has no such vnode");
    if (!tq_card_read(INSIDE(TQ_KIT_MEETING), (uint32_t)number, &card) &&
        is_known(tq_vnode_text("%s ", name)))
        return refuse(name, "it has ended");
    if (!await_card((uint32_t)number, &card))
        return refuse(name, "it does not run, or its machine shares no home folder with this one");
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)strtol(card.port, NULL, 10)) };
    int link = socket(AF_INET, SOCK_STREAM, 0);
    const struct tq_letter handing = { .files = { link }, .file_count = 1 };
    if (inet_pton(AF_INET, card.address, &address.sin_addr) != 1 || !make_known(name, &card) ||
        connect(link, (struct sockaddr *)&address, sizeof address) != 0 ||
        !tq_letter_send(STDOUT_FILENO, &handing))
        return refuse(name, strerror(errno));
    return EXIT_SUCCESS;
}
