#include "config/filter_handles.h"

#include "config/script_library.h"

#define KIND_BITS 3

_Static_assert(TQ_HANDLE_KIND_COUNT <= 1 << KIND_BITS, "a handle has room for its kind");

/* The address of each is also the key of the kind's list in Lua's registry. */
static const struct tq_record *const records[TQ_HANDLE_KIND_COUNT] = {
    [TQ_HANDLE_SUBMITTED] = &tq_submitted_record, [TQ_HANDLE_TASK] = &tq_task_record,
    [TQ_HANDLE_STARTING] = &tq_starting_record,   [TQ_HANDLE_OTHER] = &tq_other_record,
    [TQ_HANDLE_CLUSTER] = &tq_cluster_record,     [TQ_HANDLE_NODES] = &tq_nodes_record,
    [TQ_HANDLE_AMOUNTS] = &tq_amounts_record,
};

enum {
    HANDLE = 1,
    KEY
};

void tq_push_handle(lua_State *lua, enum tq_handle_kind kind, size_t index)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed */
    lua_pushlightuserdata(lua, (void *)(uintptr_t)(index << KIND_BITS | kind));
}

static enum tq_handle_kind kind_at(lua_State *lua, int place)
{
    return (enum tq_handle_kind)((uintptr_t)lua_touserdata(lua, place) & ((1U << KIND_BITS) - 1));
}

static size_t index_at(lua_State *lua, int place)
{
    return (uintptr_t)lua_touserdata(lua, place) >> KIND_BITS;
}

static bool is_handle(lua_State *lua, int place, enum tq_handle_kind kind)
{
    return lua_islightuserdata(lua, place) && kind_at(lua, place) == kind;
}

/* The metamethods have an upvalue for each kind: a table from names to fields. */
static int names_of(enum tq_handle_kind kind)
{
    return lua_upvalueindex((int)kind + 1);
}

/* NULL if there is none. */
static const struct tq_field *field_of(lua_State *lua, enum tq_handle_kind kind)
{
    lua_pushvalue(lua, KEY);
    lua_rawget(lua, names_of(kind));
    const struct tq_field *field = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return field;
}

static int refuse_field(lua_State *lua, enum tq_handle_kind kind)
{
    const struct tq_record *record = records[kind];
    if (lua_type(lua, KEY) != LUA_TSTRING)
        return luaL_error(lua, "the fields of %s have names, and this is a %s", record->noun,
                          luaL_typename(lua, KEY));
    const char *name = lua_tostring(lua, KEY);
    if (record->task_path && field_of(lua, TQ_HANDLE_TASK))
        return luaL_error(lua, "%s has no field \"%s\"; use that of %s", record->noun, name,
                          record->task_path);
    return luaL_error(lua, "%s has no field \"%s\"; the nearest is \"%s\"", record->noun, name,
                      tq_script_nearest_key(lua, names_of(kind), name).word);
}

static struct tq_access access_field(lua_State *lua, const struct tq_field *field)
{
    return (struct tq_access){ lua, tq_sandbox_host(lua), index_at(lua, HANDLE), field };
}

static int read_field(lua_State *lua)
{
    const struct tq_field *field = field_of(lua, kind_at(lua, HANDLE));
    if (!field)
        return refuse_field(lua, kind_at(lua, HANDLE));
    struct tq_access access = access_field(lua, field);
    if (field->method)
        lua_pushcfunction(lua, field->method);
    else
        field->read(&access);
    return 1;
}

static int write_field(lua_State *lua)
{
    enum tq_handle_kind kind = kind_at(lua, HANDLE);
    const struct tq_record *record = records[kind];
    const struct tq_field *field = field_of(lua, kind);
    if (!field)
        return refuse_field(lua, kind);
    struct tq_access access = access_field(lua, field);
    if (!access.call->draft)
        return luaL_error(lua, "cannot set \"%s\": only submit changes a job", field->name);
    if (!field->write) {
        const struct tq_field *of_task = record->task_path ? field_of(lua, TQ_HANDLE_TASK) : NULL;
        if (of_task && of_task->write)
            return luaL_error(lua, "cannot set \"%s\" of %s; set that of %s", field->name,
                              record->noun, record->task_path);
        return luaL_error(lua, "cannot set \"%s\" of %s", field->name, record->noun);
    }
    field->write(&access);
    access.call->has_changed = true;
    return 0;
}

static int name_handle(lua_State *lua)
{
    lua_pushstring(lua, records[kind_at(lua, HANDLE)]->noun);
    return 1;
}

static void push_names(lua_State *lua, const struct tq_record *record)
{
    lua_newtable(lua);
    for (size_t list = 0; list < TQ_COUNT_OF(record->fields); list++) {
        for (const struct tq_field *field = record->fields[list]; field && field->name; field++) {
            lua_pushlightuserdata(lua, (void *)field);
            lua_setfield(lua, -2, field->name);
        }
    }
}

void tq_handles_open(lua_State *lua)
{
    static const luaL_Reg metamethods[] = { { "__index", read_field },
                                            { "__newindex", write_field },
                                            { "__tostring", name_handle },
                                            { NULL, NULL } };
    tq_push_handle(lua, TQ_HANDLE_CLUSTER, 0);
    lua_newtable(lua);
    for (size_t kind = 0; kind < TQ_HANDLE_KIND_COUNT; kind++) {
        /* So that the first list costs no more than later ones. */
        lua_pushboolean(lua, false);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, records[kind]);
        push_names(lua, records[kind]);
    }
    luaL_setfuncs(lua, metamethods, TQ_HANDLE_KIND_COUNT);
    /* All light userdata share it. */
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}

void tq_push_handle_list(lua_State *lua, enum tq_handle_kind kind, size_t count, bool *is_made)
{
    if (!*is_made) {
        tq_sandbox_extend(lua, count);
        lua_createtable(lua, (int)count, 0);
        for (size_t index = 0; index < count; index++) {
            tq_push_handle(lua, kind, index);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
        lua_rawsetp(lua, LUA_REGISTRYINDEX, records[kind]);
        *is_made = true;
    }
    lua_rawgetp(lua, LUA_REGISTRYINDEX, records[kind]);
}

bool tq_handle_list_is_whole(lua_State *lua, enum tq_handle_kind kind, size_t count)
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, records[kind]);
    bool is_whole = lua_rawlen(lua, -1) == count;
    for (size_t index = 0; is_whole && index < count; index++) {
        lua_rawgeti(lua, -1, (lua_Integer)index + 1);
        is_whole = is_handle(lua, -1, kind);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return is_whole;
}

size_t tq_check_self(lua_State *lua, enum tq_handle_kind kind, const char *method)
{
    if (!is_handle(lua, HANDLE, kind))
        luaL_error(lua, "call %s on %s with a colon, as in x:%s(...)", method, records[kind]->noun,
                   method);
    return index_at(lua, HANDLE);
}

void tq_demand_memory(lua_State *lua, bool has_memory)
{
    struct tq_filter_call *call = tq_sandbox_host(lua);
    if (has_memory)
        return;
    call->lacks_memory = true;
    luaL_error(lua, "out of memory");
}
