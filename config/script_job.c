#include "config/script_job.h"

#include <string.h>

#include "config/script_frozen.h"
#include "config/script_library.h"
#include "core/base/array.h"
#include "core/directory.h"

enum source {
    NAME,
    PRIORITY_OF,
    ASKED,
    QUEUE_CAPACITY,
    NODES,
    SUBMIT,
    LIMIT,
    OWN_PRIORITY,
    ELIGIBLE,
    PLANNED,
    NOW,
    WAIT,
    FAIRSHARE,
    PASSED_OVER,
    PREDICTED,
    HISTORY,
    PAST_RUNTIME,
    PAST_LIMIT,
    PAST_END,
    PAST_CORES,
};

/* Where a field can be read. */
enum {
    IN_PRIORITY = 1 << TQ_SCRIPT_PRIORITY,
    IN_PREDICT = 1 << TQ_SCRIPT_PREDICT,
    IN_BOTH = IN_PRIORITY | IN_PREDICT,
    IN_HISTORY = IN_BOTH + 1,
};

static const struct field {
    const char *name;
    unsigned places;
    enum source source;
    int part; /* a credential or a resource */
    unsigned reads;
} fields[] = {
    { "user", IN_BOTH, NAME, TQ_USER, 0 },
    { "account", IN_BOTH, NAME, TQ_ACCOUNT, 0 },
    { "queue", IN_BOTH, NAME, TQ_QUEUE, 0 },
    { "qos", IN_BOTH, NAME, TQ_QOS, 0 },
    { "user_priority", IN_BOTH, PRIORITY_OF, TQ_USER, 0 },
    { "account_priority", IN_BOTH, PRIORITY_OF, TQ_ACCOUNT, 0 },
    { "queue_priority", IN_BOTH, PRIORITY_OF, TQ_QUEUE, 0 },
    { "qos_priority", IN_BOTH, PRIORITY_OF, TQ_QOS, 0 },
    { "cores", IN_BOTH, ASKED, TQ_MILLICORES, 0 },
    { "memory", IN_BOTH, ASKED, TQ_MEMORY_MIB, 0 },
    { "disk", IN_BOTH, ASKED, TQ_DISK_MIB, 0 },
    { "gpus", IN_BOTH, ASKED, TQ_MILLIGPUS, 0 },
    { "queue_cores", IN_BOTH, QUEUE_CAPACITY, TQ_MILLICORES, 0 },
    { "queue_memory", IN_BOTH, QUEUE_CAPACITY, TQ_MEMORY_MIB, 0 },
    { "queue_disk", IN_BOTH, QUEUE_CAPACITY, TQ_DISK_MIB, 0 },
    { "queue_gpus", IN_BOTH, QUEUE_CAPACITY, TQ_MILLIGPUS, 0 },
    { "nodes", IN_BOTH, NODES, 0, 0 },
    { "submit", IN_BOTH, SUBMIT, 0, 0 },
    { "limit", IN_BOTH, LIMIT, 0, 0 },
    { "priority", IN_BOTH, OWN_PRIORITY, 0, 0 },
    { "eligible", IN_PRIORITY, ELIGIBLE, 0, 0 },
    { "planned", IN_PRIORITY, PLANNED, 0, 0 },
    { "now", IN_PRIORITY, NOW, 0, TQ_READS_TIME },
    { "wait", IN_PRIORITY, WAIT, 0, TQ_READS_TIME },
    { "fairshare", IN_PRIORITY, FAIRSHARE, 0, TQ_READS_FAIRSHARE },
    { "passed_over", IN_PRIORITY, PASSED_OVER, 0, TQ_READS_PASSED_OVER },
    { "predicted", IN_PREDICT, PREDICTED, 0, 0 },
    { "history", IN_PREDICT, HISTORY, 0, 0 },
    { "runtime", IN_HISTORY, PAST_RUNTIME, 0, 0 },
    { "limit", IN_HISTORY, PAST_LIMIT, 0, 0 },
    { "ended", IN_HISTORY, PAST_END, 0, 0 },
    { "cores", IN_HISTORY, PAST_CORES, 0, 0 },
};

/* What a script holds for the job, or for a job of the history. */
struct handle {
    struct tq_script_job *job;
    bool is_past;
    size_t past; /* its place in the history */
};

/* The upvalues of a handle's __index. */
enum {
    FIELDS_BY_NAME = 1,
    HISTORIES_BY_LENGTH
};

static const char *const function_names[] = {
    [TQ_SCRIPT_PRIORITY] = "priority",
    [TQ_SCRIPT_PREDICT] = "predict",
};

const char *tq_script_function_name(enum tq_script_role role)
{
    return function_names[role];
}

/* Lua dumps each string constant as a block of its own, and no comment. */
static int note_field(lua_State *lua, const void *block, size_t size, void *reads)
{
    (void)lua;
    for (const struct field *field = fields; field < fields + TQ_COUNT_OF(fields); field++)
        if (field->reads && size == strlen(field->name) && memcmp(block, field->name, size) == 0)
            *(unsigned *)reads |= field->reads;
    return 0;
}

unsigned tq_script_fields_named(lua_State *lua)
{
    unsigned reads = 0;
    lua_dump(lua, note_field, &reads, true);
    return reads;
}

static double from_milli(int64_t thousandths)
{
    return (double)thousandths / (double)TQ_MILLI;
}

static double amount_of(const struct tq_resources *resources, int resource)
{
    int64_t amount = resources->of[resource];
    return resource == TQ_MILLICORES || resource == TQ_MILLIGPUS ? from_milli(amount)
                                                                 : (double)amount;
}

static double past_number(const struct tq_past_job *past, enum source source)
{
    return from_milli(source == PAST_RUNTIME ? past->runtime_ms
                      : source == PAST_LIMIT ? past->limit_ms
                      : source == PAST_END   ? past->end_ms
                                             : past->millicores);
}

/* All are floats, since Lua's integers wrap round without a word. */
static double number_of(const struct handle *handle, const struct field *field)
{
    const struct tq_script_job *job = handle->job;
    const struct tq_traits *traits = job->traits;
    switch (field->source) {
    case PRIORITY_OF:
        return tq_identity_priority(traits->who, (enum tq_credential)field->part);
    case ASKED:
        return amount_of(&traits->asked, field->part);
    case QUEUE_CAPACITY:
        return amount_of(traits->queue_capacity, field->part);
    case NODES:
        return (double)traits->nodes;
    case SUBMIT:
        return from_milli(traits->submit_ms);
    case LIMIT:
        return from_milli(traits->limit_ms);
    case OWN_PRIORITY:
        return traits->priority;
    case ELIGIBLE:
        return from_milli(traits->eligible_ms);
    case PLANNED:
        return from_milli(traits->planned_ms);
    case NOW:
        return from_milli(job->time_ms);
    case WAIT:
        return from_milli(tq_max(job->time_ms - traits->eligible_ms, 0));
    case FAIRSHARE:
        return (double)traits->fairshare / (double)TQ_POINT;
    case PASSED_OVER:
        return (double)traits->passed_over;
    case PREDICTED:
        return from_milli(job->forecast->given_ms);
    default:
        return past_number(&job->forecast->history->jobs[handle->past], field->source);
    }
}

static const char *past_field_name(size_t index)
{
    for (const struct field *field = fields; field < fields + TQ_COUNT_OF(fields); field++)
        if (field->places == IN_HISTORY && index-- == 0)
            return field->name;
    return NULL;
}

static int refuse_field(lua_State *lua, const struct handle *handle)
{
    if (lua_type(lua, 2) != LUA_TSTRING)
        return luaL_error(lua, "a job's fields have names, and this is a %s",
                          luaL_typename(lua, 2));
    const char *name = lua_tostring(lua, 2);
    if (handle->is_past)
        return luaL_error(lua, "a job of the history has no field \"%s\"; use %s", name,
                          tq_list_words(past_field_name).text);
    for (const struct field *field = fields; field < fields + TQ_COUNT_OF(fields); field++) {
        if (strcmp(field->name, name) != 0)
            continue;
        if (field->places == IN_HISTORY)
            return luaL_error(lua, "only a job of the history, which has ended, has \"%s\"", name);
        return luaL_error(lua, "%s(job) cannot read \"%s\"", function_names[handle->job->role],
                          name);
    }
    return luaL_error(lua, "the job has no field \"%s\"; the nearest is \"%s\"", name,
                      tq_script_nearest_key(lua, lua_upvalueindex(FIELDS_BY_NAME), name).word);
}

static int read_field(lua_State *lua)
{
    const struct handle *handle = lua_touserdata(lua, 1);
    struct tq_script_job *job = handle->job;
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, lua_upvalueindex(FIELDS_BY_NAME)) == LUA_TNIL)
        return refuse_field(lua, handle);
    const struct field *field = &fields[lua_tointeger(lua, -1)];
    if (field->reads & ~job->may_read)
        return luaL_error(lua, "to read \"%s\", the script must spell that name out somewhere",
                          field->name);
    job->has_read |= field->reads;
    if (field->source == NAME)
        lua_pushstring(lua, job->traits->who->names.of[field->part]);
    else if (field->source == HISTORY)
        lua_rawgeti(lua, lua_upvalueindex(HISTORIES_BY_LENGTH),
                    (lua_Integer)job->forecast->history->count);
    else if (field->source == PREDICTED && job->forecast->given_ms <= 0)
        lua_pushnil(lua);
    else
        lua_pushnumber(lua, number_of(handle, field));
    return 1;
}

/* Replaces the histories, on top of the stack, with a metatable for handles. */
static void make_metatable(lua_State *lua, unsigned place)
{
    lua_newtable(lua);
    for (size_t at = 0; at < TQ_COUNT_OF(fields); at++) {
        if (fields[at].places & place) {
            lua_pushinteger(lua, (lua_Integer)at);
            lua_setfield(lua, -2, fields[at].name);
        }
    }
    lua_insert(lua, -2);
    lua_pushcclosure(lua, read_field, 2);
    lua_newtable(lua);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, tq_refuse_write);
    lua_setfield(lua, -2, "__newindex");
    lua_pushliteral(lua, "job");
    lua_setfield(lua, -2, "__name");
}

static void push_handle(lua_State *lua, int metatable, struct handle handle)
{
    *(struct handle *)lua_newuserdatauv(lua, sizeof handle, 0) = handle;
    lua_pushvalue(lua, metatable);
    lua_setmetatable(lua, -2);
}

/* A list of each length is made beforehand, so that reading the history allocates nothing. */
static void push_histories(lua_State *lua, struct tq_script_job *job)
{
    lua_pushnil(lua);
    make_metatable(lua, IN_HISTORY);
    int metatable = lua_gettop(lua);
    lua_newtable(lua);
    for (size_t length = 0; length <= TQ_HISTORY_JOBS; length++) {
        lua_newtable(lua);
        for (size_t past = 0; past < length; past++) {
            push_handle(lua, metatable, (struct handle){ job, true, past });
            lua_rawseti(lua, -2, (lua_Integer)past + 1);
        }
        tq_freeze(lua, NULL);
        lua_rawseti(lua, -2, (lua_Integer)length);
    }
    lua_remove(lua, metatable);
}

void tq_script_push_job(lua_State *lua, struct tq_script_job *job)
{
    if (job->role == TQ_SCRIPT_PREDICT)
        push_histories(lua, job);
    else
        lua_pushnil(lua);
    make_metatable(lua, 1U << job->role);
    push_handle(lua, lua_gettop(lua), (struct handle){ .job = job });
    lua_remove(lua, -2);
}
