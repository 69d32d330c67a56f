#include "live/vnode/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSTEM_PATH                                                                                \
    "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/usr/lib/openssh:"               \
    "/usr/libexec/openssh"
#define MOST_LAST_WORDS 450

char *tq_helper_folders(void)
{
    const char *own = getenv("PATH");
    return tq_vnode_text("%s:" SYSTEM_PATH, own ? own : "/usr/bin");
}

const char *tq_helper_find(const char *name)
{
    char *folders = tq_helper_folders();
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = tq_vnode_text("%s/%s", folder, name);
        struct stat status;
        if (*folder == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const char *tq_helper_need(const char *name, const char *what_needs, const char *package)
{
    const char *path = tq_helper_find(name);
    if (!path)
        tq_vnode_give_up("%s needs %s (from %s), which is not installed on this node", what_needs,
                         name, package);
    return path;
}

static const char *log_of(const struct tq_vnode *vnode, const char *path)
{
    return tq_vnode_text("%s/%s.log", vnode->own, basename(path));
}

static _Noreturn void become_helper(const struct tq_vnode *vnode, const struct tq_helper *helper)
{
    static const char *const no_variables[] = { NULL };
    const char *path = helper->words[0];
    int log = open(helper->log ? helper->log : log_of(vnode, path),
                   O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    int input = helper->input ? helper->input : open("/dev/null", O_RDONLY);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(log, STDERR_FILENO) >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(helper->output ? helper->output : log, STDOUT_FILENO) >= 0 && chdir(vnode->own) == 0 &&
        (!helper->prepare || helper->prepare(vnode)) && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0) {
        closefrom(STDERR_FILENO + 1);
        execve(path, (char **)helper->words,
               (char **)(helper->variables ? helper->variables : no_variables));
    }
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", path, strerror(errno));
    _exit(EXIT_FAILURE);
}

pid_t tq_helper_start(const struct tq_vnode *vnode, const struct tq_helper *helper)
{
    pid_t pid = fork();
    if (pid == 0)
        become_helper(vnode, helper);
    return pid;
}

char *tq_helper_run(const struct tq_vnode *vnode, const struct tq_helper *helper)
{
    const char *path = helper->words[0];
    pid_t pid = tq_helper_start(vnode, helper);
    int status = 0;
    tq_vnode_insist(pid > 0 && waitpid(pid, &status, 0) == pid, "run", path);
    if (status)
        tq_vnode_give_up("%s failed: %s", path, tq_helper_last_words(vnode, path));
    return tq_vnode_read(log_of(vnode, path));
}

const char *tq_helper_last_words(const struct tq_vnode *vnode, const char *path)
{
    char *text = tq_vnode_read(log_of(vnode, path));
    for (char *colour, *end; (colour = strstr(text, "\033[")) && (end = strchr(colour, 'm'));)
        memmove(colour, end + 1, strlen(end + 1) + 1);
    size_t length = strlen(text);
    while (length && (unsigned char)text[length - 1] <= ' ')
        text[--length] = 0;
    for (char *end; (end = strpbrk(text, "\r\n"));)
        *end = ' ';
    return !length ? "it gave no reason"
                   : text + (length > MOST_LAST_WORDS ? length - MOST_LAST_WORDS : 0);
}
