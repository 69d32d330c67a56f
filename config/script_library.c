#include "config/script_library.h"

#include <lualib.h>
#include <math.h>
#include <string.h>

#include "config/script_sorting.h"
#include "core/base/array.h"

#define BYTES_MATCHED_PER_STEP 16

struct tq_nearest_word tq_script_nearest_key(lua_State *lua, int index, const char *mistake)
{
    struct tq_nearest_word nearest = { 0 };
    index = lua_absindex(lua, index);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            continue;
        struct tq_nearest_word key = { 0 };
        tq_consider_word(&key, lua_tostring(lua, -2), mistake);
        /* Keys come in another order in each run. */
        if (!nearest.word || key.edits < nearest.edits ||
            (key.edits == nearest.edits && strcmp(key.word, nearest.word) < 0))
            nearest = key;
    }
    return nearest;
}

/* An __index whose upvalue is a prefix such as "math.". */
static int refuse_unknown_name(lua_State *lua)
{
    const char *prefix = lua_tostring(lua, lua_upvalueindex(1));
    if (lua_type(lua, 2) != LUA_TSTRING)
        return 0;
    const char *name = lua_tostring(lua, 2);
    struct tq_nearest_word nearest = tq_script_nearest_key(lua, 1, name);
    if (nearest.is_close)
        return luaL_error(lua, "%s%s is not defined; did you mean %s%s?", prefix, name, prefix,
                          nearest.word);
    return luaL_error(lua, "%s%s is not defined by the script, nor available to scripts", prefix,
                      name);
}

/* A guard stands before a function of Lua's own, which is its upvalue. */
static int call_guarded(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int guard_tostring(lua_State *lua)
{
    luaL_argexpected(lua, lua_type(lua, 1) <= LUA_TSTRING, 1, "string, number, boolean or nil");
    return call_guarded(lua);
}

static void charge_for_shifting(lua_State *lua)
{
    double shifted = (double)luaL_len(lua, 1) - (double)luaL_checkinteger(lua, 2);
    tq_sandbox_charge(lua, fmax(shifted, 0));
}

static int guard_insert(lua_State *lua)
{
    if (lua_gettop(lua) > 2)
        charge_for_shifting(lua);
    return call_guarded(lua);
}

static int guard_remove(lua_State *lua)
{
    if (!lua_isnoneornil(lua, 2))
        charge_for_shifting(lua);
    return call_guarded(lua);
}

static int guard_unpack(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    double last = (double)luaL_optinteger(lua, 3, luaL_len(lua, 1));
    if (last - (double)luaL_optinteger(lua, 2, 1) >= TQ_MAX_SCRIPT_VALUES)
        return luaL_error(lua, "table.unpack gives at most %d values", TQ_MAX_SCRIPT_VALUES);
    return call_guarded(lua);
}

/* The place of the bracket that closes the set which opens at `at`. */
static size_t end_of_set(const char *pattern, size_t length, size_t at)
{
    at += pattern[at + 1] == '^' ? 2 : 1;
    while (at < length) {
        at += pattern[at] == '%' ? 2 : 1;
        if (at < length && pattern[at] == ']')
            break;
    }
    return at;
}

/* The repetitions, and the start unless it is anchored. */
static int count_choices(const char *pattern, size_t length)
{
    int choices = pattern[0] != '^';
    for (size_t at = 0; at < length; at++) {
        if (pattern[at] == '%')
            at += pattern[at + 1] == 'b' ? 3 : 1;
        else if (pattern[at] == '[')
            at = end_of_set(pattern, length, at);
        else
            choices += strchr("*+-?", pattern[at]) != NULL;
    }
    return choices;
}

/* A match cannot be interrupted, so it pays first for every way to share the text out among the
 * pattern's choices. */
static void charge_for_matching(lua_State *lua, bool is_plain)
{
    size_t text_length;
    size_t pattern_length;
    luaL_checklstring(lua, 1, &text_length);
    const char *pattern = luaL_checklstring(lua, 2, &pattern_length);
    double ways = 1;
    for (int choice = is_plain ? 1 : count_choices(pattern, pattern_length); choice > 0; choice--)
        ways *= ((double)text_length + choice) / choice;
    tq_sandbox_charge(lua, ways * (double)(text_length + pattern_length) / BYTES_MATCHED_PER_STEP);
}

static int guard_find(lua_State *lua)
{
    charge_for_matching(lua, lua_toboolean(lua, 4));
    return call_guarded(lua);
}

static int guard_match(lua_State *lua)
{
    charge_for_matching(lua, false);
    return call_guarded(lua);
}

struct module {
    const char *name;
    lua_CFunction open;
    const char *kept[24]; /* as they are */
    luaL_Reg replaced[5];
};

static const struct module base_module = {
    .name = "",
    .open = luaopen_base,
    .kept = { "assert", "error", "ipairs", "select", "tonumber", "type" },
    .replaced = { { "pairs", tq_script_pairs }, { "tostring", guard_tostring } },
};

static const struct module math_module = {
    .name = "math",
    .open = luaopen_math,
    .kept = { "abs",  "acos", "asin", "atan", "ceil",       "cos", "exp",        "floor",
              "fmod", "huge", "log",  "max",  "maxinteger", "min", "mininteger", "modf",
              "pi",   "sin",  "sqrt", "tan",  "tointeger",  "type" },
};

static const struct module string_module = {
    .name = "string",
    .open = luaopen_string,
    .kept = { "byte", "len", "lower", "sub", "upper" },
    .replaced = { { "find", guard_find }, { "match", guard_match } },
};

static const struct module table_module = {
    .name = "table",
    .open = luaopen_table,
    .replaced = { { "insert", guard_insert },
                  { "remove", guard_remove },
                  { "sort", tq_script_sort },
                  { "unpack", guard_unpack } },
};

static void push_module(lua_State *lua, const struct module *module)
{
    lua_pushcfunction(lua, module->open);
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    for (const char *const *name = module->kept; *name; name++) {
        lua_getfield(lua, -2, *name);
        lua_setfield(lua, -2, *name);
    }
    for (const luaL_Reg *function = module->replaced; function->name; function++) {
        lua_getfield(lua, -2, function->name);
        lua_pushcclosure(lua, function->func, 1);
        lua_setfield(lua, -2, function->name);
    }
    lua_remove(lua, -2);
    lua_newtable(lua);
    lua_pushfstring(lua, *module->name ? "%s." : "%s", module->name);
    lua_pushcclosure(lua, refuse_unknown_name, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

void tq_script_push_library(lua_State *lua)
{
    const struct module *const modules[] = { &math_module, &string_module, &table_module };
    push_module(lua, &base_module);
    for (size_t at = 0; at < TQ_COUNT_OF(modules); at++) {
        push_module(lua, modules[at]);
        lua_setfield(lua, -2, modules[at]->name);
    }
    /* Or else ("x"):rep(n) would reach the whole of Lua's module. The methods are a copy, which no
     * script can get hold of and change. */
    lua_pushliteral(lua, "");
    push_module(lua, &string_module);
    lua_getmetatable(lua, -2);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
}
