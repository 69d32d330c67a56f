#include "config/name_rules.h"

#include <string.h>

#include "config/config.h"
#include "core/features.h"

#define EXPRESSION_SIGNS "&|(),;\""
#define NODE_LIST_SIGNS "*+[]"
/* A spreadsheet would see a formula, and YAML takes the key << for a merge. */
#define SPECIAL_STARTS "=-@<"

struct name_rule {
    const char *what;
    const char *banned, *banned_first;
    size_t most_bytes;
    const char *advice;
    bool is_free_text; /* it may hold spaces and typographic signs, as a trace's names do */
};

static const struct name_rule rules[] = {
    [TQ_NAME_OF_CLASS] = { "class name", EXPRESSION_SIGNS NODE_LIST_SIGNS, SPECIAL_STARTS,
                           TQ_NODE_NAME_SIZE - 1 - TQ_MAX_NODE_DIGITS, "", false },
    [TQ_NAME_OF_NODE] = { "node name", EXPRESSION_SIGNS NODE_LIST_SIGNS, SPECIAL_STARTS,
                          TQ_NODE_NAME_SIZE - 1, "", false },
    [TQ_NAME_OF_FEATURE] = { "feature", EXPRESSION_SIGNS, "", TQ_NODE_NAME_SIZE - 1,
                             "; write several as [a, b]", false },
    [TQ_NAME_OF_GPU_MODEL] = { "gpu_model", EXPRESSION_SIGNS, "", TQ_NODE_NAME_SIZE - 1,
                               "; jobs ask for it as a feature", false },
    [TQ_NAME_OF_LOCATION] = { "location", EXPRESSION_SIGNS, "",
                              TQ_NODE_NAME_SIZE - sizeof TQ_LOCATION_TERM,
                              "; jobs ask for it as a feature", false },
    [TQ_NAME_IN_RULES] = { "name", "", "", TQ_NODE_NAME_SIZE - 1, "", true },
};

/* What word processors and web pages slip into text: U+0080 to U+00BF, U+2000 to U+207F, U+FEFF. */
static bool is_typographic(const char *at)
{
    return at[0] == '\xc2' || (at[0] == '\xe2' && (at[1] == '\x80' || at[1] == '\x81')) ||
           strncmp(at, "\xef\xbb\xbf", 3) == 0;
}

/* U+0080 to U+00A0, U+2000 to U+200F, U+2028 to U+202F and U+FEFF. */
static bool is_invisible(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] == 0xe2 && bytes[1] == 0x80)
        return bytes[2] <= 0x8f || (bytes[2] >= 0xa8 && bytes[2] <= 0xaf);
    return (bytes[0] == 0xc2 && bytes[1] <= 0xa0) || strncmp(at, "\xef\xbb\xbf", 3) == 0;
}

/* NULL if there is nothing unprintable or easily overlooked. */
static const char *find_hidden_fault(const char *name, bool is_free_text)
{
    for (const char *at = name; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == ' ' && !is_free_text)
            return "a space";
        if (byte < ' ' || byte == 0x7f)
            return "a control character";
        if (byte > 0x7f && (is_free_text ? is_invisible(at) : is_typographic(at)))
            return "a typographic space, quote or sign";
    }
    return NULL;
}

int tq_check_name(enum tq_name_kind kind, const char *name, const struct tq_value *where,
                  struct tq_error *err)
{
    const struct name_rule *rule = &rules[kind];
    if (!*name)
        return tq_bad_value(err, where, "a %s is empty", rule->what);
    if (strlen(name) > rule->most_bytes)
        return tq_bad_value(err, where, "the %s \"%.32s...\" is longer than %zu bytes", rule->what,
                            name, rule->most_bytes);
    const char *banned = strpbrk(name, rule->banned);
    if (banned)
        return tq_bad_value(err, where, "the %s \"%.64s\" may not hold '%c'%s", rule->what, name,
                            *banned, rule->advice);
    const char *hidden = find_hidden_fault(name, rule->is_free_text);
    if (hidden)
        return tq_bad_value(err, where, "the %s \"%.64s\" may not hold %s%s", rule->what, name,
                            hidden, rule->advice);
    if (strchr(rule->banned_first, *name))
        return tq_bad_value(err, where, "the %s \"%.64s\" may not start with '%c'", rule->what,
                            name, *name);
    return 0;
}
