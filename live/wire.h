/* What both ends of the socket share: see docs/protocol.md. */
#ifndef TQ_LIVE_WIRE_H
#define TQ_LIVE_WIRE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/outcome.h"
#include "core/resources.h"

#define TQ_PROTOCOL_VERSION 1
#define TQ_MAX_REQUEST_SIZE ((size_t)32 << 20)
#define TQ_PAGE_LENGTH 1000

/* To PBS's users, this stands for no queue, which a job may have at a site that has none. */
#define TQ_PBS_NO_QUEUE "batch"

enum tq_refusal_kind {
    TQ_REFUSED_BAD_REQUEST,
    TQ_REFUSED_UNKNOWN_JOB,
    TQ_REFUSED_NOT_ALLOWED,
    TQ_REFUSED_WRONG_STATE,
    TQ_REFUSED_UNKNOWN_QUEUE,
    TQ_REFUSED_REJECTED,
    TQ_REFUSED_TOO_MANY,
    TQ_REFUSED_UNAVAILABLE,
    TQ_REFUSED_NOT_SIGNED_IN,
    TQ_REFUSAL_KIND_COUNT
};

#define TQ_FIELD_KEY_SIZE 72

/* Where in a job a fault lies. Zeroed, it lies nowhere in particular. */
struct tq_field {
    size_t task; /* from 1; 0 for the job itself */
    char key[TQ_FIELD_KEY_SIZE];
    size_t item; /* of `mounts`, from 1 */
    char part[TQ_FIELD_KEY_SIZE];
};

/* Zeroed, it is a bad request, so `&refusal->error` can go to whatever fills an error. */
struct tq_refusal {
    enum tq_refusal_kind kind;
    struct tq_error error;
    struct tq_field field;
};

/* Fills `refusal` and gives -1. */
#define tq_refuse(refusal, why, ...)                                                               \
    ((refusal)->kind = (why), (refusal)->field = (struct tq_field){ 0 },                           \
     tq_bad_input(&(refusal)->error, __VA_ARGS__))

/* A new reply that tells of it. */
json_t *tq_refusal_to_reply(const struct tq_refusal *refusal);

/* Returns 0 if the reply is `ok`, or else -1 with `refusal` filled. */
int tq_refusal_from_reply(const json_t *reply, struct tq_refusal *refusal);

/* These three accept a NULL object, and take a value of another type as missing. */
int64_t tq_json_get_number(const json_t *object, const char *key, int64_t fallback);
const char *tq_json_get_text(const json_t *object, const char *key, const char *fallback);
bool tq_json_get_flag(const json_t *object, const char *key);

/* Whether that is the key's text. A missing one is "". */
bool tq_json_says(const json_t *object, const char *key, const char *text);

/* TQ_OUTCOME_UNKNOWN if the key names none. */
enum tq_outcome tq_json_get_outcome(const json_t *object, const char *key);

/* Gives `to` the value that `from` has, or none if it has none. */
void tq_json_copy_key(json_t *to, const json_t *from, const char *key);

/* Each sets nothing for a value that does not apply: TQ_NO_TIME, NULL or "", and false. Bytes that
 * are not UTF-8 become question marks. */
void tq_json_put_number(json_t *object, const char *key, int64_t number);
void tq_json_put_text(json_t *object, const char *key, const char *text);
void tq_json_put_flag(json_t *object, const char *key, bool flag);

/* `millicores`, `memory_mib`, `disk_mib` and `milligpus`. */
void tq_json_put_resources(json_t *object, const struct tq_resources *amounts);
struct tq_resources tq_json_resources(const json_t *object);

/* Whether a list of texts has that one. */
bool tq_json_lists(const json_t *list, const char *text);

#endif
