#include "core/features.h"

#include <string.h>

#include "core/base/units.h"

#define TERM_ENDS "&|() \t"
#define RELATIONS "<>="

struct comparison {
    enum tq_resource resource;
    bool allows_less, allows_equal, allows_more;
    int64_t amount;
};

struct parser {
    const char *at;
    const struct tq_node_class *node_class; /* NULL when only the form matters */
    const char *fault;
    int depth;
};

static bool read_any_of(struct parser *parser);

static bool is_named(const char *feature, const char *name, size_t length)
{
    return feature && strncmp(feature, name, length) == 0 && feature[length] == '\0';
}

static bool has_feature(const struct tq_node_class *node_class, const char *name, size_t length)
{
    for (size_t i = 0; i < node_class->feature_count; i++)
        if (is_named(node_class->features[i], name, length))
            return true;
    return is_named(node_class->name, name, length) ||
           is_named(node_class->gpu_model, name, length);
}

static bool parse_comparison(const char *term, size_t length, struct comparison *comparison)
{
    static const char names[TQ_RESOURCE_COUNT][sizeof "memory"] = {
        [TQ_MILLICORES] = "cores",
        [TQ_MEMORY_MIB] = "memory",
        [TQ_DISK_MIB] = "disk",
        [TQ_MILLIGPUS] = "gpus",
    };
    size_t at = strcspn(term, TERM_ENDS RELATIONS);
    enum tq_resource resource = 0;
    while (resource < TQ_RESOURCE_COUNT && !is_named(names[resource], term, at))
        resource++;
    if (resource == TQ_RESOURCE_COUNT || at >= length)
        return false;
    *comparison = (struct comparison){ .resource = resource,
                                       .allows_less = term[at] == '<',
                                       .allows_more = term[at] == '>' };
    at += term[at] != '=';
    comparison->allows_equal = at < length && term[at] == '=';
    at += comparison->allows_equal;
    bool is_size = resource == TQ_MEMORY_MIB || resource == TQ_DISK_MIB;
    return (is_size ? tq_parse_size : tq_parse_milli)(term + at, length - at, &comparison->amount);
}

static bool relation_holds(const struct tq_node_class *node_class, const char *term, size_t length)
{
    size_t prefix = strlen(TQ_LOCATION_TERM);
    if (strncmp(term, TQ_LOCATION_TERM, prefix) == 0)
        return is_named(node_class->location, term + prefix, length - prefix);
    struct comparison comparison;
    if (!parse_comparison(term, length, &comparison))
        return false;
    int64_t installed = node_class->capacity.of[comparison.resource];
    if (installed == comparison.amount)
        return comparison.allows_equal;
    return installed < comparison.amount ? comparison.allows_less : comparison.allows_more;
}

static bool is_relation(char sign)
{
    return sign == '<' || sign == '>' || sign == '=';
}

static bool skip(struct parser *parser, char sign)
{
    parser->at += strspn(parser->at, " \t");
    if (parser->fault || *parser->at != sign)
        return false;
    parser->at++;
    return true;
}

static bool fail(struct parser *parser, const char *fault)
{
    if (!parser->fault)
        parser->fault = fault;
    return false;
}

static bool read_term(struct parser *parser)
{
    if (skip(parser, '(')) {
        if (++parser->depth > TQ_MAX_FEATURE_DEPTH)
            return fail(parser, "brackets are nested more than 64 deep");
        bool holds = read_any_of(parser);
        parser->depth--;
        return skip(parser, ')') ? holds : fail(parser, "a bracket is not closed");
    }
    const char *name = parser->at;
    size_t length = strcspn(name, TERM_ENDS RELATIONS);
    bool has_relation = is_relation(name[length]);
    if (has_relation)
        length += strcspn(name + length, TERM_ENDS);
    if (length == 0)
        return fail(parser, "a name is missing");
    parser->at += length;
    return parser->node_class &&
           ((has_relation && relation_holds(parser->node_class, name, length)) ||
            has_feature(parser->node_class, name, length));
}

static bool read_all_of(struct parser *parser)
{
    bool holds = read_term(parser);
    while (skip(parser, '&'))
        holds &= read_term(parser);
    return holds;
}

static bool read_any_of(struct parser *parser)
{
    bool holds = read_all_of(parser);
    while (skip(parser, '|'))
        holds |= read_all_of(parser);
    return holds;
}

/* `rest` is where reading stopped, after a term. */
static const char *explain_rest(const char *rest)
{
    if (*rest == ')')
        return "a bracket is not opened";
    const char *before = rest - 1;
    while (*before == ' ' || *before == '\t')
        before--;
    return is_relation(*rest) || is_relation(*before)
               ? "write a comparison without spaces, as in cores>=32"
               : "names must be joined by & or |";
}

const char *tq_features_fault(const char *expression)
{
    struct parser parser = { .at = expression };
    read_any_of(&parser);
    return parser.fault || !*parser.at ? parser.fault : explain_rest(parser.at);
}

bool tq_features_match(const char *expression, const struct tq_node_class *node_class)
{
    struct parser parser = { .at = expression, .node_class = node_class };
    return !expression || read_any_of(&parser);
}

const char *tq_features_next_term(const char *at, size_t *length)
{
    at += strspn(at, TERM_ENDS);
    *length = strcspn(at, TERM_ENDS);
    return *at ? at : NULL;
}

bool tq_features_is_comparison(const char *term, size_t length)
{
    struct comparison comparison;
    return parse_comparison(term, length, &comparison);
}
