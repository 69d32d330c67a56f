/* A script as a filter. */
#include <stdlib.h>
#include <string.h>

#include "config/filter_values.h"
#include "config/filter_verdicts.h"
#include "config/script_library.h"
#include "config/script_state.h"
#include "core/directory.h"

enum {
    KEPT_SUBMIT = 1,
    KEPT_ACTIVATE
};

static void forget_lookups(struct tq_filter_call *call)
{
    tq_names_free(&call->expressions);
    free(call->measured.items);
}

static int push_call(struct tq_script *script)
{
    struct tq_filter_call *call = script->box.host;
    lua_State *lua = script->box.lua;
    call->has_listed_tasks = call->has_listed_jobs = false;
    lua_pushvalue(lua, call->draft ? KEPT_SUBMIT : KEPT_ACTIVATE);
    if (call->draft)
        tq_push_handle(lua, TQ_HANDLE_SUBMITTED, 0);
    else
        tq_push_handle(lua, TQ_HANDLE_STARTING, TQ_STARTING_JOB);
    tq_push_handle(lua, TQ_HANDLE_CLUSTER, 0);
    return 2;
}

static int refuse_result(struct tq_script *script, struct tq_error *err)
{
    const char *given = luaL_typename(script->box.lua, -1);
    return tq_bad_input_at(err, NULL, tq_script_return_line(script, push_call), "%s, but gave a %s",
                           tq_verdict_choices(script->box.host), given);
}

static int check_changes(lua_State *lua, const struct tq_filter_call *call, struct tq_error *err)
{
    const struct tq_job_spec *spec = &call->draft->spec;
    if (call->has_listed_tasks && !tq_handle_list_is_whole(lua, TQ_HANDLE_TASK, spec->task_count))
        return tq_bad_input(err, "submit may change tasks, but not add, remove or replace them");
    struct tq_error fault;
    if (!call->has_changed || tq_job_spec_check(spec, &fault) == 0)
        return 0;
    return fault.kind == TQ_ERROR_INPUT
               ? tq_bad_input(err, "submit left the job malformed: %s", fault.cause)
               : tq_out_of_memory(err);
}

static int rule(struct tq_script *script, struct tq_ruling *ruling, struct tq_error *err)
{
    const struct tq_filter_call *call = script->box.host;
    lua_State *lua = script->box.lua;
    if (tq_script_call(script, push_call, err) != 0)
        return call->lacks_memory ? tq_out_of_memory(err) : -1;
    if (!tq_is_verdict(lua))
        return refuse_result(script, err);
    if (tq_take_verdict(lua, call, ruling, err) != 0)
        return -1;
    return call->draft && ruling->kind == TQ_RULING_YES ? check_changes(lua, call, err) : 0;
}

static int make_call(struct tq_script *script, struct tq_filter_call *call,
                     struct tq_ruling *ruling, struct tq_error *err)
{
    script->box.host = call;
    int status = rule(script, ruling, err);
    script->box.host = NULL;
    forget_lookups(call);
    return status;
}

static int submit(void *self, struct tq_draft *job, const struct tq_outlook *outlook,
                  struct tq_ruling *ruling, struct tq_error *err)
{
    struct tq_script *script = self;
    struct tq_filter_call call = { .outlook = outlook,
                                   .draft = job,
                                   .is_of_template = script->role == TQ_SCRIPT_TEMPLATE_FILTER };
    if (make_call(script, &call, ruling, err) == 0)
        return 0;
    const char *user = job->credentials.of[TQ_USER];
    return tq_script_blame(script, user ? user : "", outlook->now_ms, err);
}

static int activate(void *self, const struct tq_activation *activation,
                    const struct tq_outlook *outlook, struct tq_ruling *ruling,
                    struct tq_error *err)
{
    struct tq_filter_call call = { .outlook = outlook, .activation = activation };
    if (make_call(self, &call, ruling, err) == 0)
        return 0;
    return tq_script_blame(self, activation->job.who->names.of[TQ_USER], activation->job.submit_ms,
                           err);
}

static int convert_size(lua_State *lua)
{
    const struct tq_scale *scale = tq_resource_scale(TQ_MEMORY_MIB);
    tq_push_scaled(lua, scale, tq_check_scaled(lua, 1, "size", scale));
    return 1;
}

static int convert_duration(lua_State *lua)
{
    static const struct tq_scale scale = { TQ_NUMBER_DURATION, 0, TQ_UNLIMITED_MS };
    tq_push_scaled(lua, &scale, tq_check_scaled(lua, 1, "duration", &scale));
    return 1;
}

static void furnish(lua_State *lua, struct tq_script *script, int chunk)
{
    static const luaL_Reg converters[] = { { "size", convert_size },
                                           { "duration", convert_duration },
                                           { NULL, NULL } };
    (void)script;
    (void)chunk;
    luaL_setfuncs(lua, converters, 0);
    tq_verdicts_open(lua);
    tq_handles_open(lua);
}

/* Pushes the global of that name, and says whether it is set. A slip in one name would go
 * unnoticed beside the other. */
static bool push_function(lua_State *lua, int globals, const char *name)
{
    lua_pushstring(lua, name);
    int type = lua_rawget(lua, globals);
    if (type == LUA_TFUNCTION)
        return true;
    if (type != LUA_TNIL)
        luaL_error(lua, "%s must be a function, and is a %s", name, lua_typename(lua, type));
    struct tq_nearest_word nearest = tq_script_nearest_key(lua, globals, name);
    if (nearest.is_close)
        luaL_error(lua, "the script defines %s; did you mean %s? If not, make it local",
                   nearest.word, name);
    return false;
}

static void push_kept(lua_State *lua, struct tq_script *script)
{
    int globals = lua_gettop(lua);
    script->filter.self = script;
    script->filter.submit = push_function(lua, globals, "submit") ? submit : NULL;
    script->filter.activate = push_function(lua, globals, "activate") ? activate : NULL;
    if (!script->filter.submit && !script->filter.activate)
        luaL_error(lua, "the script must define function submit(job, cluster) or "
                        "activate(job, cluster), and not as a local");
}

const struct tq_script_kind tq_filter_script_kind = { furnish, push_kept };

const struct tq_filter *tq_script_filter(const struct tq_script *script)
{
    return &script->filter;
}
