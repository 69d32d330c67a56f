#include "config/script_frozen.h"

/* A frozen table is empty, so that every write is a new key. Its metatable has the rest. */
enum {
    CONTENTS = 1,
    LENGTH
};

/* Without recursion, since tables may be nested to any depth. */
struct walk {
    lua_State *lua;
    struct tq_variables *variables;
    int seen, pending; /* tables, by their places on the stack */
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

static void add_variables(struct walk *walk, int function)
{
    lua_State *lua = walk->lua;
    struct tq_variables *variables = walk->variables;
    for (int upvalue = 1; lua_upvalueid(lua, function, upvalue); upvalue++) {
        if (!is_first_sight(walk, lua_upvalueid(lua, function, upvalue)))
            continue;
        if (variables->count == TQ_MAX_SCRIPT_VARIABLES ||
            !lua_checkstack(variables->home, LUA_MINSTACK))
            luaL_error(lua, "the functions that the top level makes may share at most %d variables",
                       variables->count);
        variables->upvalues[variables->count++] = (unsigned char)upvalue;
        lua_pushvalue(lua, function);
        lua_getupvalue(lua, function, upvalue);
        discover(walk, -1);
        lua_xmove(lua, variables->home, 2);
    }
}

void tq_freeze(lua_State *lua, struct tq_variables *variables)
{
    int root = lua_gettop(lua);
    struct walk walk = {
        .lua = lua, .variables = variables, .seen = root + 1, .pending = root + 2
    };
    lua_newtable(lua);
    lua_newtable(lua);
    discover(&walk, root);
    for (lua_Integer at = 1; at <= walk.pending_count; at++) {
        if (lua_rawgeti(lua, walk.pending, at) == LUA_TTABLE)
            freeze_table(&walk, walk.pending + 1);
        else if (variables)
            add_variables(&walk, walk.pending + 1);
        lua_settop(lua, walk.pending);
    }
    lua_settop(lua, root);
}

const char *tq_restore_variables(const struct tq_variables *variables)
{
    lua_State *lua = variables->home;
    const char *changed = NULL;
    for (int at = 0; at < variables->count; at++) {
        int function = variables->base + 2 * at + 1;
        int first_value = function + 1;
        const char *name = lua_getupvalue(lua, function, variables->upvalues[at]);
        /* NaN is not equal to itself. Equal values are put back too, as 1 is not quite 1.0. */
        if (!lua_rawequal(lua, -1, first_value) &&
            (lua_rawequal(lua, -1, -1) || lua_rawequal(lua, first_value, first_value)))
            changed = name;
        lua_copy(lua, first_value, -1);
        lua_setupvalue(lua, function, variables->upvalues[at]);
    }
    return changed;
}
