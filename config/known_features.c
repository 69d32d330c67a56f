#include "config/known_features.h"

#include <string.h>

#include "config/credential_keys.h"
#include "config/texts.h"
#include "core/features.h"

/* What is cut short is still too long to be known. */
struct term {
    char text[TQ_NODE_NAME_SIZE + 1];
};

static struct term copy_term(const char *at, size_t length)
{
    struct term term = { "" };
    memcpy(term.text, at, length < sizeof term.text ? length : sizeof term.text - 1);
    return term;
}

/* Whether `term` is `location=` and the class's own. */
static bool is_location_term(const char *term, const struct tq_node_class *node_class)
{
    return node_class->location && tq_starts_with(term, TQ_LOCATION_TERM) &&
           strcmp(term + strlen(TQ_LOCATION_TERM), node_class->location) == 0;
}

int tq_note_joined_feature(struct tq_config *config, const char *name, struct tq_error *err)
{
    return tq_names_add(&config->store->joined_features, name) == TQ_NO_NAME ? tq_out_of_memory(err)
                                                                             : 0;
}

/* These three give false without memory. */

static bool add_feature(struct tq_names *features, const char *name)
{
    return !name || tq_names_add(features, name) != TQ_NO_NAME;
}

static bool list_class(const struct tq_node_class *node_class, struct tq_names *features)
{
    if (!add_feature(features, node_class->name) || !add_feature(features, node_class->gpu_model))
        return false;
    for (size_t f = 0; f < node_class->feature_count; f++)
        if (!add_feature(features, node_class->features[f]))
            return false;
    if (!node_class->location)
        return true;
    struct term term;
    snprintf(term.text, sizeof term.text, TQ_LOCATION_TERM "%s", node_class->location);
    return add_feature(features, term.text);
}

static bool list_features(const struct tq_config *config, struct tq_names *features)
{
    const struct tq_names *joined = &config->store->joined_features;
    for (size_t i = 0; i < config->site.class_count; i++)
        if (!list_class(&config->site.classes[i], features))
            return false;
    for (size_t i = 0; i < joined->texts.count; i++)
        if (!add_feature(features, joined->texts.items[i]))
            return false;
    return true;
}

static int explain_unknown(const char *name, const struct tq_value *where, struct tq_error *err)
{
    if (tq_starts_with(name, TQ_NODE_TERM))
        return tq_bad_value(err, where,
                            "\"%.64s\" is for jobs; in the site file, write nodes: \"%.64s\"", name,
                            name + strlen(TQ_NODE_TERM));
    return tq_bad_value(err, where,
                        "\"%.64s\" is neither a feature nor a comparison such as cores>=32, "
                        "memory<=256G, disk>1T or gpus=4",
                        name);
}

int tq_check_known_feature(struct tq_config *config, const char *name, const struct tq_value *where,
                           struct tq_error *err)
{
    struct tq_names *known = &config->store->features;
    if (!known->texts.count && !list_features(config, known))
        return tq_out_of_memory(err);
    if (tq_names_find(known, name) == TQ_NO_NAME &&
        (tq_starts_with(name, TQ_NODE_TERM) || strpbrk(name, "<>")))
        return explain_unknown(name, where, err);
    size_t index;
    return tq_find_known(known, "feature", name, where, &index, err);
}

int tq_check_feature_expression(struct tq_config *config, const struct tq_value *expression,
                                struct tq_error *err)
{
    const char *at = expression->text;
    const char *fault = strchr(at, ',') && !strstr(at, TQ_NODE_TERM)
                            ? "join names by & for both, or | for either"
                            : tq_features_fault(at);
    if (fault)
        return tq_bad_value(err, expression, "features \"%.64s\": %s", at, fault);
    for (size_t length; (at = tq_features_next_term(at, &length)); at += length)
        if (!tq_features_is_comparison(at, length) &&
            tq_check_known_feature(config, copy_term(at, length).text, expression, err) != 0)
            return -1;
    return 0;
}

bool tq_has_joined_feature(const struct tq_config *config, const char *expression)
{
    const char *at = expression;
    for (size_t length; (at = tq_features_next_term(at, &length)); at += length)
        if (tq_names_find(&config->store->joined_features, copy_term(at, length).text) !=
            TQ_NO_NAME)
            return true;
    return false;
}

const char *tq_lasting_role(const struct tq_node_class *node_class, const char *feature)
{
    if (strcmp(feature, node_class->name) == 0)
        return "class";
    if (node_class->gpu_model && strcmp(feature, node_class->gpu_model) == 0)
        return "GPU model";
    return is_location_term(feature, node_class) ? "location" : NULL;
}

int tq_check_known_location(void *self, const struct tq_value *name, struct tq_error *err)
{
    const struct tq_site *site = self;
    struct tq_nearest_word nearest = { 0 };
    for (size_t i = 0; i < site->class_count && site->classes[i].location; i++) {
        if (strcmp(site->classes[i].location, name->text) == 0)
            return 0;
        tq_consider_word(&nearest, site->classes[i].location, name->text);
    }
    if (!nearest.word)
        return tq_bad_value(err, name, "unknown location \"%.64s\"; no node has one", name->text);
    return tq_bad_value(err, name, "unknown location \"%.64s\"; the nearest is \"%.64s\"",
                        name->text, nearest.word);
}
