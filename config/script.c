#include "config/script.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/script_frozen.h"
#include "config/script_job.h"
#include "config/script_library.h"
#include "config/script_source.h"
#include "core/directory.h"

static const struct tq_sandbox_limits top_level_limits = { "the top level", 10, 128 };
static const struct tq_sandbox_limits call_limits = { "one call", 1, 16 };

struct tq_script {
    char *name, *source;
    struct tq_sandbox box;
    struct tq_script_job job;
    struct tq_variables variables;
    int kept_count; /* on the sandbox's stack: the two below, and then the variables */
};

enum {
    KEPT_FUNCTION = 1,
    KEPT_JOB
};

/* The arguments of prepare, and then its own values. */
enum {
    SCRIPT = 1,
    CHUNK,
    GLOBALS
};

static int refuse_missing_function(lua_State *lua, const char *name)
{
    struct tq_nearest_word nearest = tq_script_nearest_key(lua, GLOBALS, name);
    if (nearest.is_close && strcmp(nearest.word, name) != 0)
        return luaL_error(lua, "the script must define function %s(job); it defines %s", name,
                          nearest.word);
    return luaL_error(lua, "the script must define function %s(job), and not as a local", name);
}

/* Runs the top level, and freezes what it made. */
static int prepare(lua_State *lua)
{
    struct tq_script *script = lua_touserdata(lua, SCRIPT);
    const char *name = tq_script_function_name(script->job.role);
    tq_script_push_library(lua);
    lua_pushvalue(lua, GLOBALS);
    lua_setupvalue(lua, CHUNK, 1);
    lua_pushvalue(lua, CHUNK);
    lua_call(lua, 0, 0);
    lua_pushstring(lua, name);
    if (lua_rawget(lua, GLOBALS) != LUA_TFUNCTION)
        return refuse_missing_function(lua, name);
    tq_script_push_job(lua, &script->job);
    lua_xmove(lua, script->box.lua, KEPT_JOB);
    script->variables.home = script->box.lua;
    script->variables.base = KEPT_JOB;
    tq_freeze(lua, &script->variables);
    script->kept_count = lua_gettop(script->box.lua);
    return 0;
}

static int start(struct tq_script *script, struct tq_error *err)
{
    struct tq_sandbox *box = &script->box;
    if (tq_sandbox_open(box, err) < 0)
        return -1;
    lua_pushcfunction(box->lua, prepare);
    lua_pushlightuserdata(box->lua, script);
    if (tq_sandbox_compile(box, script->source, &top_level_limits, err) < 0)
        return -1;
    script->job.may_read = tq_script_fields_named(box->lua);
    if (tq_sandbox_run(box, 2, &top_level_limits, err) == 0)
        return 0;
    /* A fault of the script as a whole. */
    if (err->kind == TQ_ERROR_INPUT && !err->line)
        err->line = 1;
    return -1;
}

static void name_file(const char *name, struct tq_error *err)
{
    snprintf(err->file, sizeof err->file, "%s", name);
}

/* Takes `source`, which is NULL if `err` is filled already. */
static struct tq_script *create(const char *name, char *source, enum tq_script_role role,
                                struct tq_error *err)
{
    struct tq_script *script = source ? malloc(sizeof *script) : NULL;
    if (script)
        *script = (struct tq_script){ .name = strdup(name), .source = source, .job.role = role };
    if (source && (script && script->name ? start(script, err) : tq_out_of_memory(err)) == 0)
        return script;
    if (!script)
        free(source);
    name_file(name, err);
    tq_script_destroy(script);
    return NULL;
}

struct tq_script *tq_script_load(const char *path, enum tq_script_role role, struct tq_error *err)
{
    return create(path, tq_script_read_source(path, err), role, err);
}

struct tq_script *tq_script_compile(const char *name, const char *source, enum tq_script_role role,
                                    struct tq_error *err)
{
    return create(name, tq_script_copy_source(source, strlen(source), err), role, err);
}

void tq_script_destroy(struct tq_script *script)
{
    if (!script)
        return;
    tq_sandbox_close(&script->box);
    free(script->name);
    free(script->source);
    free(script);
}

const char *tq_script_source(const struct tq_script *script)
{
    return script->source;
}

/* Leaves the result on top of the stack. */
static int run_function(struct tq_script *script, struct tq_error *err)
{
    lua_State *lua = script->box.lua;
    lua_settop(lua, script->kept_count);
    lua_pushvalue(lua, KEPT_FUNCTION);
    lua_pushvalue(lua, KEPT_JOB);
    return tq_sandbox_run(&script->box, 1, &call_limits, err);
}

/* A fault that shows only after a call is traced to its line by making the same call again. */
struct search {
    struct tq_script *script;
    bool seeks_change; /* or else the return */
    const char *changed;
    unsigned long line;
};

static void watch(void *self, unsigned long line)
{
    struct search *search = self;
    if (search->seeks_change && !search->changed)
        search->changed = tq_restore_variables(&search->script->variables);
    if (!search->changed && line)
        search->line = line;
}

static struct search search_call(struct tq_script *script, bool seeks_change)
{
    struct search search = { .script = script, .seeks_change = seeks_change };
    struct tq_error ignored;
    script->box.watch = watch;
    script->box.watcher = &search;
    run_function(script, &ignored);
    script->box.watch = NULL;
    script->box.watcher = NULL;
    tq_restore_variables(&script->variables);
    return search;
}

static int refuse_change(struct tq_script *script, const char *changed, struct tq_error *err)
{
    struct search search = search_call(script, true);
    return tq_bad_input_at(err, NULL, search.line, "cannot set \"%s\": " TQ_KEEPS_NOTHING,
                           search.changed ? search.changed : changed);
}

static int check_result(struct tq_script *script, struct tq_error *err)
{
    lua_State *lua = script->box.lua;
    bool may_be_nil = script->job.role == TQ_SCRIPT_PREDICT;
    int type = lua_type(lua, -1);
    if (type == LUA_TNUMBER ? isfinite(lua_tonumber(lua, -1)) : type == LUA_TNIL && may_be_nil)
        return 0;
    const char *given = type != LUA_TNUMBER            ? lua_typename(lua, type)
                        : isnan(lua_tonumber(lua, -1)) ? "NaN, as 0/0 does"
                                                       : "infinity, as 1/0 does";
    return tq_bad_input_at(err, NULL, search_call(script, false).line,
                           "%s(job) must return a finite number%s, but gave %s%s",
                           tq_script_function_name(script->job.role), may_be_nil ? " or nil" : "",
                           type == LUA_TNIL || type == LUA_TNUMBER ? "" : "a ", given);
}

static void describe_job(const struct tq_traits *job, struct tq_error *err)
{
    char submit[TQ_NUMBER_TEXT_SIZE];
    const char *user = job->who->names.of[TQ_USER];
    size_t used = strlen(err->cause);
    tq_format_milli(submit, job->submit_ms);
    snprintf(err->cause + used, sizeof err->cause - used, " (for a job submitted at %s s%s%.64s)",
             submit, *user ? " by " : "", user);
}

/* Leaves a finite number on the stack or, from a predictor, nil. */
static int call(struct tq_script *script, const struct tq_traits *job, struct tq_error *err)
{
    script->job.traits = job;
    script->job.has_read = 0;
    int status = run_function(script, err);
    const char *changed = tq_restore_variables(&script->variables);
    if (status == 0)
        status = changed ? refuse_change(script, changed, err) : check_result(script, err);
    if (status < 0) {
        name_file(script->name, err);
        describe_job(job, err);
    }
    return status;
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
