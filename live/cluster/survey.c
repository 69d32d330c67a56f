/* Where the site file and Slurm disagree. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/texts.h"
#include "live/cluster/cluster.h"

#define MOST_NAMED 5

/* Whether the setting's line has that text, in any case. */
static bool says(const char *configuration, const char *key, const char *text)
{
    size_t length = strlen(key);
    for (const char *line = configuration; line; line = strchr(line, '\n'), line += line != NULL) {
        if (strncmp(line, key, length) != 0 || line[length] != ' ')
            continue;
        char value[512];
        snprintf(value, sizeof value, "%.*s", (int)strcspn(line + length, "\n"), line + length);
        return strcasestr(value, text);
    }
    return false;
}

void tq_cluster_read_traits(struct tq_cluster_traits *traits, const char *configuration)
{
    const char *line = strstr(configuration, "\nSLURM_VERSION");
    const char *value = line ? strchr(line, '=') : NULL;
    double version = value ? strtod(value + 1, NULL) : 0; /* "23.11.4" gives 23.11 */
    bool has_cgroups = says(configuration, "TaskPlugin", "cgroup");
    *traits = (struct tq_cluster_traits){
        .are_known = true,
        .places_tasks = version > 23.1,
        .enforces_memory = (has_cgroups && says(configuration, "ConstrainRAMSpace", "yes")) ||
                           says(configuration, "JobAcctGatherParams", "OverMemoryKill") ||
                           !says(configuration, "VSizeFactor", "= 0"),
        .has_memory_default = says(configuration, "DefMemPerCPU", "=") &&
                              !says(configuration, "DefMemPerCPU", "UNLIMITED"),
        .gives_whole_nodes = says(configuration, "SelectType", "linear"),
        .gives_whole_cores = says(configuration, "SelectTypeParameters", "CR_CORE"),
    };
}

enum flaw {
    UNKNOWN_TO_SLURM,
    UNMANAGED,
    UNKNOWN_TO_SITE,
    SHARED,
    THREADED,
    MORE_CORES,
    MORE_MEMORY,
    MORE_GPUS,
    FEWER_CORES,
    FEWER_GPUS,
    FLAW_COUNT
};

static const char *const sentences[FLAW_COUNT] = {
    [UNKNOWN_TO_SLURM] = "Slurm's partitions lack nodes of the site, which get no jobs",
    [UNMANAGED] = "server.partitions lack nodes of the site, which get no jobs",
    [UNKNOWN_TO_SITE] = "the site lacks nodes of server.partitions, which get no jobs",
    [SHARED] = "nodes are also in other partitions, whose jobs may be in the way",
    [THREADED] = "Slurm rounds CPUs up to whole cores, so jobs may take more than twinq counts",
    [MORE_CORES] = "the site gives nodes more cores than Slurm does, so jobs may wait or fail",
    [MORE_MEMORY] = "the site gives nodes more memory than Slurm does, so jobs may wait or fail",
    [MORE_GPUS] = "the site gives nodes more GPUs than Slurm does, so jobs may wait or fail",
    [FEWER_CORES] = "the site gives nodes fewer cores than Slurm has CPUs, so the rest lie idle",
    [FEWER_GPUS] = "the site gives nodes fewer GPUs than Slurm does, so the rest lie idle",
};

struct finding {
    size_t count;
    char examples[MOST_NAMED * 100];
};

static void note(struct finding *finding, const char *name, const char *detail)
{
    size_t used = strlen(finding->examples);
    if (finding->count++ < MOST_NAMED)
        snprintf(finding->examples + used, sizeof finding->examples - used, "%s%.40s%s",
                 used ? ", " : "", name, detail);
}

static void note_amounts(struct finding *finding, const char *name, enum tq_resource resource,
                         const struct tq_resources *site, const struct tq_resources *slurm)
{
    size_t (*format)(char *, int64_t) =
        resource == TQ_MEMORY_MIB ? tq_format_size : tq_format_milli;
    char ours[TQ_NUMBER_TEXT_SIZE], theirs[TQ_NUMBER_TEXT_SIZE], detail[3 * TQ_NUMBER_TEXT_SIZE];
    format(ours, site->of[resource]);
    format(theirs, slurm->of[resource]);
    snprintf(detail, sizeof detail, " (%s against %s)", ours, theirs);
    note(finding, name, detail);
}

bool tq_cluster_has_other_partition(const struct tq_cluster *cluster, const char *partitions)
{
    const struct tq_name_list *managed = &tq_cluster_settings(cluster)->partitions;
    size_t others = 1;
    for (const char *at = partitions; (at = strchr(at, ',')); at++)
        others++;
    for (size_t i = 0; i < managed->count && others; i++)
        others -= tq_list_has(partitions, managed->names[i]);
    return others;
}

static void compare_node(const struct tq_cluster *cluster, const char *name,
                         const struct tq_resources *site, struct finding *findings)
{
    static const struct {
        enum tq_resource resource;
        enum flaw more, fewer;
    } amounts[] = { { TQ_MILLICORES, MORE_CORES, FEWER_CORES },
                    { TQ_MEMORY_MIB, MORE_MEMORY, FLAW_COUNT },
                    { TQ_MILLIGPUS, MORE_GPUS, FEWER_GPUS } };
    const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
    if (!node || !tq_cluster_manages(cluster, node->partitions)) {
        note(&findings[node ? UNMANAGED : UNKNOWN_TO_SLURM], name, "");
        return;
    }
    if (tq_cluster_has_other_partition(cluster, node->partitions))
        note(&findings[SHARED], name, "");
    if (cluster->traits.gives_whole_cores && node->core_threads > 1 &&
        site->of[TQ_MILLICORES] * node->core_threads > node->capacity.of[TQ_MILLICORES])
        note(&findings[THREADED], name, "");
    for (size_t i = 0; i < TQ_COUNT_OF(amounts); i++) {
        int64_t excess = site->of[amounts[i].resource] - node->capacity.of[amounts[i].resource];
        enum flaw flaw = excess > 0 ? amounts[i].more : amounts[i].fewer;
        if (excess && flaw != FLAW_COUNT)
            note_amounts(&findings[flaw], name, amounts[i].resource, site, &node->capacity);
    }
}

static void compare_nodes(const struct tq_cluster *cluster, json_t *list)
{
    const struct tq_config *config = cluster->deployment->config;
    struct finding findings[FLAW_COUNT] = { 0 };
    uint32_t node = 0;
    for (size_t c = 0; c < config->site.class_count; c++)
        for (uint32_t i = 0; i < config->site.classes[c].count; i++) {
            char name[TQ_NODE_NAME_SIZE];
            tq_config_node_name(config, node++, name);
            compare_node(cluster, name, &config->site.classes[c].capacity, findings);
        }
    for (size_t i = 0; i < cluster->nodes.node_count; i++) {
        const struct tq_slurm_listed_node *listed = &cluster->nodes.nodes[i];
        if (tq_cluster_manages(cluster, listed->partitions) &&
            !tq_find_node(config, listed->name, &node))
            note(&findings[UNKNOWN_TO_SITE], listed->name, "");
    }
    for (size_t i = 0; i < FLAW_COUNT; i++)
        if (findings[i].count > MOST_NAMED)
            json_array_append_new(list, json_sprintf("%s: %s and %zu more", sentences[i],
                                                     findings[i].examples,
                                                     findings[i].count - MOST_NAMED));
        else if (findings[i].count)
            json_array_append_new(list, json_sprintf("%s: %s", sentences[i], findings[i].examples));
}

static void compare_partitions(const struct tq_cluster *cluster, json_t *list)
{
    const struct tq_name_list *managed = &tq_cluster_settings(cluster)->partitions;
    size_t most = 0, in_any = 0;
    for (size_t i = 0; i < cluster->nodes.node_count; i++)
        in_any += tq_cluster_manages(cluster, cluster->nodes.nodes[i].partitions);
    for (size_t p = 0; p < managed->count; p++) {
        size_t count = 0;
        for (size_t i = 0; i < cluster->nodes.node_count; i++)
            count += tq_list_has(cluster->nodes.nodes[i].partitions, managed->names[p]);
        most = count > most ? count : most;
        if (!count)
            json_array_append_new(
                list, json_sprintf("Slurm has no partition \"%s\" with nodes", managed->names[p]));
    }
    if (most < in_any)
        json_array_append_new(
            list, json_string("none of server.partitions has all the nodes, so a job fails if it "
                              "is given nodes of several; keep queues or locations to one each"));
}

void tq_cluster_survey(struct tq_cluster *cluster)
{
    json_t *list = json_array();
    compare_partitions(cluster, list);
    compare_nodes(cluster, list);
    if (cluster->traits.gives_whole_nodes)
        json_array_append_new(list, json_string("Slurm gives out whole nodes (select/linear), so "
                                                "jobs that are to share one wait for each other"));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *sentence = json_string_value(json_array_get(list, i));
        if (!tq_json_lists(cluster->disagreements, sentence))
            tq_cluster_notice(cluster, "%s", sentence);
    }
    json_decref(cluster->disagreements);
    cluster->disagreements = list;
}
