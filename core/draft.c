#include "core/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
