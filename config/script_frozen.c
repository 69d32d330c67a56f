#include "config/script_frozen.h"

/* Every call checks them all. */
#define MAX_VARIABLES 1000

/* A frozen table is empty, so that every write is a new key. Its metatable has the rest. */
enum {
    CONTENTS = 1,
    LENGTH
};

/* The record has these for each variable in turn. */
enum {
    OWNER = 1,
    UPVALUE,
    FIRST_VALUE,
    SLOTS_PER_VARIABLE = FIRST_VALUE
};

/* Without recursion, since tables may be nested to any depth. */
struct walk {
    lua_State *lua;
    int record, seen, pending; /* tables, by their places on the stack */
    int variable_count;
    lua_Integer pending_count;
};

int tq_refuse_write(lua_State *lua)
{
    return luaL_error(lua, "cannot set %s: " TQ_KEEPS_NOTHING,
                      lua_isstring(lua, 2) ? lua_pushfstring(lua, "\"%s\"", lua_tostring(lua, 2))
                                           : "this key");
}

static int frozen_length(lua_State *lua)
{
    lua_getmetatable(lua, 1);
    lua_rawgeti(lua, -1, LENGTH);
    return 1;
}

void tq_push_contents(lua_State *lua, int index)
{
    int top = lua_gettop(lua);
    index = lua_absindex(lua, index);
    if (!lua_getmetatable(lua, index) || lua_rawgeti(lua, -1, CONTENTS) != LUA_TTABLE)
        lua_pushvalue(lua, index);
    lua_copy(lua, -1, top + 1);
    lua_settop(lua, top + 1);
}

static bool is_first_sight(const struct walk *walk, const void *address)
{
    bool is_new = lua_rawgetp(walk->lua, walk->seen, address) == LUA_TNIL;
    lua_pop(walk->lua, 1);
    lua_pushboolean(walk->lua, true);
    lua_rawsetp(walk->lua, walk->seen, address);
    return is_new;
}

/* No function of the library has anything that a script could change. */
static void discover(struct walk *walk, int index)
{
    lua_State *lua = walk->lua;
    bool may_change =
        lua_istable(lua, index) || (lua_isfunction(lua, index) && !lua_iscfunction(lua, index));
    if (may_change && is_first_sight(walk, lua_topointer(lua, index))) {
        lua_pushvalue(lua, index);
        lua_rawseti(lua, walk->pending, ++walk->pending_count);
    }
}

static void move_entries(struct walk *walk, int from, int to)
{
    lua_State *lua = walk->lua;
    for (lua_pushnil(lua); lua_next(lua, from);) {
        discover(walk, -1);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, to);
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, from);
    }
}

static void freeze_table(struct walk *walk, int table)
{
    lua_State *lua = walk->lua;
    lua_Integer length = (lua_Integer)lua_rawlen(lua, table);
    lua_newtable(lua);
    int contents = lua_gettop(lua);
    move_entries(walk, table, contents);
    if (lua_getmetatable(lua, table))
        lua_setmetatable(lua, contents);
    lua_createtable(lua, LENGTH, 3);
    lua_pushvalue(lua, contents);
    lua_rawseti(lua, -2, CONTENTS);
    lua_pushinteger(lua, length);
    lua_rawseti(lua, -2, LENGTH);
    lua_pushvalue(lua, contents);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, tq_refuse_write);
    lua_setfield(lua, -2, "__newindex");
    lua_pushcfunction(lua, frozen_length);
    lua_setfield(lua, -2, "__len");
    lua_setmetatable(lua, table);
}

static void record_variables(struct walk *walk, int function)
{
    lua_State *lua = walk->lua;
    for (int upvalue = 1; lua_getupvalue(lua, function, upvalue); upvalue++) {
        if (!is_first_sight(walk, lua_upvalueid(lua, function, upvalue))) {
            lua_pop(lua, 1);
            continue;
        }
        if (walk->variable_count == MAX_VARIABLES)
            luaL_error(lua, "the functions that the top level makes may share at most %d variables",
                       MAX_VARIABLES);
        int slots = walk->variable_count++ * SLOTS_PER_VARIABLE;
        discover(walk, -1);
        lua_rawseti(lua, walk->record, slots + FIRST_VALUE);
        lua_pushvalue(lua, function);
        lua_rawseti(lua, walk->record, slots + OWNER);
        lua_pushinteger(lua, upvalue);
        lua_rawseti(lua, walk->record, slots + UPVALUE);
    }
}

int tq_freeze(lua_State *lua)
{
    int root = lua_gettop(lua);
    struct walk walk = { .lua = lua, .record = root + 1, .seen = root + 2, .pending = root + 3 };
    while (lua_gettop(lua) < walk.pending)
        lua_newtable(lua);
    discover(&walk, root);
    for (lua_Integer at = 1; at <= walk.pending_count; at++) {
        if (lua_rawgeti(lua, walk.pending, at) == LUA_TTABLE)
            freeze_table(&walk, walk.pending + 1);
        else
            record_variables(&walk, walk.pending + 1);
        lua_settop(lua, walk.pending);
    }
    lua_copy(lua, walk.record, root);
    lua_settop(lua, root);
    return walk.variable_count;
}

const char *tq_restore_variables(lua_State *lua, int count)
{
    const char *changed = NULL;
    int record = lua_gettop(lua);
    int owner = record + 1;
    for (int slots = 0; slots < count * SLOTS_PER_VARIABLE; slots += SLOTS_PER_VARIABLE) {
        lua_rawgeti(lua, record, slots + OWNER);
        lua_rawgeti(lua, record, slots + UPVALUE);
        int upvalue = (int)lua_tointeger(lua, -1);
        const char *name = lua_getupvalue(lua, owner, upvalue);
        lua_rawgeti(lua, record, slots + FIRST_VALUE);
        /* NaN is not equal to itself. Equal values are put back too, as 1 is not quite 1.0. */
        if (!lua_rawequal(lua, -1, -2) && (lua_rawequal(lua, -1, -1) || lua_rawequal(lua, -2, -2)))
            changed = name;
        lua_setupvalue(lua, owner, upvalue);
        lua_settop(lua, record);
    }
    return changed;
}
