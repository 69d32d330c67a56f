#include <math.h>

#include "config/vocabulary.h"
#include "live/pbs/needs.h"
#include "workloads/log_text.h"

/* To run without one of these, for a slip in its name, would cost the user the job. */
TQ_VOCABULARY(vital_resources, "walltime", "nodes", "select", "ncpus", "ngpus", "procs", "place",
              "mpiprocs", "ompthreads", "feature")

static int ask_site(struct tq_pbs_draft *draft)
{
    if (!draft->site)
        draft->site =
            tq_client_call(draft->client, json_pack("{s:s}", "op", "site"), &draft->refusal);
    return draft->site ? 0 : -1;
}

/* The site's spelling of a name under `key`, or NULL. One of the same case wins. */
static const char *find(const struct tq_pbs_draft *draft, const char *key, const char *name)
{
    json_t *names = json_object_get(draft->site, key);
    const char *found = NULL;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *item = json_array_get(names, i);
        const char *known =
            json_is_string(item) ? json_string_value(item) : tq_json_get_text(item, "name", "");
        if (strcmp(known, name) == 0 || (!found && strcasecmp(known, name) == 0))
            found = known;
    }
    return found;
}

static void count_up(json_t *counts, const char *name, double more)
{
    double count = fmin((double)tq_json_get_number(counts, name, 0) + more, INT32_MAX);
    json_object_set_new(counts, name, json_integer((json_int_t)count));
}

void tq_pbs_need_feature(struct tq_pbs_needs *needs, const char *feature)
{
    count_up(needs->features, feature, 1);
}

int tq_pbs_find_feature(struct tq_pbs_needs *needs, const char *name, const char **feature)
{
    if (ask_site(needs->draft) != 0)
        return -1;
    *feature = find(needs->draft, "features", name);
    return 0;
}

static int need_licence(struct tq_pbs_needs *needs, const char *licence, const char *value,
                        double times)
{
    double count = 1;
    if (*value && tq_pbs_read_count(needs, value, 0, &count) != 0)
        return -1;
    if (count > 0)
        count_up(needs->licences, licence, count * times);
    return 0;
}

int tq_pbs_read_licences(struct tq_pbs_needs *needs, const char *list)
{
    if (ask_site(needs->draft) != 0)
        return -1;
    for (struct tq_span rest = tq_log_span(list); rest.length > 0;) {
        char *name = tq_pbs_copy(needs->draft, tq_log_cut(&rest, '%'));
        char *count = name + strcspn(name, "+:");
        if (*count)
            *count++ = '\0';
        const char *licence = find(needs->draft, "licences", name);
        if (!licence)
            return tq_pbs_fault(needs->draft, needs->attribute, "the site has no licence \"%.60s\"",
                                name);
        if (need_licence(needs, licence, count, 1) != 0)
            return -1;
    }
    return 0;
}

static void read_switch(struct tq_pbs_needs *needs, const char *name, const char *value)
{
    const char *feature = find(needs->draft, "features", name);
    bool is_wanted = tq_pbs_boolean(value) != 0;
    if (is_wanted && (feature || (*value && !tq_is_digit(*value))))
        tq_pbs_need_feature(needs, feature ? feature : name);
    else if (is_wanted)
        tq_pbs_warn(needs->draft, needs->attribute,
                    "the site has no licence or feature \"%.60s\", so it is ignored", name);
    else if (feature)
        tq_pbs_warn(needs->draft, needs->attribute,
                    "the job is not kept from nodes that have \"%.60s\"", feature);
}

static void read_named_features(struct tq_pbs_needs *needs, const char *name, const char *value)
{
    struct tq_pbs_draft *draft = needs->draft;
    for (struct tq_span rest = tq_log_span(value); rest.length > 0;) {
        const char *word = tq_pbs_copy(draft, tq_log_cut(&rest, ':'));
        const char *feature = find(draft, "features", tq_pbs_print(draft, "%s=%s", name, word));
        if (!feature)
            feature = find(draft, "features", word);
        if (feature)
            tq_pbs_need_feature(needs, feature);
        else
            tq_pbs_warn(draft, needs->attribute,
                        "the site has no licence \"%.60s\" and no feature \"%.60s\", so it is "
                        "ignored",
                        name, word);
    }
}

/* False unless it is `image=NAME` or `hosts=true`, and the site has no such feature. */
static bool read_vnode_key(struct tq_pbs_draft *draft, const char *name, const char *value)
{
    bool is_image = strcmp(name, "image") == 0 && *value;
    if (!(is_image || (strcmp(name, "hosts") == 0 && tq_pbs_boolean(value) >= 0)) ||
        find(draft, "features", is_image ? value : name) ||
        find(draft, "features", tq_pbs_print(draft, "%s=%s", name, value)))
        return false;
    tq_pbs_put(draft->job, name, is_image ? value : tq_pbs_boolean(value) ? "true" : "false");
    return true;
}

int tq_pbs_read_site_resource(struct tq_pbs_needs *needs, const char *name, const char *value,
                              double times)
{
    if (ask_site(needs->draft) != 0)
        return -1;
    const char *licence = find(needs->draft, "licences", name);
    if (licence)
        return need_licence(needs, licence, value, times);
    if (read_vnode_key(needs->draft, name, value))
        return 0;
    struct tq_nearest_word nearest = tq_nearest_word(vital_resources, name);
    if (nearest.edits <= 1 && !find(needs->draft, "features", name))
        return tq_pbs_fault(needs->draft, needs->attribute,
                            strcmp(name, nearest.word) == 0
                                ? "%.60s is of the whole job, as in -l %s=VALUE"
                                : "there is no resource \"%.60s\"; did you mean %s?",
                            name, nearest.word);
    if (!*value || tq_pbs_boolean(value) >= 0)
        read_switch(needs, name, value);
    else
        read_named_features(needs, name, value);
    return 0;
}

static int note_disk(void *is_scheduled, json_t *node, struct tq_refusal *refusal)
{
    (void)refusal;
    *(bool *)is_scheduled |=
        tq_json_get_number(json_object_get(node, "capacity"), "disk_mib", 0) > 0;
    return 0;
}

int tq_pbs_find_disk(struct tq_pbs_needs *needs, bool *is_scheduled)
{
    *is_scheduled = false;
    return tq_client_list(needs->draft->client, json_pack("{s:s}", "op", "nodes"), "nodes",
                          note_disk, is_scheduled, &needs->draft->refusal);
}
