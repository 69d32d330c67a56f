#include "live/pbs/flags.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

#include "config/utf8.h"
#include "config/vocabulary.h"
#include "core/base/array.h"
#include "live/pbs/variables.h"
#include "workloads/log_text.h"

/* The leading dash makes getopt keep the order, and the colon keeps it silent. */
#define QSUB_FLAGS "-:a:A:b:c:C:d:D:e:EfF:hi:Ij:J:k:K:l:L:m:M:nN:o:p:P:q:r:R:S:t:T:u:v:Vw:W:xXz"
#define QALTER_FLAGS "-:a:A:c:e:h:j:k:K:l:m:M:nN:o:p:P:q:r:R:S:t:u:v:W:"

enum {
    OPERAND = 1,
    HELP = 256,
    VERSION
};

static const char *const attribute_of[128] = {
    ['a'] = "Execution_Time",    ['A'] = "Account_Name",
    ['c'] = "Checkpoint",        ['d'] = "init_work_dir",
    ['e'] = "Error_Path",        ['F'] = "job_arguments",
    ['h'] = "Hold_Types",        ['I'] = "interactive",
    ['j'] = "Join_Path",         ['J'] = "array_indices_submitted",
    ['k'] = "Keep_Files",        ['K'] = "kill_delay",
    ['m'] = "Mail_Points",       ['M'] = "Mail_Users",
    ['n'] = "node_exclusive",    ['N'] = "Job_Name",
    ['o'] = "Output_Path",       ['p'] = "Priority",
    ['P'] = "project",           ['q'] = "queue",
    ['r'] = "Rerunable",         ['S'] = "Shell_Path_List",
    ['t'] = "job_array_request", ['u'] = "User_List",
};

TQ_VOCABULARY(further_attributes, "depend", "group_list", "interactive", "umask", "block",
              "stagein", "stageout", "sandbox", "max_run_subjobs", "run_count", "login_shell", "x")

/* The first of a pair takes the place of the second, if that was a directive's or is stored. */
static const char *const rivals[][2] = {
    { TQ_PBS_RESOURCE "select", TQ_PBS_RESOURCE "nodes" },
    { TQ_PBS_RESOURCE "select", TQ_PBS_RESOURCE "procs" },
    { TQ_PBS_RESOURCE "select", TQ_PBS_RESOURCE "ncpus" },
    { TQ_PBS_RESOURCE "nodes", TQ_PBS_RESOURCE "select" },
    { TQ_PBS_RESOURCE "nodes", TQ_PBS_RESOURCE "ncpus" },
    { TQ_PBS_RESOURCE "procs", TQ_PBS_RESOURCE "select" },
    { "job_array_request", "array_indices_submitted" },
    { "array_indices_submitted", "job_array_request" },
};

struct reading {
    struct tq_pbs_draft *draft;
    struct tq_pbs_words *words;
    const char *place; /* may be empty */
};

#define misread(reading, format, ...)                                                              \
    tq_pbs_fault((reading)->draft, NULL, "%s" format, (reading)->place, __VA_ARGS__)

bool tq_pbs_is_utf8(const char *text)
{
    return text && tq_is_utf8(text, strlen(text));
}

char *tq_pbs_take_item(struct tq_pbs_draft *draft, const char **rest)
{
    const char *start = *rest + strspn(*rest, " \t");
    const char *quote = strchr("'\"", *start) ? start : start + strcspn(start, "=,");
    quote += *quote == '=';
    const char *closing = *quote == '\'' || *quote == '"' ? strchr(quote + 1, *quote) : NULL;
    const char *end = strchrnul(closing ? closing : start, ',');
    *rest = end + (*end == ',');
    if (!closing || closing + 1 != end)
        return tq_pbs_copy(draft, (struct tq_span){ start, (size_t)(end - start) });
    return tq_pbs_print(draft, "%.*s%.*s", (int)(quote - start), start, (int)(closing - quote - 1),
                        quote + 1);
}

static bool is_from_same_source(const struct reading *reading, const char *name)
{
    const json_t *origin = json_object_get(reading->draft->origins, name);
    return origin && !*tq_json_get_text(origin, "place", "") == !*reading->place;
}

static void record(const struct reading *reading, const char *name, const char *value,
                   const char *written)
{
    struct tq_pbs_draft *draft = reading->draft;
    json_t *origin = json_object();
    tq_json_put_text(origin, "written", written);
    tq_json_put_text(origin, "place", reading->place);
    json_object_set_new(draft->origins, name, origin);
    tq_pbs_put(draft->attributes, name, value);
}

static void set(const struct reading *reading, const char *name, const char *value,
                const char *written)
{
    struct tq_pbs_draft *draft = reading->draft;
    for (size_t i = 0; i < TQ_COUNT_OF(rivals); i++)
        if (strcmp(rivals[i][0], name) == 0 && !is_from_same_source(reading, rivals[i][1])) {
            json_object_del(draft->attributes, rivals[i][1]);
            json_object_del(draft->origins, rivals[i][1]);
        }
    record(reading, name, value, written);
}

static char *lowered(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static int set_resource(const struct reading *reading, struct tq_span name, const char *value,
                        const char *written)
{
    char *word = tq_pbs_copy(reading->draft, tq_span_trim(name));
    if (!isalpha((unsigned char)word[0]))
        return misread(reading, "%.120s: a resource is written as name=value", written);
    /* A site's own resource may have capitals, so only a name that is all capitals is lowered. */
    if (!strpbrk(word, "abcdefghijklmnopqrstuvwxyz"))
        lowered(word);
    set(reading, tq_pbs_print(reading->draft, TQ_PBS_RESOURCE "%s", word),
        tq_pbs_copy(reading->draft, tq_span_trim(tq_log_span(value))), written);
    return 0;
}

static int read_resources(const struct reading *reading, const char *list)
{
    do {
        const char *item = tq_pbs_take_item(reading->draft, &list);
        struct tq_span value = tq_log_span(item), name = tq_log_cut(&value, '=');
        if (set_resource(reading, name, value.text, tq_pbs_print(reading->draft, "-l %s", item)))
            return -1;
    } while (*list);
    return 0;
}

/* Maui's extensions, as in x=QOS:high;NACCESSPOLICY:SINGLEJOB, are resources by another spelling.
 */
static int read_extensions(const struct reading *reading, const char *list)
{
    for (struct tq_span rest = tq_log_span(list); rest.length > 0;) {
        const char *item = tq_pbs_copy(reading->draft, tq_log_cut(&rest, ';'));
        const char *written = tq_pbs_print(reading->draft, "-W x=%s", item);
        item +=
            strncasecmp(item, "flags:advres", strlen("flags:advres")) == 0 ? strlen("flags:") : 0;
        size_t length = strcspn(item, ":=");
        if (set_resource(reading, (struct tq_span){ item, length },
                         item + length + (item[length] != '\0'), written) != 0)
            return -1;
    }
    return 0;
}

static int set_further(const struct reading *reading, const char *name, const char *value)
{
    struct tq_pbs_draft *draft = reading->draft;
    size_t known;
    if (!tq_find_word(further_attributes, name, &known))
        return misread(reading, "-W %.60s: there is no such attribute; use %s", name,
                       tq_list_words(further_attributes).text);
    if (strcmp(name, "x") == 0)
        return read_extensions(reading, value);
    if (strcmp(name, "depend") == 0 && is_from_same_source(reading, name))
        value = tq_pbs_print(draft, "%s,%s", tq_pbs_attribute(draft, name), value);
    set(reading, name, value, tq_pbs_print(draft, "-W %s=%s", name, value));
    return 0;
}

/* What follows a comma belongs to the value before it, unless it has an equals sign. */
static int read_further(const struct reading *reading, const char *list)
{
    do {
        struct tq_span value = tq_log_span(tq_pbs_take_item(reading->draft, &list));
        const char *name = tq_pbs_copy(reading->draft, tq_span_trim(tq_log_cut(&value, '=')));
        const char *end = list;
        while (*end && end[strcspn(end, "=,")] != '=') {
            end = strchrnul(end, ',');
            end += *end == ',';
        }
        int more = (int)(end - list) - (end > list && end[-1] == ',');
        if (set_further(reading, name,
                        tq_pbs_print(reading->draft, "%s%s%.*s", value.text, more ? "," : "", more,
                                     list)) != 0)
            return -1;
        list = end;
    } while (*list);
    return 0;
}

static int read_operand(const struct reading *reading, char *word)
{
    static const char *const dashes[] = { "\u2010", "\u2011", "\u2012", "\u2013",
                                          "\u2014", "\u2212", NULL };
    for (const char *const *dash = dashes; *dash; dash++)
        if (tq_log_starts(tq_log_span(word), *dash))
            return misread(reading, "\"%.60s\" starts with a typographic dash; type a plain -",
                           word);
    if (reading->words->place)
        return misread(reading, "\"%.60s\" is no flag, and no flag's value", word);
    reading->words->operands[reading->words->operand_count++] = word;
    return 0;
}

static int read_flag(const struct reading *reading, int letter, const char *value)
{
    struct tq_pbs_draft *draft = reading->draft;
    if (value && !tq_pbs_is_utf8(value))
        return misread(reading, "the value of -%c is not UTF-8", letter);
    if (letter == 'l' && value)
        return read_resources(reading, value);
    if (letter == 'W' && value)
        return read_further(reading, value);
    if (letter == 'v' && value)
        return tq_pbs_read_variables(draft, value, reading->place);
    if (letter == 'C' && reading->words->place)
        return misread(reading, "-%c cannot be a directive", letter);
    const char *flag = tq_pbs_print(draft, "-%c", letter);
    set(reading, attribute_of[letter] ? attribute_of[letter] : flag,
        value           ? value
        : letter == 'h' ? "u"
                        : "True",
        value ? tq_pbs_print(draft, "%s %s", flag, value) : flag);
    return 0;
}

static int read_option(const struct reading *reading, int option)
{
    const char *name = option == HELP ? "--help" : "--version";
    switch (option) {
    case OPERAND:
        return read_operand(reading, optarg);
    case HELP:
    case VERSION:
        record(reading, name, "True", name);
        return reading->words->place ? misread(reading, "%s cannot be a directive", name) : 0;
    case ':':
        return misread(reading, "-%c needs a value", optopt);
    case '?':
        if (optopt > 0 && optopt < 128)
            return misread(reading, "there is no flag -%c", optopt);
        if (optopt != 0)
            return misread(reading, "%s", "a flag is one plain letter, or --help or --version");
        return misread(reading, "there is no flag %.60s", reading->words->items[optind - 1]);
    default:
        return read_flag(reading, option, optarg);
    }
}

int tq_pbs_read_flags(struct tq_pbs_draft *draft, struct tq_pbs_words *words)
{
    static const struct option long_options[] = { { "help", no_argument, NULL, HELP },
                                                  { "version", no_argument, NULL, VERSION },
                                                  { 0 } };
    struct reading reading = { draft, words, words->place ? words->place : "" };
    words->operands =
        tq_pbs_needed(tq_arena_alloc(&draft->arena, (size_t)words->count * sizeof(char *)));
    words->operand_count = 0;
    optind = 0;
    for (int option; (option = getopt_long(words->count, words->items,
                                           words->is_qalter ? QALTER_FLAGS : QSUB_FLAGS,
                                           long_options, NULL)) != -1;)
        if (read_option(&reading, option) != 0)
            return -1;
    words->after_dashes = optind < words->count ? words->items + optind : NULL;
    if (words->after_dashes && words->place)
        return read_operand(&reading, words->after_dashes[0]);
    return 0;
}
