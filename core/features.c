#include "core/features.h"

#include <string.h>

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
    size_t length = strcspn(name, "&|() \t");
    if (length == 0)
        return fail(parser, "a name is missing");
    parser->at += length;
    return parser->node_class && has_feature(parser->node_class, name, length);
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

const char *tq_features_fault(const char *expression)
{
    struct parser parser = { .at = expression };
    read_any_of(&parser);
    if (*parser.at)
        fail(&parser,
             *parser.at == ')' ? "a bracket is not opened" : "names must be joined by & or |");
    return parser.fault;
}

bool tq_features_match(const char *expression, const struct tq_node_class *node_class)
{
    struct parser parser = { .at = expression, .node_class = node_class };
    return !expression || read_any_of(&parser);
}
