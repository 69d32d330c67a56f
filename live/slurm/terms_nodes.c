/* Constraints, and lists of nodes. */
#include <stdio.h>
#include <stdlib.h>

#include "config/text_stream.h"
#include "core/features.h"
#include "live/slurm/terms.h"
#include "live/wire.h"
#include "workloads/sacct_request.h"

/* Slurm reads from left to right, whereas twinq's & binds tighter: "a|b&c" becomes "(a|b)&c". `out`
 * has room for three times the text. False if it nests too deep or closes what is not open. */
static bool translate(const char *text, char *out)
{
    struct {
        size_t start;
        bool has_choice;
    } groups[TQ_MAX_FEATURE_DEPTH] = { 0 };
    size_t depth = 0, length = 0;
    for (; *text; text++) {
        static const char slurms[] = "[],", ours[] = "()&";
        const char *sign = strchr(slurms, *text);
        char next = *(sign ? ours + (sign - slurms) : text);
        if (next == '&' && groups[depth].has_choice) {
            char *start = out + groups[depth].start;
            memmove(start + 1, start, length++ - groups[depth].start);
            *start = '(';
            out[length++] = ')';
        }
        if (next == '&' || next == '|')
            groups[depth].has_choice = next == '|';
        out[length++] = next;
        if (next == '(' ? ++depth == TQ_MAX_FEATURE_DEPTH : next == ')' && depth-- == 0)
            return false;
        if (next == '(') {
            groups[depth].start = length;
            groups[depth].has_choice = false;
        }
    }
    out[length] = '\0';
    return !tq_features_fault(out);
}

/* A new text, which is empty if twinq has no such expression. NULL without memory. */
static char *as_expression(const char *constraint)
{
    char *expression = calloc(strlen(constraint) + 1, 3);
    if (expression && (strchr(constraint, '*') || !translate(constraint, expression)))
        *expression = '\0';
    return expression;
}

static bool put_features(struct tq_slurm_terms *terms, const char *expression)
{
    const struct tq_slurm_request *request = &terms->job->request;
    if (*request->features && !*expression)
        terms->left_out = "features for only some of its nodes";
    else if (terms->nodes != 1 && strchr(request->features, '[') && strchr(expression, '|'))
        terms->left_out = "one of several features for all its nodes";
    char *text = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&text, &size);
    if (!out)
        return false;
    /* Each part begins with an &, and the first is passed over. */
    if (*expression)
        fprintf(out, strchr(expression, '|') ? "&(%s)" : "&%s", expression);
    if (terms->gpu_model.length > 0)
        fprintf(out, "&%.*s", (int)terms->gpu_model.length, terms->gpu_model.text);
    if (request->disk_mib > 0)
        fprintf(out, "&disk>=%lldM", (long long)request->disk_mib);
    bool has_memory = fclose(out) == 0;
    if (has_memory && size > 0)
        tq_json_put_text(terms->keys, "features", text + 1);
    free(text);
    return has_memory;
}

static void put_named_nodes(struct tq_slurm_terms *terms)
{
    const struct tq_slurm_listed_job *job = terms->job;
    bool are_all_named = *job->required_nodes &&
                         tq_sacct_count_hosts(tq_log_span(job->required_nodes)) >= terms->nodes;
    if (*job->required_nodes && !are_all_named)
        terms->left_out = "certain nodes among others";
    else if (!are_all_named && *job->details.excluded_nodes && !*job->surroundings.permitted_nodes)
        terms->left_out = "the exclusion of nodes";
    tq_json_put_text(terms->keys, "on_nodes",
                     are_all_named ? job->required_nodes : job->surroundings.permitted_nodes);
    if (job->request.is_contiguous && terms->nodes != 1)
        terms->left_out = "contiguous nodes";
}

bool tq_slurm_put_choice_of_nodes(struct tq_slurm_terms *terms)
{
    char *needed = as_expression(terms->job->request.features);
    char *preferred = as_expression(terms->job->request.preferred);
    bool has_memory = needed && preferred && put_features(terms, needed);
    tq_json_put_text(terms->keys, "prefer", preferred);
    put_named_nodes(terms);
    free(needed);
    free(preferred);
    return has_memory;
}
