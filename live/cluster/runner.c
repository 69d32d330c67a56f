#include "live/cluster/runner.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/slurm_variables.h"
#include "live/system.h"

#define MOST_OUTPUT_SIZE (1024 * TQ_MIB)
#define MOST_OWNER_OUTPUT_SIZE (16 * TQ_MIB)
#define CANNOT_RUN 127
#define STREAM_COUNT 3

struct run {
    struct tq_queued_child child;
    struct tq_runner *runner;
    struct tq_program_call call; /* points into `arena` */
    struct tq_arena arena;
    struct tq_person person;
    int streams[STREAM_COUNT]; /* files in memory, so that nobody waits for a reader */
    bool is_interrupted;
};

static const char **list_variables(struct tq_arena *arena, const char *const *given)
{
    const char **list = tq_arena_copy_texts(arena, given, TQ_SLURM_VARIABLE_COUNT), **next = list;
    while (next && *next)
        next++;
    if (list)
        tq_list_slurm_variables((char **)next);
    return list;
}

static bool copy_call(struct run *run)
{
    struct tq_program_call *call = &run->call;
    const struct tq_person *as = call->as;
    call->as = as && as->uid != geteuid() ? &run->person : NULL;
    run->person.uid = geteuid();
    if (call->as) {
        run->person = (struct tq_person){ .uid = as->uid, .gid = as->gid };
        if (!(run->person.user = tq_arena_copy(&run->arena, as->user, strlen(as->user))))
            return false;
    }
    return (call->words = tq_arena_copy_texts(&run->arena, call->words, 0)) &&
           (call->variables = list_variables(&run->arena, call->variables)) &&
           (call->input =
                tq_arena_copy(&run->arena, call->input ? call->input : "", call->input_size));
}

static _Noreturn void become(const struct run *run, const struct tq_owner_groups *groups)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    for (int fd = 0; fd < STREAM_COUNT; fd++)
        dup2(run->streams[fd], fd);
    if (close_range(STREAM_COUNT, ~0U, 0) == 0 && chdir("/") == 0 &&
        (!groups || (setgroups(groups->count, groups->items) == 0 && setgid(groups->gid) == 0 &&
                     setuid(groups->uid) == 0))) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvpe(run->call.words[0], (char **)run->call.words, (char **)run->call.variables);
    }
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", run->call.words[0], strerror(errno));
    _exit(CANNOT_RUN);
}

static void close_streams(struct run *run)
{
    for (int fd = 0; fd < STREAM_COUNT; fd++) {
        if (run->streams[fd] >= 0)
            close(run->streams[fd]);
        run->streams[fd] = -1;
    }
}

static void destroy(struct tq_queued_child *child)
{
    struct run *run = (struct run *)child;
    close_streams(run);
    tq_arena_free(&run->arena);
    free(run);
}

static void finish(struct run *run, struct tq_program_result *result)
{
    result->id = run->call.id;
    close_streams(run);
    run->call.ended(run->call.self, result);
}

/* NULL if it is too long. */
static const char *read_stream(struct run *run, int fd, size_t *size)
{
    struct stat status;
    if (fstat(run->streams[fd], &status) != 0 ||
        status.st_size > (run->call.as ? MOST_OWNER_OUTPUT_SIZE : MOST_OUTPUT_SIZE))
        return NULL;
    *size = (size_t)status.st_size;
    char *text = tq_arena_alloc(&run->arena, *size + 1);
    return text && pread(run->streams[fd], text, *size, 0) == status.st_size ? text : NULL;
}

static void word_failure(char *text, size_t size, const struct run *run, const char *errors,
                         int status)
{
    const char *program = run->call.words[0], *end = strchr(errors, '\0');
    while (end > errors && end[-1] == '\n')
        end--;
    const char *line = end;
    while (line > errors && line[-1] != '\n')
        line--;
    if (run->child.is_overdue)
        snprintf(text, size, "%s gave no answer within %g s", program,
                 (double)run->call.limit_ms / 1000);
    else if (!WIFEXITED(status))
        snprintf(text, size, "%s died of signal %d", program, WTERMSIG(status));
    else if (line < end)
        snprintf(text, size, "%.*s", (int)(end - line), line);
    else
        snprintf(text, size, "%s exited with %d", program, WEXITSTATUS(status));
}

static void ended(struct tq_queued_child *child, int status)
{
    struct run *run = (struct run *)child;
    char failure[400];
    size_t errors_size;
    struct tq_program_result result = { .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                        .is_overdue = status && child->is_overdue,
                                        .failure = status ? failure : NULL };
    result.output = read_stream(run, STDOUT_FILENO, &result.output_size);
    result.errors = read_stream(run, STDERR_FILENO, &errors_size);
    if (result.output && result.errors) {
        word_failure(failure, sizeof failure, run, result.errors, status);
    } else {
        snprintf(failure, sizeof failure, "%s wrote more than can be read", run->call.words[0]);
        result = (struct tq_program_result){ 0, failure, -1, false, "", "", 0 };
    }
    finish(run, &result);
}

/* Neither posix_spawn nor uv_spawn will do: each waits for a child that its new user can stop.
 * Returns 0, or an errno. */
static int spawn(struct tq_queued_child *child)
{
    struct run *run = (struct run *)child;
    if (run->is_interrupted)
        return ECANCELED;
    for (int fd = 0; fd < STREAM_COUNT; fd++)
        if ((run->streams[fd] = memfd_create("stream", MFD_CLOEXEC)) < 0)
            return errno;
    const struct tq_owner_groups *groups = NULL;
    if (!tq_write_fully(run->streams[STDIN_FILENO], run->call.input, run->call.input_size) ||
        lseek(run->streams[STDIN_FILENO], 0, SEEK_SET) != 0 ||
        (run->call.as && !(groups = tq_groups_of(&run->runner->groups, run->call.as))) ||
        (child->pid = fork()) < 0)
        return errno;
    if (child->pid == 0)
        become(run, groups);
    return 0;
}

static void did_not_start(struct tq_queued_child *child, int cause)
{
    struct run *run = (struct run *)child;
    char failure[200];
    snprintf(failure, sizeof failure, "cannot run %s: %s", run->call.words[0], strerror(cause));
    finish(run, &(struct tq_program_result){ 0, failure, -1, false, "", "", 0 });
}

static const struct tq_child_ops ops = { spawn, did_not_start, ended, destroy };

void tq_runner_init(struct tq_runner *runner, uv_loop_t *loop, size_t width)
{
    *runner = (struct tq_runner){ 0 };
    tq_child_queue_init(&runner->children, loop, width);
}

bool tq_runner_add(struct tq_runner *runner, const struct tq_program_call *call)
{
    struct run *run = malloc(sizeof *run);
    if (!run)
        return false;
    *run = (struct run){ .child = { .ops = &ops, .limit_ms = call->limit_ms },
                         .runner = runner,
                         .call = *call,
                         .streams = { -1, -1, -1 } };
    if (!copy_call(run)) {
        destroy(&run->child);
        return false;
    }
    tq_child_queue_add(&runner->children, &run->child);
    return true;
}

static void interrupt_from(struct tq_queued_child *child, uint64_t id, int signal)
{
    for (; child; child = TAILQ_NEXT(child, link)) {
        struct run *run = (struct run *)child;
        run->is_interrupted |= run->call.id == id;
        if (run->call.id == id && child->pid)
            kill(child->pid, signal);
    }
}

void tq_runner_interrupt(struct tq_runner *runner, uint64_t id, int signal)
{
    interrupt_from(TAILQ_FIRST(&runner->children.waiting), id, signal);
    interrupt_from(TAILQ_FIRST(&runner->children.running), id, signal);
}

size_t tq_runner_count_of(const struct tq_runner *runner, uid_t uid)
{
    size_t count = 0;
    const struct tq_queued_child *child;
    TAILQ_FOREACH(child, &runner->children.running, link)
    {
        count += ((const struct run *)child)->person.uid == uid;
    }
    return count;
}

bool tq_runner_has_room(const struct tq_runner *runner)
{
    return runner->children.running_count < runner->children.width;
}

void tq_runner_close(struct tq_runner *runner)
{
    (void)tq_child_queue_close(&runner->children);
    tq_groups_cache_free(&runner->groups);
}
