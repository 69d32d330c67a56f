#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/text_stream.h"
#include "core/base/array.h"
#include "live/pbs/ids.h"
#include "live/pbs/script.h"
#include "live/pbs/translate.h"
#include "workloads/log_text.h"
#include "workloads/pbs_resources.h"

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_/.,:@+-"
#define FILE_BLOCK_BYTES 512

static const char *const shaping[] = {
    "Shell_Path_List",       "login_shell",          TQ_PBS_RESOURCE "cput",
    TQ_PBS_RESOURCE "pcput", TQ_PBS_RESOURCE "file", TQ_PBS_RESOURCE "pvmem",
    TQ_PBS_RESOURCE "nice",
};

/* The text with `replacement` for each `replaced`. */
static const char *replace(struct tq_pbs_draft *draft, const char *text, char replaced,
                           const char *replacement)
{
    char *result =
        tq_pbs_needed(tq_arena_alloc(&draft->arena, strlen(text) * strlen(replacement) + 1));
    for (char *out = result; *text; text++)
        out = *text == replaced ? stpcpy(out, replacement) : mempcpy(out, text, 1);
    return result;
}

static const char *quoted(struct tq_pbs_draft *draft, const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)])
        return word;
    return tq_pbs_print(draft, "'%s'", replace(draft, word, '\'', "'\\''"));
}

const char *tq_pbs_quote_words(struct tq_pbs_draft *draft, char *const *words)
{
    char *text = NULL;
    size_t length;
    FILE *out = tq_pbs_needed(tq_text_stream_open(&text, &length));
    for (size_t i = 0; words[i]; i++)
        fprintf(out, "%s%s", i ? " " : "", quoted(draft, words[i]));
    fclose(out);
    const char *line = tq_pbs_copy(draft, (struct tq_span){ tq_pbs_needed(text), length });
    free(text);
    return line;
}

static bool is_named(const char *path, const char *const *names)
{
    const char *slash = strrchr(path, '/');
    return tq_log_find(tq_log_span(slash ? slash + 1 : path), names) >= 0;
}

static bool is_bourne_shell(const char *path)
{
    static const char *const names[] = { "sh", "bash", "dash", "ksh", "mksh", "zsh", NULL };
    return is_named(path, names);
}

static bool is_shell(const char *path)
{
    static const char *const others[] = { "csh", "tcsh", "fish", NULL };
    return is_bourne_shell(path) || is_named(path, others);
}

/* Of path[@host],...: the one for this server, or else the first with no host, or else NULL. */
static const char *chosen_shell(struct tq_pbs_draft *draft, const char *list)
{
    const char *chosen = NULL;
    for (struct tq_span rest = tq_log_span(list); rest.length > 0;) {
        struct tq_span host = tq_log_cut(&rest, ','), path = tq_log_cut(&host, '@');
        if (host.length > 0 ? tq_pbs_is_this_server(tq_pbs_copy(draft, host), draft->server)
                            : !chosen)
            chosen = tq_pbs_copy(draft, path);
    }
    return chosen;
}

/* What runs the script, as words for a shell. Reading the first line here spares the script the
 * need to be executable. Only bash takes over `module`, a function, from a login shell. */
static const char *interpreter(struct tq_pbs_draft *draft, const char *shell, bool is_chosen,
                               bool is_login)
{
    static const char *const plain[] = { "sh", NULL };
    struct tq_span rest = draft->script, line = tq_log_cut(&rest, '\n');
    bool has_own = tq_log_starts(line, "#!") && (!is_chosen || is_shell(shell));
    char *own = tq_pbs_copy(draft, tq_span_trim(tq_span_after(line, has_own ? 2 : line.length)));
    char *end = own + strcspn(own, " \t"), *argument = end + strspn(end, " \t");
    bool has_argument = *argument != '\0';
    *end = '\0';
    bool gives_way = !*own || (is_chosen && is_bourne_shell(shell) && is_named(own, plain));
    const char *program = gives_way ? shell : own;
    program = is_login && is_named(program, plain) ? "bash --posix" : quoted(draft, program);
    return has_argument ? tq_pbs_print(draft, "%s %s", program, quoted(draft, argument)) : program;
}

static bool is_module_command(const char *at)
{
    static const char *const openers[] = { "if", "then", "else", "do", "!", "{", NULL };
    static const char *const commands[] = { "module", "ml", NULL };
    for (;;) {
        at += strspn(at, " \t");
        struct tq_span word = { at, strcspn(at, " \t\n") };
        at += word.length;
        if (tq_log_find(word, openers) < 0)
            return tq_log_find(word, commands) >= 0 && (*at == ' ' || *at == '\t');
    }
}

static bool calls_module(const char *script)
{
    for (const char *at = script; *at; at += *at != '\0') {
        if (is_module_command(at))
            return true;
        at += strspn(at, " \t");
        at += strcspn(at, *at == '#' ? "\n" : "\n;&|(");
    }
    return false;
}

/* Profiles can take longer than a short job, so unasked they are read only for what they alone
 * define. */
static bool wants_login_shell(struct tq_pbs_draft *draft)
{
    if (tq_pbs_attribute(draft, "login_shell"))
        return tq_pbs_is_on(draft, "login_shell");
    return draft->script.length > 0 && calls_module(tq_pbs_copy(draft, draft->script));
}

/* Profiles set PATH anew, so the submitter's goes back in front. */
static const char *under_login_shell(struct tq_pbs_draft *draft, const char *line)
{
    const char *inner = tq_pbs_print(draft, "PATH=$1:$PATH; exec %s", line);
    return tq_pbs_print(draft, "bash -l -c %s bash \"$PATH\"", quoted(draft, inner));
}

static int run_script(struct tq_pbs_draft *draft, const char *shell, bool is_chosen, bool is_login,
                      const char **line)
{
    const char *fault = NULL;
    char **arguments =
        tq_pbs_split_words(draft, tq_json_get_text(draft->attributes, "job_arguments", ""), &fault);
    if (!arguments)
        return tq_pbs_fault(draft, "job_arguments", "%s", fault);
    *line = tq_pbs_print(draft, "%s \"$TWINQ_SCRIPT\"%s%s",
                         interpreter(draft, shell, is_chosen, is_login), arguments[0] ? " " : "",
                         tq_pbs_quote_words(draft, arguments));
    return 0;
}

static int limit_cpu_time(struct tq_pbs_draft *draft, const char *name, int64_t *least_s)
{
    const char *value = tq_pbs_attribute(draft, name);
    if (!value)
        return 0;
    int64_t limit_ms = tq_log_duration_ms(tq_log_span(value));
    if (limit_ms <= 0)
        return tq_pbs_fault(draft, name, "a time is written as [[[DD:]HH:]MM:]SS, and is not 0");
    *least_s = tq_min(*least_s, tq_divide_up(limit_ms, TQ_SECOND_MS));
    return 0;
}

static int limit_size(struct tq_pbs_draft *draft, const char *name, char flag, double unit_bytes,
                      const char **limits)
{
    const char *value = tq_pbs_attribute(draft, name);
    double bytes = value ? tq_pbs_size_bytes(tq_log_span(value)) : 0;
    if (bytes < 0)
        return tq_pbs_fault(draft, name, "it is not a size, such as 512mb or 4gb");
    if (bytes > 0 && bytes < (double)INT64_MAX)
        *limits =
            tq_pbs_print(draft, "%sulimit -%c %.0f; ", *limits, flag, ceil(bytes / unit_bytes));
    return 0;
}

/* Alone, `vmem` is the job's memory. Beside that, it bounds each process as `pvmem` does. */
static const char *address_space_limit(const struct tq_pbs_draft *draft)
{
    bool has_memory = tq_pbs_attribute(draft, TQ_PBS_RESOURCE "mem") ||
                      tq_pbs_attribute(draft, TQ_PBS_RESOURCE "pmem");
    return has_memory && !tq_pbs_attribute(draft, TQ_PBS_RESOURCE "pvmem") ? TQ_PBS_RESOURCE "vmem"
                                                                           : TQ_PBS_RESOURCE
               "pvmem";
}

static int limit_processes(struct tq_pbs_draft *draft, const char **limits)
{
    int64_t cpu_s = INT32_MAX, niceness = 0;
    const char *nice = tq_pbs_attribute(draft, TQ_PBS_RESOURCE "nice");
    if (limit_cpu_time(draft, TQ_PBS_RESOURCE "cput", &cpu_s) != 0 ||
        limit_cpu_time(draft, TQ_PBS_RESOURCE "pcput", &cpu_s) != 0)
        return -1;
    tq_pbs_warn(draft, TQ_PBS_RESOURCE "cput", "it limits each process, and not their sum");
    *limits = cpu_s < INT32_MAX ? tq_pbs_print(draft, "ulimit -t %d; ", (int)cpu_s) : "";
    if (limit_size(draft, TQ_PBS_RESOURCE "file", 'f', FILE_BLOCK_BYTES, limits) != 0 ||
        limit_size(draft, address_space_limit(draft), 'v', 1024, limits) != 0)
        return -1;
    if (nice && (!tq_parse_integer(nice, strlen(nice), &niceness) || niceness < 0 || niceness > 19))
        return tq_pbs_fault(draft, TQ_PBS_RESOURCE "nice", "use a whole number from 0 to 19");
    *limits = niceness ? tq_pbs_print(draft, "%sexec nice -n %d", *limits, (int)niceness)
                       : tq_pbs_print(draft, "%sexec", *limits);
    return 0;
}

bool tq_pbs_changes_command(const struct tq_pbs_draft *draft)
{
    for (size_t i = 0; i < TQ_COUNT_OF(shaping); i++)
        if (tq_pbs_is_given(draft, shaping[i]))
            return true;
    return tq_pbs_attribute(draft, TQ_PBS_RESOURCE "vmem") && tq_pbs_changes_request(draft);
}

/* Every step is an exec, so the job has the script's own exit status and gets its signals. */
int tq_pbs_translate_command(struct tq_pbs_draft *draft)
{
    const char *chosen = chosen_shell(draft, tq_pbs_attribute(draft, "Shell_Path_List"));
    const char *shell = chosen ? chosen : draft->shell, *start;
    const char *line = tq_pbs_attribute(draft, "executable");
    if (!chosen)
        tq_pbs_warn(draft, "Shell_Path_List", "it names no shell for %s", draft->server);
    else if (strchr(chosen, '/') ? access(chosen, X_OK) != 0 : !*chosen)
        return tq_pbs_fault(draft, "Shell_Path_List", "there is no such program");
    bool is_interactive = tq_pbs_is_on(draft, "interactive");
    bool is_login = !is_interactive && wants_login_shell(draft);
    if (line && is_interactive) {
        line = tq_pbs_print(draft, "%s %s", line, quoted(draft, shell));
        tq_pbs_warn(draft, "login_shell", "it is ignored in an interactive job");
    }
    if (line)
        tq_pbs_warn(draft, "job_arguments", "it is ignored, since no script runs");
    if (limit_processes(draft, &start) != 0 ||
        (!line && run_script(draft, shell, chosen != NULL, is_login, &line) != 0))
        return -1;
    if (is_login) {
        line = under_login_shell(draft, line);
        tq_pbs_put(draft->attributes, "login_shell", "True");
    }
    line = tq_pbs_print(draft, "%s %s", start, line);
    tq_pbs_put(draft->job, "command",
               tq_pbs_is_array(draft) ? replace(draft, line, '*', "^*") : line);
    return 0;
}
