/* The operation `set-nodes`. */
#include <stdlib.h>
#include <string.h>

#include "config/known_features.h"
#include "config/name_rules.h"
#include "config/node_patterns.h"
#include "config/text_stream.h"
#include "live/server/node_orders.h"
#include "live/server/node_states.h"
#include "live/server/operations.h"
#include "live/server/redeploy.h"
#include "live/server/site_commands.h"
#include "live/server/site_view.h"
#include "live/server/turn.h"

#define MOST_NOTE_LENGTH 1000
#define MOST_GROUPS 100

struct change {
    const char *pattern;
    struct tq_node_set nodes;
    json_t *names;
    bool sets_health;
    size_t health;
    const char *note;  /* NULL leaves it, and "" removes it */
    json_t *from, *to; /* lists */
};

static int read_text(const json_t *request, const char *key, const char **text,
                     struct tq_error *err)
{
    *text = tq_json_get_text(request, key, NULL);
    return *text || !json_object_get(request, key)
               ? 0
               : tq_bad_input(err, "\"%s\" must be a text", key);
}

static int read_groups(const json_t *request, const char *key, json_t **groups,
                       struct tq_error *err)
{
    json_t *given = json_object_get(request, key);
    *groups = json_is_array(given) ? json_incref(given) : json_pack("[O*]", given);
    if (json_array_size(*groups) > MOST_GROUPS)
        return tq_bad_input(err, "a move names at most %d groups", MOST_GROUPS);
    for (size_t i = 0; i < json_array_size(*groups); i++) {
        const char *name = json_string_value(json_array_get(*groups, i));
        if (!name)
            return tq_bad_input(err, "\"%s\" must be a feature, or a list of them", key);
        if (tq_check_name(TQ_NAME_OF_FEATURE, name, &(struct tq_value){ 0 }, err) != 0)
            return -1;
        if (strpbrk(name, "=<>"))
            return tq_bad_input(err, "\"%.64s\" is a comparison, and not a group", name);
    }
    return 0;
}

static bool is_move(const struct change *change)
{
    return json_array_size(change->from) || json_array_size(change->to);
}

static int read_change(const json_t *request, struct change *change, struct tq_error *err)
{
    const char *health;
    if (read_text(request, "nodes", &change->pattern, err) != 0 ||
        read_text(request, "health", &health, err) != 0 ||
        read_text(request, "note", &change->note, err) != 0 ||
        read_groups(request, "from", &change->from, err) != 0 ||
        read_groups(request, "to", &change->to, err) != 0)
        return -1;
    change->sets_health = health;
    if (health && !tq_find_word(tq_health_word, health, &change->health))
        return tq_bad_input(err, "unknown health \"%.64s\"; use %s", health,
                            tq_list_words(tq_health_word).text);
    if (change->note && strlen(change->note) > MOST_NOTE_LENGTH)
        return tq_bad_input(err, "a note may have at most %d bytes", MOST_NOTE_LENGTH);
    if (!change->pattern || !(health || change->note || is_move(change)))
        return tq_bad_input(err, "give \"nodes\", and \"health\", \"note\", \"from\" or \"to\"");
    return 0;
}

static bool has_feature(const struct tq_node_class *node_class, const char *feature)
{
    for (size_t i = 0; i < node_class->feature_count; i++)
        if (strcmp(node_class->features[i], feature) == 0)
            return true;
    return false;
}

static int check_leaving(const struct tq_site *site, const struct tq_node_set *nodes,
                         const char *group, struct tq_error *err)
{
    bool is_in_it = false;
    for (size_t i = 0; i < nodes->range_count; i++) {
        for (uint32_t node = nodes->ranges[i].first; node < nodes->ranges[i].end; node++) {
            const struct tq_node_class *node_class = tq_class_of_node(site, node);
            const char *role = tq_lasting_role(node_class, group);
            if (role)
                return tq_bad_input(err,
                                    "nodes cannot leave \"%.64s\", which is their %s; give the "
                                    "class a feature for the group, and move them from that",
                                    group, role);
            is_in_it |= has_feature(node_class, group);
        }
    }
    return is_in_it ? 0 : tq_bad_input(err, "none of those nodes is in the group \"%.64s\"", group);
}

/* The deployment finds moved nodes again by their own names. */
static json_t *pattern_of_names(const struct tq_config *config, const struct change *change)
{
    struct tq_error ignored;
    struct tq_node_set nodes;
    if (tq_config_find_nodes(config, change->pattern, &nodes, &ignored) == 0) {
        free((void *)nodes.ranges);
        return json_string(change->pattern);
    }
    char *text = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&text, &size);
    for (size_t i = 0; out && i < json_array_size(change->names); i++)
        fprintf(out, "%s%s", i ? "," : "", json_string_value(json_array_get(change->names, i)));
    json_t *pattern = out && fclose(out) == 0 ? json_stringn(text, size) : NULL;
    free(text);
    return pattern;
}

static void strike_out(json_t *groups, const struct change *change)
{
    for (size_t i = json_array_size(groups); i-- > 0;) {
        const char *group = json_string_value(json_array_get(groups, i));
        if (tq_json_lists(change->from, group) || tq_json_lists(change->to, group))
            json_array_remove(groups, i);
    }
}

/* So that moving nodes to and fro does not lengthen the list for ever. */
static void forget_overruled(json_t *moves, const json_t *pattern, const struct change *change)
{
    for (size_t i = json_array_size(moves); i-- > 0;) {
        const json_t *earlier = json_array_get(moves, i);
        json_t *from = json_object_get(earlier, "from"), *to = json_object_get(earlier, "to");
        if (!json_equal(json_object_get(earlier, "nodes"), pattern))
            continue;
        strike_out(from, change);
        strike_out(to, change);
        if (!json_array_size(from) && !json_array_size(to))
            json_array_remove(moves, i);
    }
}

static int move(struct tq_server *server, const struct change *change, struct tq_error *err)
{
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    for (size_t i = 0; i < json_array_size(change->from); i++)
        if (check_leaving(deployment->site, &change->nodes,
                          json_string_value(json_array_get(change->from, i)), err) != 0)
            return -1;
    json_t *description = tq_description_to_change(server);
    json_t *moves = json_object_get(description, "moves");
    json_t *pattern = pattern_of_names(deployment->config, change);
    forget_overruled(moves, pattern, change);
    json_t *added =
        json_pack("{s:o, s:O, s:O}", "nodes", pattern, "from", change->from, "to", change->to);
    int status = json_array_append_new(moves, added) == 0
                     ? tq_server_deploy(server, description, err)
                     : tq_out_of_memory(err);
    json_decref(description);
    return status;
}

static void resume_boots(struct tq_server *server, const struct tq_deed *deed)
{
    (void)deed;
    tq_site_resume_boots(server);
}

static int set_health(struct tq_server *server, const struct change *change, struct tq_error *err)
{
    const struct tq_node_set *nodes = &change->nodes;
    for (size_t i = 0; i < nodes->range_count; i++)
        for (uint32_t node = nodes->ranges[i].first; node < nodes->ranges[i].end; node++)
            if (tq_set_node_health(server, node, (enum tq_health)change->health, err) != 0)
                return -1;
    if (change->health == TQ_HEALTHY)
        tq_turn_put_off(server, (struct tq_deed){ .act = resume_boots });
    return 0;
}

/* A note is about a node's health, so it goes when a node comes up, as does that of a failed boot
 * when an operator takes over. */
static void set_notes(struct tq_server *server, const struct change *change)
{
    json_t *notes = tq_node_notes(server);
    for (size_t i = 0; i < json_array_size(change->names); i++) {
        const char *name = json_string_value(json_array_get(change->names, i));
        if (change->note || change->health == TQ_HEALTHY || tq_has_failed_to_boot(notes, name))
            json_object_del(notes, name);
        tq_json_put_text(notes, name, change->note);
    }
    tq_keep_node_notes(server, notes);
}

static void put_groups(FILE *out, const char *verb, const json_t *groups)
{
    for (size_t i = 0; i < json_array_size(groups); i++)
        fprintf(out, "%s%s", i ? "," : verb, json_string_value(json_array_get(groups, i)));
}

static void tell(struct tq_server *server, const struct change *change, const char *user)
{
    char message[2 * MOST_NOTE_LENGTH] = "";
    FILE *out = fmemopen(message, sizeof message - 1, "w");
    if (out) {
        fputs(change->sets_health ? tq_health_word(change->health)
              : is_move(change)   ? "moved"
                                  : "noted",
              out);
        put_groups(out, " from ", change->from);
        put_groups(out, " to ", change->to);
        if (change->note && *change->note)
            fprintf(out, ": %s", change->note);
        fclose(out);
    }
    tq_tell_of_nodes(server, change->pattern, user, message);
}

static int carry_out(struct tq_server *server, struct change *change, struct tq_error *err)
{
    const struct tq_config *config = tq_engine_deployment(server->engine)->config;
    if (tq_config_find_node_groups(config, change->pattern, &change->nodes, err) != 0)
        return -1;
    change->names = tq_names_of_nodes(config, &change->nodes);
    if (!json_array_size(change->names))
        return tq_bad_input(err, "\"%.64s\" names no nodes", change->pattern);
    /* The move comes first, since nothing else can be refused. */
    if ((is_move(change) && move(server, change, err) != 0) ||
        (change->sets_health && set_health(server, change, err) != 0))
        return -1;
    if (change->sets_health || change->note)
        set_notes(server, change);
    return 0;
}

int tq_op_set_nodes(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                    json_t *reply, struct tq_refusal *refusal)
{
    struct change change = { 0 };
    int status = read_change(request, &change, &refusal->error);
    if (status == 0)
        status = carry_out(server, &change, &refusal->error);
    if (status == 0) {
        if (change.sets_health || change.note)
            tq_order_nodes(server, change.names, change.sets_health, caller->user);
        tell(server, &change, caller->user);
        tq_json_put_number(reply, "count", (int64_t)json_array_size(change.names));
    }
    free((void *)change.nodes.ranges);
    json_decref(change.names);
    json_decref(change.from);
    json_decref(change.to);
    return status;
}
