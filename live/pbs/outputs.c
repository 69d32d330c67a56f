#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/text_stream.h"
#include "live/pbs/ids.h"
#include "live/pbs/translate.h"
#include "workloads/log_text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define HOST_CHARACTERS NAME_CHARACTERS ".-"
#define INDEX_MARK "^array_index^"

/* A path in the making, as a job file spells it. */
struct path {
    struct tq_pbs_draft *draft;
    const char *attribute;
    char stream; /* o or e */
    FILE *out;
    char *text;
    size_t length;
};

static void add_literal(struct path *path, const char *text, size_t length)
{
    bool is_array = tq_pbs_is_array(path->draft);
    for (size_t at = 0; at < length && text[at]; at++) {
        if (text[at] == '{' || (is_array && text[at] == '*'))
            fputc(text[at] == '{' ? '{' : '^', path->out);
        fputc(text[at], path->out);
    }
}

static void add_job_name(struct path *path)
{
    for (const char *at = tq_json_get_text(path->draft->attributes, "Job_Name", "STDIN"); *at; at++)
        add_literal(path, *at == '/' ? "_" : at, 1);
}

static bool add_variable(struct path *path, const char *name)
{
    struct tq_pbs_draft *draft = path->draft;
    bool is_index = strcmp(name, "PBS_ARRAYID") == 0 || strcmp(name, "PBS_ARRAY_INDEX") == 0;
    const char *value = strcmp(name, "HOME") == 0 ? draft->home
                        : strcmp(name, "USER") == 0 || strcmp(name, "LOGNAME") == 0
                            ? draft->user
                            : tq_json_get_text(draft->environment, name, NULL);
    value = tq_json_get_text(draft->variables, name, value);
    if (strcmp(name, "PBS_JOBID") == 0)
        fputs("{label}", path->out);
    else if (strcmp(name, "PBS_JOBNAME") == 0)
        add_job_name(path);
    else if (is_index && tq_pbs_is_array(draft))
        fputs("{index}", path->out);
    else if (value)
        add_literal(path, value, SIZE_MAX);
    else
        return false;
    return true;
}

/* Returns how much of `text` it took, which is 0 for a variable that the job will not have. */
static size_t expand_variable(struct path *path, const char *text)
{
    bool has_braces = text[1] == '{';
    struct tq_span name = { text + 1 + has_braces, strspn(text + 1 + has_braces, NAME_CHARACTERS) };
    if (name.length == 0 || (has_braces && name.text[name.length] != '}'))
        return 0;
    if (add_variable(path, tq_pbs_copy(path->draft, name)))
        return 1 + name.length + 2 * (size_t)has_braces;
    tq_pbs_warn(path->draft, path->attribute, "the job has no variable %s, so it stays as written",
                tq_span_excerpt(name).text);
    return 0;
}

static void add_expanded(struct path *path, const char *text)
{
    while (*text) {
        size_t taken = *text == '$' ? expand_variable(path, text) : 0;
        if (strncmp(text, INDEX_MARK, strlen(INDEX_MARK)) == 0 && tq_pbs_is_array(path->draft)) {
            fputs("{index}", path->out);
            taken = strlen(INDEX_MARK);
        }
        if (taken == 0)
            add_literal(path, text, ++taken);
        text += taken;
    }
}

static void begin(struct path *path)
{
    path->out = tq_pbs_needed(tq_text_stream_open(&path->text, &path->length));
}

static char *finish(struct path *path)
{
    fclose(path->out);
    char *text =
        tq_pbs_copy(path->draft, (struct tq_span){ tq_pbs_needed(path->text), path->length });
    free(path->text);
    return text;
}

static const char *in_folder(struct path *path, const char *folder, const char *rest)
{
    begin(path);
    add_literal(path, folder, SIZE_MAX);
    if (*rest && strcmp(folder, "/") != 0)
        fputc('/', path->out);
    fputs(rest, path->out);
    return finish(path);
}

const char *tq_pbs_spell_path(struct tq_pbs_draft *draft, const char *literal)
{
    return in_folder(&(struct path){ .draft = draft }, literal, "");
}

static const char *with_default_name(struct path *path, const char *folder)
{
    begin(path);
    fprintf(path->out, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    add_job_name(path);
    fprintf(path->out, ".%c{job}", path->stream);
    if (tq_pbs_is_array(path->draft))
        fputs(tq_pbs_attribute(path->draft, "array_indices_submitted") ? ".{index}" : "-{index}",
              path->out);
    return finish(path);
}

/* The file that it names, or NULL if that depends on the job. */
static char *literal_of(struct path *path, const char *spelt)
{
    char *text = tq_pbs_copy(path->draft, tq_log_span(spelt)), *out = text;
    for (const char *at = spelt; *at; *out++ = *at++) {
        if (at[0] == '{' && at[1] != '{')
            return NULL;
        at += at[0] == '{' || (at[0] == '^' && at[1] == '*' && tq_pbs_is_array(path->draft));
    }
    *out = '\0';
    return text;
}

/* A job that this one waits for may yet make it. */
static void check_folder(struct path *path, const char *spelt)
{
    const char *folder = literal_of(path, dirname(tq_pbs_copy(path->draft, tq_log_span(spelt))));
    if (folder && access(folder, F_OK) != 0 && !tq_pbs_attribute(path->draft, "depend"))
        tq_pbs_warn(path->draft, path->attribute,
                    "there is no folder %s; the job fails unless it is made before the start",
                    folder);
}

static const char *absolute(struct path *path, const char *given)
{
    struct tq_pbs_draft *draft = path->draft;
    size_t host_length = strspn(given, HOST_CHARACTERS);
    bool has_host = host_length > 0 && given[host_length] == ':';
    const char *host = tq_pbs_copy(draft, (struct tq_span){ given, has_host ? host_length : 0 });
    if (!tq_pbs_is_this_server(host, draft->server) && !tq_pbs_is_this_server(host, draft->host))
        tq_pbs_warn(draft, path->attribute, "the file is written here, and not copied to %s", host);
    given += has_host ? host_length + 1 : 0;
    bool is_at_home = given[0] == '~' && (given[1] == '/' || !given[1]);
    begin(path);
    add_expanded(path, is_at_home ? given + 1 + strspn(given + 1, "/") : given);
    const char *spelt = finish(path);
    return spelt[0] == '/'
               ? spelt
               : in_folder(path, has_host || is_at_home ? draft->home : draft->directory, spelt);
}

static const char *from_flag(struct path *path, const char *given)
{
    const char *spelt = absolute(path, given), *literal = literal_of(path, spelt);
    struct stat file = { 0 };
    bool exists = literal && stat(literal, &file) == 0;
    if (spelt[strlen(spelt) - 1] == '/' || S_ISDIR(file.st_mode))
        spelt = with_default_name(path, spelt);
    else if (tq_pbs_attribute(path->draft, "job_array_request") &&
             !(exists && S_ISCHR(file.st_mode)))
        spelt = tq_pbs_print(path->draft, "%s-{index}", spelt);
    return spelt;
}

/* The attribute is left with the whole path, so that qalter can join the streams anew. */
static const char *stream_path(struct tq_pbs_draft *draft, const char *attribute, char stream,
                               bool is_used)
{
    struct path path = { .draft = draft, .attribute = attribute, .stream = stream };
    const char *value = tq_pbs_attribute(draft, attribute), *spelt;
    const char *keep = tq_json_get_text(draft->attributes, "Keep_Files", "n");
    if (strchr(keep, stream) && !strchr(keep, 'd')) {
        tq_pbs_warn(draft, attribute, "-k overrides it, and keeps the stream in %s", draft->home);
        spelt = with_default_name(&path, tq_pbs_spell_path(draft, draft->home));
    } else if (value && tq_pbs_is_given(draft, attribute)) {
        spelt = from_flag(&path, value);
        if (is_used)
            check_folder(&path, spelt);
    } else if (value && strchr(value, ':') && !tq_pbs_is_given(draft, "Keep_Files")) {
        return strchr(value, ':') + 1;
    } else {
        spelt = with_default_name(&path, tq_pbs_spell_path(draft, draft->directory));
    }
    tq_pbs_put(draft->attributes, attribute, tq_pbs_print(draft, "%s:%s", draft->host, spelt));
    return spelt;
}

bool tq_pbs_changes_outputs(const struct tq_pbs_draft *draft)
{
    return tq_pbs_is_given(draft, "Output_Path") || tq_pbs_is_given(draft, "Error_Path") ||
           tq_pbs_is_given(draft, "Join_Path") || tq_pbs_is_given(draft, "Keep_Files");
}

int tq_pbs_translate_outputs(struct tq_pbs_draft *draft)
{
    const char *join = tq_json_get_text(draft->attributes, "Join_Path", "n");
    const char *keep = tq_json_get_text(draft->attributes, "Keep_Files", "n");
    bool into_output = strcmp(join, "oe") == 0, into_error = strcmp(join, "eo") == 0;
    if (!into_output && !into_error && strcmp(join, "n") != 0)
        return tq_pbs_fault(draft, "Join_Path", "use oe, eo or n");
    if (strcmp(keep, "n") != 0 && (!*keep || keep[strspn(keep, "oed")]))
        return tq_pbs_fault(draft, "Keep_Files", "use any of o, e and d; or n alone");
    const char *output = "/dev/null", *error = output;
    if (tq_pbs_is_on(draft, "interactive")) {
        tq_pbs_warn(draft, "Output_Path", "an interactive job writes to the terminal instead");
        tq_pbs_warn(draft, "Error_Path", "an interactive job writes to the terminal instead");
    } else {
        output = stream_path(draft, "Output_Path", 'o', !into_error);
        error = stream_path(draft, "Error_Path", 'e', !into_output);
    }
    tq_pbs_put(draft->job, "stdout", into_error ? error : output);
    tq_pbs_put(draft->job, "stderr", into_output ? output : error);
    return 0;
}
