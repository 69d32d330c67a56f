#include "live/pbs/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "live/pbs/commands.h"
#include "live/pbs/terminal_link.h"

#define BLOCK_SIZE 4096
/* More than a terminal holds, and yet an end to what a process that is left goes on writing. */
#define MAX_LAST_BLOCKS 256

struct relay {
    int master;
    bool is_typed, has_input, has_output, has_left;
    bool starts_line, holds_tilde;
    char pending[BLOCK_SIZE + 2];
    size_t pending_size;
};

static void pass_size(int master)
{
    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(master, TIOCSWINSZ, &size);
}

static void set_modes(int slave)
{
    struct termios modes;
    bool is_typed = tcgetattr(STDIN_FILENO, &modes) == 0;
    if (!is_typed && tcgetattr(slave, &modes) != 0)
        return;
    if (!is_typed)
        modes.c_lflag &= ~(tcflag_t)ECHO;
    if (!is_typed || !isatty(STDOUT_FILENO))
        modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(slave, TCSANOW, &modes);
}

int tq_pbs_lend_terminal(int link)
{
    int master, slave;
    if (openpty(&master, &slave, NULL, NULL, NULL) != 0)
        return -1;
    set_modes(slave);
    pass_size(master);
    bool is_lent =
        fcntl(master, F_SETFL, O_NONBLOCK) == 0 && tq_pbs_link_send_file(link, slave) == 0;
    int cause = errno;
    close(slave);
    if (!is_lent)
        close(master);
    errno = cause;
    return is_lent ? master : -1;
}

int tq_pbs_watch_signals(void)
{
    static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGWINCH };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

int tq_pbs_take_signal(int signals)
{
    struct signalfd_siginfo info;
    return read(signals, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

/* A tilde that starts a line is held until the next key shows what it means. */
static void take_key(struct relay *relay, char key)
{
    bool held_tilde = relay->holds_tilde;
    relay->holds_tilde = relay->is_typed && relay->starts_line && key == '~';
    relay->starts_line = key == '\r' || key == '\n';
    relay->has_left |= held_tilde && key == '.';
    if (held_tilde && key != '~')
        relay->pending[relay->pending_size++] = '~';
    if (!relay->holds_tilde)
        relay->pending[relay->pending_size++] = key;
}

static void take_input(struct relay *relay)
{
    char keys[BLOCK_SIZE];
    ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    for (ssize_t i = 0; i < count; i++)
        take_key(relay, keys[i]);
    if (count > 0 || (count < 0 && errno == EAGAIN))
        return;
    relay->has_input = false;
    relay->has_left = relay->is_typed;
    /* The first may only end a line that has no newline. */
    relay->pending_size = relay->starts_line ? 1 : 2;
    memset(relay->pending, CEOF, relay->pending_size);
}

static void pass_input(struct relay *relay)
{
    ssize_t count = write(relay->master, relay->pending, relay->pending_size);
    size_t passed = count >= 0 ? (size_t)count : errno == EAGAIN ? 0 : relay->pending_size;
    relay->pending_size -= passed;
    memmove(relay->pending, relay->pending + passed, relay->pending_size);
}

static bool show(const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written < 0 && errno != EAGAIN)
            return false;
        if (written < 0) {
            poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, -1);
        } else {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* False if there was none. */
static bool pass_output(struct relay *relay)
{
    char bytes[BLOCK_SIZE];
    ssize_t count = read(relay->master, bytes, sizeof bytes);
    relay->has_output = count > 0 || (count < 0 && errno == EAGAIN);
    relay->has_left |= count > 0 && !show(bytes, (size_t)count);
    return count > 0;
}

static void run(struct relay *relay, int link, int signals)
{
    enum {
        LINK,
        SIGNALS,
        INPUT,
        JOB,
        COUNT
    };
    while (!relay->has_left) {
        struct pollfd files[COUNT] = {
            [LINK] = { link, POLLIN, 0 },
            [SIGNALS] = { signals, POLLIN, 0 },
            [INPUT] = { relay->has_input && !relay->pending_size ? STDIN_FILENO : -1, POLLIN, 0 },
            [JOB] = { relay->has_output ? relay->master : -1,
                      relay->pending_size ? POLLIN | POLLOUT : POLLIN, 0 },
        };
        if (poll(files, COUNT, -1) < 0)
            continue;
        if (files[LINK].revents)
            return;
        if (files[SIGNALS].revents && tq_pbs_take_signal(signals) != SIGWINCH) {
            relay->has_left = true;
            return;
        }
        if (files[SIGNALS].revents)
            pass_size(relay->master);
        if (files[JOB].revents & POLLOUT)
            pass_input(relay);
        if (files[JOB].revents & ~POLLOUT)
            pass_output(relay);
        if (files[INPUT].revents && !relay->has_left)
            take_input(relay);
    }
}

static bool relay_in_raw_mode(int master, int link, int signals)
{
    struct relay relay = {
        .master = master, .has_input = true, .has_output = true, .starts_line = true
    };
    struct termios usual;
    relay.is_typed = tcgetattr(STDIN_FILENO, &usual) == 0;
    if (relay.is_typed) {
        struct termios raw = usual;
        cfmakeraw(&raw);
        raw.c_oflag = isatty(STDOUT_FILENO) ? raw.c_oflag : usual.c_oflag;
        tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
    }
    run(&relay, link, signals);
    bool has_ended = !relay.has_left;
    for (int blocks = 0; has_ended && blocks < MAX_LAST_BLOCKS && pass_output(&relay);)
        blocks++;
    if (relay.is_typed)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &usual);
    return has_ended;
}

int tq_pbs_relay_session(int master, int link, int signals)
{
    unsigned char exit_code = TQ_PBS_EXIT_FAILURE;
    bool has_ended = relay_in_raw_mode(master, link, signals);
    bool has_code = has_ended && read(link, &exit_code, sizeof exit_code) == sizeof exit_code;
    close(master);
    return has_code ? exit_code : TQ_PBS_EXIT_FAILURE;
}
