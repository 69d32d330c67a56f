/* A script as an order, and as a predictor. */
#include <math.h>
#include <string.h>

#include "config/script_library.h"
#include "config/script_state.h"
#include "core/directory.h"

enum {
    KEPT_FUNCTION = 1,
    KEPT_JOB
};

static void furnish(lua_State *lua, struct tq_script *script, int chunk)
{
    lua_pushvalue(lua, chunk);
    script->job =
        (struct tq_script_job){ .role = script->role, .may_read = tq_script_fields_named(lua) };
    lua_pop(lua, 1);
}

static void refuse_missing_function(lua_State *lua, int globals, const char *name)
{
    struct tq_nearest_word nearest = tq_script_nearest_key(lua, globals, name);
    if (nearest.is_close && strcmp(nearest.word, name) != 0)
        luaL_error(lua, "the script must define function %s(job); it defines %s", name,
                   nearest.word);
    luaL_error(lua, "the script must define function %s(job), and not as a local", name);
}

static void push_kept(lua_State *lua, struct tq_script *script)
{
    int globals = lua_gettop(lua);
    const char *name = tq_script_function_name(script->role);
    lua_pushstring(lua, name);
    if (lua_rawget(lua, globals) != LUA_TFUNCTION)
        refuse_missing_function(lua, globals, name);
    tq_script_push_job(lua, &script->job);
}

const struct tq_script_kind tq_job_script_kind = { furnish, push_kept };

static int push_call(struct tq_script *script)
{
    lua_pushvalue(script->box.lua, KEPT_FUNCTION);
    lua_pushvalue(script->box.lua, KEPT_JOB);
    return 1;
}

static int check_result(struct tq_script *script, struct tq_error *err)
{
    lua_State *lua = script->box.lua;
    bool may_be_nil = script->role == TQ_SCRIPT_PREDICT;
    int type = lua_type(lua, -1);
    if (type == LUA_TNUMBER ? isfinite(lua_tonumber(lua, -1)) : type == LUA_TNIL && may_be_nil)
        return 0;
    const char *given = type != LUA_TNUMBER            ? lua_typename(lua, type)
                        : isnan(lua_tonumber(lua, -1)) ? "NaN, as 0/0 does"
                                                       : "infinity, as 1/0 does";
    return tq_bad_input_at(err, NULL, tq_script_return_line(script, push_call),
                           "%s(job) must return a finite number%s, but gave %s%s",
                           tq_script_function_name(script->role), may_be_nil ? " or nil" : "",
                           type == LUA_TNIL || type == LUA_TNUMBER ? "" : "a ", given);
}

/* Leaves a finite number on the stack or, from a predictor, nil. */
static int call(struct tq_script *script, const struct tq_traits *job, struct tq_error *err)
{
    script->job.traits = job;
    script->job.has_read = 0;
    if (tq_script_call(script, push_call, err) == 0 && check_result(script, err) == 0)
        return 0;
    return tq_script_blame(script, job->who->names.of[TQ_USER], job->submit_ms, err);
}

/* Numbers too large for a priority keep their order, by their exponents and digits. */
static tq_wide to_priority(double points)
{
    const tq_wide most_linear = TQ_MAX_PRIORITY / 2;
    if (fabs(points) < (double)most_linear / (double)TQ_POINT)
        return (tq_wide)(points * (double)TQ_POINT);
    int exponent;
    double digits = ldexp(frexp(fabs(points), &exponent), 63);
    tq_wide size = most_linear + ((tq_wide)exponent << 63) + (int64_t)digits;
    return points < 0 ? -size : size;
}

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    struct tq_script *script = self;
    lua_State *lua = script->box.lua;
    script->job.time_ms = time_ms;
    if (call(script, job, err) < 0)
        return -1;
    double points = lua_tonumber(lua, -1);
    *standing = (struct tq_standing){
        .priority =
            lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) * TQ_POINT : to_priority(points),
        .until_ms = script->job.has_read & TQ_READS_TIME ? time_ms + 1 : TQ_NEVER_MS,
        .is_linear_in_fairshare = !(script->job.has_read & TQ_READS_FAIRSHARE),
    };
    if (terms) {
        terms->total = points;
        terms->items[terms->count++] = (struct tq_term_value){ "script", points, points };
    }
    return 0;
}

static unsigned reads(const struct tq_rules *rules)
{
    const struct tq_script *script = rules->priority.script;
    return script->job.may_read;
}

const struct tq_order tq_script_order = { .name = "script", .reads = reads, .stand = stand };

static int predict(const struct tq_forecast_input *input, int64_t *runtime_ms, struct tq_error *err)
{
    struct tq_script *script = input->settings->script;
    script->job.forecast = input;
    if (call(script, input->job, err) < 0)
        return -1;
    if (!lua_isnil(script->box.lua, -1)) {
        double answer_ms = lua_tonumber(script->box.lua, -1) * (double)TQ_SECOND_MS;
        *runtime_ms = llround(fmax(1, fmin(answer_ms, (double)*runtime_ms)));
    }
    return 0;
}

const struct tq_predictor tq_script_predictor = { .name = "script", .predict = predict };
