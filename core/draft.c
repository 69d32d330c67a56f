#include "core/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"

bool tq_draft_init(struct tq_draft *draft, const struct tq_job_spec *spec,
                   const struct tq_credentials *credentials, int32_t priority)
{
    *draft = (struct tq_draft){ .spec = *spec, .priority = priority };
    if (credentials)
        draft->credentials = *credentials;
    draft->spec.tasks = draft->tasks = calloc(spec->task_count, sizeof *draft->tasks);
    if (draft->tasks)
        memcpy(draft->tasks, spec->tasks, spec->task_count * sizeof *draft->tasks);
    return draft->tasks;
}

void tq_draft_free(struct tq_draft *draft)
{
    for (size_t i = 0; i < draft->blocks.count; i++)
        free(draft->blocks.items[i]);
    free(draft->blocks.items);
    free(draft->tasks);
}

void *tq_draft_allocate(struct tq_draft *draft, size_t size)
{
    void *block = calloc(1, size);
    if (block && TQ_PUSH(draft->blocks, block))
        return block;
    free(block);
    return NULL;
}

const char *tq_draft_copy_text(struct tq_draft *draft, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = tq_draft_allocate(draft, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

int64_t tq_stated_limit_ms(const struct tq_job_spec *spec, const struct tq_task_spec *task)
{
    int64_t whole_ms = spec ? spec->limit_ms : 0;
    return task->is_limit_missing || (whole_ms && whole_ms < task->limit_ms) ? whole_ms
                                                                             : task->limit_ms;
}

struct tq_request tq_instance_request(const struct tq_task_spec *task)
{
    struct tq_request request = task->request;
    if (task->is_loose)
        request.vnodes = 1;
    return request;
}

const char *tq_draft_join_features(struct tq_draft *draft, const char *own, const char *more)
{
    if (!own || strcmp(own, more) == 0)
        return more;
    size_t size = strlen(own) + strlen(more) + sizeof "()&()";
    char *joined = tq_draft_allocate(draft, size);
    bool is_own_choice = own[strcspn(own, "|")];
    bool is_more_choice = more[strcspn(more, "|")];
    if (joined)
        snprintf(joined, size, "%s%s%s&%s%s%s", is_own_choice ? "(" : "", own,
                 is_own_choice ? ")" : "", is_more_choice ? "(" : "", more,
                 is_more_choice ? ")" : "");
    return joined;
}

int64_t tq_nodes_needed(const struct tq_outlook *outlook, const struct tq_request *request)
{
    if (request->vnodes && (request->apart || tq_request_has_total(request)))
        return request->vnodes;
    if (request->vnodes == 1 || tq_request_fault(request))
        return 1;
    int64_t nodes = outlook->fewest_nodes(outlook->self, request);
    return nodes ? nodes : 1;
}
