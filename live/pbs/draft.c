#include "live/pbs/draft.h"

#include <stdlib.h>

#include "live/pbs/commands.h"
#include "workloads/log_text.h"

void *tq_pbs_needed(void *memory)
{
    if (memory)
        return memory;
    tq_pbs_say("out of memory");
    exit(TQ_PBS_EXIT_FAILURE);
}

/* A key that jansson left out for lack of memory would change what the job does. */
static void *allocate(size_t size)
{
    return tq_pbs_needed(malloc(size));
}

void tq_pbs_draft_open(struct tq_pbs_draft *draft)
{
    json_set_alloc_funcs(allocate, free);
    *draft = (struct tq_pbs_draft){
        .attributes = json_object(),
        .origins = json_object(),
        .variables = json_object(),
        .job = json_object(),
        .environment = json_object(),
        .warnings = json_array(),
    };
}

void tq_pbs_draft_close(struct tq_pbs_draft *draft)
{
    json_decref(draft->attributes);
    json_decref(draft->origins);
    json_decref(draft->variables);
    json_decref(draft->site);
    json_decref(draft->job);
    json_decref(draft->environment);
    json_decref(draft->indices);
    json_decref(draft->warnings);
    tq_arena_free(&draft->arena);
}

char *tq_pbs_print(struct tq_pbs_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tq_arena_vformat(&draft->arena, format, arguments);
    va_end(arguments);
    return tq_pbs_needed(text);
}

char *tq_pbs_copy(struct tq_pbs_draft *draft, struct tq_span text)
{
    return tq_pbs_needed(tq_arena_copy(&draft->arena, text.text, text.length));
}

const char *tq_pbs_attribute(const struct tq_pbs_draft *draft, const char *name)
{
    return tq_json_get_text(draft->attributes, name, NULL);
}

bool tq_pbs_is_given(const struct tq_pbs_draft *draft, const char *name)
{
    return json_object_get(draft->origins, name) != NULL;
}

int tq_pbs_boolean(const char *text)
{
    static const char *const words[] = { "false", "true", "f", "t", "no", "yes",
                                         "n",     "y",    "0", "1", NULL };
    int found = tq_log_find(tq_log_span(text), words);
    return found < 0 ? -1 : found % 2;
}

bool tq_pbs_is_on(const struct tq_pbs_draft *draft, const char *name)
{
    return tq_pbs_boolean(tq_pbs_attribute(draft, name)) == 1;
}

static const char *with_origin(struct tq_pbs_draft *draft, const char *name, const char *text)
{
    const json_t *origin = name ? json_object_get(draft->origins, name) : NULL;
    if (!origin)
        return name ? tq_pbs_print(draft, "%s: %s", name, text) : text;
    const char *written = tq_json_get_text(origin, "written", "");
    const char *place = tq_json_get_text(origin, "place", "");
    bool has_variable = *place && strchr(written, '$');
    return tq_pbs_print(draft, "%s%.120s: %s%s", place, written, text,
                        has_variable ? " (a directive is not expanded by a shell)" : "");
}

void tq_pbs_note_fault(struct tq_pbs_draft *draft, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_pbs_needed(tq_arena_vformat(&draft->arena, format, arguments));
    va_end(arguments);
    (void)tq_refuse(&draft->refusal, TQ_REFUSED_BAD_REQUEST, "%s", with_origin(draft, name, text));
}

void tq_pbs_warn(struct tq_pbs_draft *draft, const char *name, const char *format, ...)
{
    if (name && !tq_pbs_is_given(draft, name))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_pbs_needed(tq_arena_vformat(&draft->arena, format, arguments));
    va_end(arguments);
    text = with_origin(draft, name, text);
    if (!tq_json_lists(draft->warnings, text))
        json_array_append_new(draft->warnings, json_string_nocheck(text));
}

void tq_pbs_put(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text ? json_string_nocheck(text) : json_null());
}

json_t *tq_pbs_send(struct tq_pbs_draft *draft, json_t *request)
{
    json_t *reply = tq_client_call(draft->client, request, &draft->refusal);
    json_array_extend(draft->warnings, json_object_get(reply, "warnings"));
    return reply;
}

void tq_pbs_tell_warnings(json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            tq_pbs_say("warning: %s", json_string_value(json_array_get(warnings, i)));
    json_array_clear(warnings);
}
