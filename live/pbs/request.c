#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/text_stream.h"
#include "live/pbs/needs.h"
#include "live/pbs/translate.h"
#include "workloads/log_text.h"
#include "workloads/pbs_resources.h"

/* Past any limit of the server's, which then names it. */
#define VAST 1e15

struct request {
    struct tq_pbs_needs needs;
    struct tq_pbs_chunk whole; /* what is asked for outside the parts */
    double pmem_bytes, vmem_bytes, pvmem_bytes, disk_bytes;
    bool has_select, is_apart, is_packed;
};

static int read_procs(struct request *request, const char *value)
{
    struct tq_pbs_chunk chunk = { .cores = 1 };
    if (tq_pbs_read_count(&request->needs, value, 1, &chunk.count) != 0)
        return -1;
    tq_pbs_add_chunk(&request->needs, &chunk);
    return 0;
}

static int read_place(struct request *request, const char *value)
{
    enum {
        FREE,
        PACK,
        ONE_HOST,
        SCATTER,
        VSCATTER,
        SHARED,
        EXCL,
        EXCLHOST
    };
    static const char *const words[] = { "free",   "pack", "group=host", "scatter", "vscatter",
                                         "shared", "excl", "exclhost",   NULL };
    struct tq_pbs_needs *needs = &request->needs;
    struct tq_span rest = tq_log_span(value);
    do {
        struct tq_span word = tq_log_cut(&rest, ':');
        int found = tq_log_find(word, words);
        if (found < 0 && !tq_log_starts(word, "group="))
            return tq_pbs_fault(
                needs->draft, needs->attribute,
                "use free, pack, scatter or vscatter, and shared, excl or exclhost");
        if (found < 0)
            tq_pbs_warn(needs->draft, needs->attribute, "nodes are not grouped by a resource");
        request->is_packed |= found == PACK || found == ONE_HOST;
        request->is_apart |= found == SCATTER || found == VSCATTER;
        needs->is_exclusive |= found >= EXCL;
    } while (rest.length > 0);
    if (request->is_packed && request->is_apart)
        return tq_pbs_fault(needs->draft, needs->attribute, "it cannot both pack and scatter");
    return 0;
}

static int read_access(struct tq_pbs_needs *needs, const char *value)
{
    struct tq_span policy = tq_log_span(value);
    if (tq_log_is(policy, "singlejob"))
        needs->is_exclusive = true;
    else if (!tq_log_is(policy, "shared"))
        return tq_pbs_fault(needs->draft, needs->attribute,
                            "only shared and singlejob are carried out");
    return 0;
}

static int read_features(struct tq_pbs_needs *needs, const char *value)
{
    if (!*value)
        return tq_pbs_fault(needs->draft, needs->attribute, "it needs a feature's name");
    for (struct tq_span rest = tq_log_span(value); rest.length > 0;)
        tq_pbs_need_feature(needs, tq_pbs_copy(needs->draft, tq_log_cut(&rest, ':')));
    return 0;
}

/* Maui counts `file` as disk for each core, but a site that states no disk would reject that. */
static int read_disk(struct request *request, const char *value)
{
    bool is_scheduled;
    if (tq_pbs_find_disk(&request->needs, &is_scheduled) != 0)
        return -1;
    return is_scheduled ? tq_pbs_read_size(&request->needs, value, &request->disk_bytes) : 0;
}

static bool is_of_request(const char *attribute)
{
    static const char *const others[] = { "walltime", "soft_walltime", "qos",      "cput",  "pcput",
                                          "nice",     "prologue",      "epilogue", "advres" };
    if (strncmp(attribute, TQ_PBS_RESOURCE, strlen(TQ_PBS_RESOURCE)) != 0)
        return false;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(attribute + strlen(TQ_PBS_RESOURCE), others[i]) == 0)
            return false;
    return true;
}

static int read_resource(struct request *request, const char *name, const char *value)
{
    struct tq_pbs_needs *needs = &request->needs;
    if (strcmp(name, "nodes") == 0 || strcmp(name, "select") == 0 || strcmp(name, "procs") == 0)
        return 0;
    if (strcmp(name, "ppn") == 0)
        return tq_pbs_fault(needs->draft, needs->attribute,
                            "ppn is part of nodes, as in nodes=1:ppn=4");
    if (strcmp(name, "place") == 0)
        return read_place(request, value);
    if (strcmp(name, "naccesspolicy") == 0)
        return read_access(needs, value);
    if (strcmp(name, "feature") == 0)
        return read_features(needs, value);
    if (strcmp(name, "gres") == 0 || strcmp(name, "software") == 0)
        return tq_pbs_read_licences(needs, value);
    if (strcmp(name, "file") == 0)
        return read_disk(request, value);
    double *size = strcmp(name, "pmem") == 0    ? &request->pmem_bytes
                   : strcmp(name, "vmem") == 0  ? &request->vmem_bytes
                   : strcmp(name, "pvmem") == 0 ? &request->pvmem_bytes
                                                : NULL;
    return size ? tq_pbs_read_size(needs, value, size)
                : tq_pbs_read_setting(needs, &request->whole, name, value);
}

static int read_parts(struct request *request)
{
    struct tq_pbs_needs *needs = &request->needs;
    const char *nodes = tq_pbs_attribute(needs->draft, TQ_PBS_RESOURCE "nodes");
    const char *procs = tq_pbs_attribute(needs->draft, TQ_PBS_RESOURCE "procs");
    const char *select = tq_pbs_attribute(needs->draft, TQ_PBS_RESOURCE "select");
    request->has_select = select != NULL;
    needs->attribute = TQ_PBS_RESOURCE "procs";
    if (procs && read_procs(request, procs) != 0)
        return -1;
    needs->attribute = select ? TQ_PBS_RESOURCE "select" : TQ_PBS_RESOURCE "nodes";
    if (select && (nodes || procs))
        return tq_pbs_fault(needs->draft, needs->attribute, "it cannot go with nodes or procs");
    if ((select && tq_pbs_read_select(needs, select) != 0) ||
        (nodes && tq_pbs_read_nodes(needs, nodes) != 0))
        return -1;
    const char *feature;
    json_t *parts;
    json_object_foreach(needs->features, feature, parts)
    {
        needs->is_uneven |= (size_t)json_integer_value(parts) < needs->parts;
    }
    if (needs->count_on_named_hosts > 0 && needs->count_on_named_hosts < needs->sum.count)
        return tq_pbs_fault(needs->draft, needs->attribute,
                            "either all of its parts must name their nodes, or none, since a job "
                            "has one request for all its nodes");
    return 0;
}

static int read_resources(struct request *request)
{
    struct tq_pbs_needs *needs = &request->needs;
    const char *parts = needs->attribute, *attribute;
    json_t *value;
    json_object_foreach(needs->draft->attributes, attribute, value)
    {
        needs->attribute = attribute;
        if (is_of_request(attribute) && read_resource(request, attribute + strlen(TQ_PBS_RESOURCE),
                                                      json_string_value(value)) != 0)
            return -1;
    }
    needs->attribute = parts;
    return 0;
}

static void settle_spread(struct request *request)
{
    struct tq_pbs_needs *needs = &request->needs;
    double hosts = (double)json_object_size(needs->hosts);
    if (tq_pbs_attribute(needs->draft, TQ_PBS_RESOURCE "nodes"))
        request->is_apart = !tq_pbs_attribute(needs->draft, TQ_PBS_RESOURCE "procs");
    request->is_packed |= hosts == 1;
    request->is_apart |= hosts == needs->sum.count;
    if (hosts > 1 && hosts < needs->sum.count) {
        request->is_apart = false;
        tq_pbs_warn(needs->draft, needs->attribute,
                    "the job keeps to these nodes, but may be spread over them otherwise");
    }
    if (needs->is_uneven && !request->is_packed)
        tq_pbs_warn(needs->draft, needs->attribute,
                    "its parts differ, so each gets the most that any asks for, and all their "
                    "properties");
    if (request->whole.host)
        json_object_set_new(needs->hosts, request->whole.host, json_true());
}

/* Memory is scheduled as resident memory, for which virtual memory stands in if need be. */
static double memory_of(struct request *request, const struct tq_pbs_chunk *vnode)
{
    double cores = fmax(vnode->cores, 1);
    double bytes = fmax(fmax(vnode->memory_bytes, request->whole.memory_bytes / vnode->count),
                        request->pmem_bytes * cores);

    return bytes > 0 ? bytes
                     : fmax(request->vmem_bytes / vnode->count, request->pvmem_bytes * cores);
}

static struct tq_pbs_chunk vnode_of(struct request *request)
{
    const struct tq_pbs_chunk *whole = &request->whole, *sum = &request->needs.sum;
    bool is_merged = request->is_packed && sum->count > 1;
    struct tq_pbs_chunk vnode = is_merged ? *sum : request->needs.largest;
    vnode.count = is_merged ? 1 : fmax(sum->count, 1);
    vnode.cores = fmax(vnode.cores, ceil(whole->cores / vnode.count));
    vnode.gpus = fmax(vnode.gpus, ceil(whole->gpus / vnode.count));
    vnode.memory_bytes = memory_of(request, &vnode);
    vnode.ranks = fmax(vnode.ranks, whole->ranks);
    if (is_merged && !request->has_select && request->needs.largest.ranks == 0)
        vnode.ranks = whole->ranks;
    vnode.threads = fmax(request->needs.largest.threads, whole->threads);
    if (vnode.ranks == 0 && request->has_select)
        vnode.ranks = 1;
    if (vnode.threads == 0 && (request->has_select || whole->cores > 0))
        vnode.threads = fmax(is_merged ? request->needs.largest.cores : vnode.cores, 1);
    return vnode;
}

static const char *count_text(struct tq_pbs_draft *draft, double count)
{
    return count > 0 ? tq_pbs_print(draft, "%.0f", fmin(count, VAST)) : NULL;
}

static void put_count(json_t *job, const char *key, double count)
{
    json_object_set_new(job, key,
                        count > 0 ? json_integer((json_int_t)fmin(count, VAST)) : json_null());
}

static void put_names(json_t *job, const char *key, json_t *names, const char *separator)
{
    char *text = NULL;
    size_t length;
    FILE *out = tq_pbs_needed(tq_text_stream_open(&text, &length));
    const char *name, *before = "";
    json_t *value;
    json_object_foreach(names, name, value)
    {
        fprintf(out, strchr(name, '|') ? "%s(%s)" : "%s%s", before, name);
        before = separator;
    }
    fclose(out);
    tq_pbs_put(job, key, *(char *)tq_pbs_needed(text) ? text : NULL);
    free(text);
}

static void put_request(struct request *request)
{
    struct tq_pbs_needs *needs = &request->needs;
    struct tq_pbs_draft *draft = needs->draft;
    struct tq_pbs_chunk vnode = vnode_of(request);
    json_t *job = draft->job;
    bool is_apart = request->is_apart && vnode.count > 1;
    put_count(job, "nodes", is_apart ? vnode.count : 0);
    put_count(job, "vnodes", is_apart || needs->parts == 0 ? 0 : vnode.count);
    put_count(job, "cores", vnode.cores);
    put_count(job, "gpus", vnode.gpus);
    put_count(job, "memory", (double)tq_pbs_mib(vnode.memory_bytes));
    put_count(job, "disk", (double)tq_pbs_mib(request->disk_bytes * fmax(vnode.cores, 1)));
    put_names(job, "features", needs->features, "&");
    put_names(job, "on_nodes", needs->hosts, ",");
    json_object_set(job, "licences",
                    json_object_size(needs->licences) ? needs->licences : json_null());
    bool is_exclusive = needs->is_exclusive || tq_pbs_is_on(draft, "node_exclusive");
    json_object_set_new(job, "exclusive", is_exclusive ? json_true() : json_null());
    tq_pbs_put(draft->environment, "TWINQ_RANKS_PER_VNODE", count_text(draft, vnode.ranks));
    if (vnode.threads > 0)
        tq_pbs_put(draft->environment, "OMP_NUM_THREADS", count_text(draft, vnode.threads));
}

bool tq_pbs_changes_request(const struct tq_pbs_draft *draft)
{
    const char *attribute;
    json_t *origin;
    json_object_foreach(draft->origins, attribute, origin)
    {
        if (is_of_request(attribute))
            return true;
    }
    return tq_pbs_is_given(draft, "node_exclusive");
}

int tq_pbs_translate_request(struct tq_pbs_draft *draft)
{
    struct request request = {
        .needs = { .draft = draft,
                   .features = json_object(),
                   .hosts = json_object(),
                   .licences = json_object() },
        .whole.count = 1,
    };
    int status = read_parts(&request) == 0 && read_resources(&request) == 0 ? 0 : -1;
    if (status == 0) {
        settle_spread(&request);
        put_request(&request);
    }
    json_decref(request.needs.features);
    json_decref(request.needs.hosts);
    json_decref(request.needs.licences);
    return status;
}
