#include "config/script_sorting.h"

#include "config/script_frozen.h"
#include "core/base/units.h"

/* Whether the value on top of the stack goes before the one below it. */
typedef bool comparison(lua_State *lua);

struct sort {
    lua_State *lua;
    comparison *goes_before;
    int list, spare; /* tables, by their places on the stack */
};

static void merge(const struct sort *sort, int64_t first, int64_t middle, int64_t end)
{
    lua_State *lua = sort->lua;
    for (int64_t at = first; at < middle; at++) {
        lua_geti(lua, sort->list, at);
        lua_rawseti(lua, sort->spare, at - first + 1);
    }
    for (int64_t to = first, left = first, right = middle; left < middle; to++) {
        lua_rawgeti(lua, sort->spare, left - first + 1);
        lua_geti(lua, sort->list, right);
        if (right < end && sort->goes_before(lua)) {
            lua_remove(lua, -2);
            right++;
        } else {
            lua_pop(lua, 1);
            left++;
        }
        lua_seti(lua, sort->list, to);
    }
}

static void sort_list(lua_State *lua, int list, int64_t count, comparison *goes_before)
{
    lua_newtable(lua);
    struct sort sort = { lua, goes_before, list, lua_gettop(lua) };
    for (int64_t width = 1; width < count; width *= 2) {
        tq_sandbox_charge(lua, (double)count);
        for (int64_t first = 1; first + width <= count; first += 2 * width)
            merge(&sort, first, first + width, tq_min(first + 2 * width, count + 1));
    }
    lua_pop(lua, 1);
}

static bool is_less(lua_State *lua)
{
    return lua_compare(lua, -1, -2, LUA_OPLT);
}

static bool is_less_by_argument(lua_State *lua)
{
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);
    bool answer = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return answer;
}

int tq_script_sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    bool has_function = !lua_isnoneornil(lua, 2);
    if (has_function)
        luaL_checktype(lua, 2, LUA_TFUNCTION);
    sort_list(lua, 1, luaL_len(lua, 1), has_function ? is_less_by_argument : is_less);
    return 0;
}

static bool is_earlier_key(lua_State *lua)
{
    int type = lua_type(lua, -1);
    return type == lua_type(lua, -2) ? is_less(lua) : type == LUA_TNUMBER;
}

/* Pushes a list of the keys of the table on top of the stack, and returns their number. */
static int64_t push_keys(lua_State *lua)
{
    int64_t count = 0;
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, -3);) {
        lua_pop(lua, 1);
        if (!lua_isstring(lua, -1))
            luaL_error(lua, "pairs takes only tables whose keys are numbers or strings");
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, ++count);
    }
    return count;
}

/* Its upvalue gives each key's successor, and false's is the first. It keeps no place of its own,
 * or one that the top level made would remember it between calls. */
static int next_pair(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    if (lua_isnil(lua, 2))
        lua_pushboolean(lua, false);
    while (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
        tq_sandbox_charge(lua, 1);
        lua_pushvalue(lua, -1);
        if (lua_gettable(lua, 1) != LUA_TNIL)
            return 2;
        lua_pop(lua, 1);
    }
    return 1;
}

int tq_script_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    tq_push_contents(lua, 1);
    int64_t count = push_keys(lua);
    int keys = lua_gettop(lua);
    sort_list(lua, keys, count, is_earlier_key);
    lua_createtable(lua, 0, (int)count);
    for (int64_t at = 1; at <= count; at++) {
        if (at == 1)
            lua_pushboolean(lua, false);
        else
            lua_rawgeti(lua, keys, at - 1);
        lua_rawgeti(lua, keys, at);
        lua_rawset(lua, -3);
    }
    lua_pushcclosure(lua, next_pair, 1);
    lua_pushvalue(lua, 1);
    return 2;
}
