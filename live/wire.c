#include "live/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"

static const char *const refusal_names[TQ_REFUSAL_KIND_COUNT] = {
    "bad-request", "unknown-job", "not-allowed", "wrong-state",   "unknown-queue",
    "rejected",    "too-many",    "unavailable", "not-signed-in",
};

static const char *const resource_keys[TQ_RESOURCE_COUNT] = { "millicores", "memory_mib",
                                                              "disk_mib", "milligpus" };

static void put_field(json_t *reply, const struct tq_field *field)
{
    if (!field->task && !*field->key)
        return;
    json_t *place = json_object();
    if (field->task)
        tq_json_put_number(place, "task", (int64_t)field->task - 1);
    tq_json_put_text(place, "key", field->key);
    if (field->item)
        tq_json_put_number(place, "item", (int64_t)field->item - 1);
    tq_json_put_text(place, "part", field->part);
    json_object_set_new(reply, "field", place);
}

static struct tq_field field_of(const json_t *place)
{
    struct tq_field field = { .task = (size_t)tq_json_get_number(place, "task", -1) + 1,
                              .item = (size_t)tq_json_get_number(place, "item", -1) + 1 };
    snprintf(field.key, sizeof field.key, "%s", tq_json_get_text(place, "key", ""));
    snprintf(field.part, sizeof field.part, "%s", tq_json_get_text(place, "part", ""));
    return field;
}

json_t *tq_refusal_to_reply(const struct tq_refusal *refusal)
{
    const struct tq_error *error = &refusal->error;
    enum tq_refusal_kind kind =
        error->kind == TQ_ERROR_FAILURE ? TQ_REFUSED_UNAVAILABLE : refusal->kind;
    json_t *reply = json_pack("{s:b, s:s}", "ok", false, "error", refusal_names[kind]);
    tq_json_put_text(reply, "message", error->cause);
    tq_json_put_text(reply, "file", error->file);
    if (error->line)
        tq_json_put_number(reply, "line", (int64_t)error->line);
    put_field(reply, &refusal->field);
    return reply;
}

int tq_refusal_from_reply(const json_t *reply, struct tq_refusal *refusal)
{
    if (tq_json_get_flag(reply, "ok"))
        return 0;
    refusal->kind = TQ_REFUSED_UNAVAILABLE;
    for (enum tq_refusal_kind kind = 0; kind < TQ_REFUSAL_KIND_COUNT; kind++)
        if (strcmp(refusal_names[kind], tq_json_get_text(reply, "error", "")) == 0)
            refusal->kind = kind;
    tq_error_fill(&refusal->error,
                  refusal->kind == TQ_REFUSED_UNAVAILABLE ? TQ_ERROR_FAILURE : TQ_ERROR_INPUT,
                  tq_json_get_text(reply, "file", NULL),
                  (unsigned long)tq_json_get_number(reply, "line", 0), "%s",
                  tq_json_get_text(reply, "message", "the server gave no reason"));
    refusal->field = field_of(json_object_get(reply, "field"));
    return -1;
}

int64_t tq_json_get_number(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

const char *tq_json_get_text(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

bool tq_json_get_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

bool tq_json_says(const json_t *object, const char *key, const char *text)
{
    return strcmp(tq_json_get_text(object, key, ""), text) == 0;
}

enum tq_outcome tq_json_get_outcome(const json_t *object, const char *key)
{
    enum tq_outcome outcome = TQ_OUTCOME_COUNT - 1;
    while (outcome && strcmp(tq_outcome_name(outcome), tq_json_get_text(object, key, "")) != 0)
        outcome--;
    return outcome;
}

void tq_json_copy_key(json_t *to, const json_t *from, const char *key)
{
    if (json_object_set(to, key, json_object_get(from, key)) != 0)
        json_object_del(to, key);
}

void tq_json_put_number(json_t *object, const char *key, int64_t number)
{
    if (number != TQ_NO_TIME)
        json_object_set_new_nocheck(object, key, json_integer(number));
}

static json_t *as_ascii(const char *text)
{
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at++)
        if ((unsigned char)*at > 127)
            *at = '?';
    json_t *value = json_string(copy);
    free(copy);
    return value;
}

void tq_json_put_text(json_t *object, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    json_t *value = json_string(text);
    json_object_set_new(object, key, value ? value : as_ascii(text));
}

void tq_json_put_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new_nocheck(object, key, json_true());
}

void tq_json_put_resources(json_t *object, const struct tq_resources *amounts)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        tq_json_put_number(object, resource_keys[r], amounts->of[r]);
}

struct tq_resources tq_json_resources(const json_t *object)
{
    struct tq_resources amounts;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        amounts.of[r] = tq_json_get_number(object, resource_keys[r], 0);
    return amounts;
}

bool tq_json_lists(const json_t *list, const char *text)
{
    for (size_t i = 0; text && i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && strcmp(item, text) == 0)
            return true;
    }
    return false;
}
