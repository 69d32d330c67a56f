/* A job as qsub or qalter has it: flags become attributes, and attributes a submission. Values are
 * judged only in the second step, so a flag can replace a directive that would be refused. */
#ifndef TQ_LIVE_PBS_DRAFT_H
#define TQ_LIVE_PBS_DRAFT_H

#include "config/arena.h"
#include "live/client.h"
#include "workloads/span.h"

#define TQ_PBS_RESOURCE "Resource_List."

struct tq_pbs_draft {
    /* Texts under qstat's names. Those of flags that qstat does not show are named like "-z". */
    json_t *attributes;
    json_t *origins;   /* of those that were given now, rather than found in a stored job */
    json_t *variables; /* of -v */

    const char *directory, *host; /* of qsub */
    const char *user, *home, *shell;
    struct tq_span script;
    const char *server;
    struct tq_client *client;
    json_t *site; /* what op `site` gave, once that was needed */

    /* Job-file keys and variables, with null for those that a stored job must lose. */
    json_t *job, *environment;
    json_t *indices; /* as in a submission, or NULL */
    json_t *warnings;
    struct tq_refusal refusal;
    struct tq_arena arena;
};

/* From here on, a lack of memory ends the program with a message. */
void tq_pbs_draft_open(struct tq_pbs_draft *draft);
void tq_pbs_draft_close(struct tq_pbs_draft *draft);

/* Gives back what an allocation returned, unless that is NULL. */
void *tq_pbs_needed(void *memory);

/* Both last as long as the draft. */
char *tq_pbs_print(struct tq_pbs_draft *draft, const char *format, ...) TQ_PRINTF(2, 3);
char *tq_pbs_copy(struct tq_pbs_draft *draft, struct tq_span text);

/* NULL if it is not set. */
const char *tq_pbs_attribute(const struct tq_pbs_draft *draft, const char *name);

bool tq_pbs_is_given(const struct tq_pbs_draft *draft, const char *name);

/* Whether it is set to true, yes, 1 or the like. */
bool tq_pbs_is_on(const struct tq_pbs_draft *draft, const char *name);

/* 1, 0, or -1 for a text that is no boolean of PBS's. */
int tq_pbs_boolean(const char *text);

/* Each puts the flag or directive that set the attribute before the text. An attribute that was not
 * given now is not warned of again. `name` may be NULL. tq_pbs_fault gives -1. */
#define tq_pbs_fault(...) (tq_pbs_note_fault(__VA_ARGS__), -1)
void tq_pbs_note_fault(struct tq_pbs_draft *draft, const char *name, const char *format, ...)
    TQ_PRINTF(3, 4);
void tq_pbs_warn(struct tq_pbs_draft *draft, const char *name, const char *format, ...)
    TQ_PRINTF(3, 4);

/* Sets a text, or null for NULL. */
void tq_pbs_put(json_t *object, const char *key, const char *text);

/* As tq_client_call, with the draft's client and refusal. The reply's warnings become its own. */
json_t *tq_pbs_send(struct tq_pbs_draft *draft, json_t *request);

/* Prints a list of warnings, and empties it. */
void tq_pbs_tell_warnings(json_t *warnings);

#endif
