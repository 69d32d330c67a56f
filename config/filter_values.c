#include "config/filter_values.h"

#include <math.h>
#include <string.h>

#include "config/utf8.h"
#include "core/features.h"

const struct tq_scale tq_time_scale = { TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS };
const struct tq_scale tq_limit_scale = { TQ_NUMBER_DURATION, 1, TQ_UNLIMITED_MS };

static const struct notation {
    bool (*parse)(const char *text, size_t length, int64_t *number);
    double unit;
    const char *noun;
} notations[] = {
    [TQ_NUMBER_WHOLE] = { tq_parse_integer, 1, "a whole number" },
    [TQ_NUMBER_MILLI] = { tq_parse_milli, TQ_MILLI, "a number" },
    [TQ_NUMBER_SIZE] = { tq_parse_size, 1, "MiB, or a size such as \"64G\"" },
    [TQ_NUMBER_DURATION] = { tq_parse_duration, TQ_SECOND_MS,
                             "seconds, or a duration such as \"4h\"" },
};

const struct tq_scale *tq_resource_scale(size_t resource)
{
    static const struct tq_scale scales[TQ_RESOURCE_COUNT] = {
        [TQ_MILLICORES] = { TQ_NUMBER_MILLI, 1, TQ_MAX_AMOUNT },
        [TQ_MEMORY_MIB] = { TQ_NUMBER_SIZE, 0, TQ_MAX_AMOUNT },
        [TQ_DISK_MIB] = { TQ_NUMBER_SIZE, 0, TQ_MAX_AMOUNT },
        [TQ_MILLIGPUS] = { TQ_NUMBER_MILLI, 0, TQ_MAX_AMOUNT },
    };
    return &scales[resource];
}

void tq_push_scaled(lua_State *lua, const struct tq_scale *scale, int64_t number)
{
    lua_pushnumber(lua, (double)number / notations[scale->kind].unit);
}

void tq_push_optional(lua_State *lua, const struct tq_scale *scale, int64_t number)
{
    if (number)
        tq_push_scaled(lua, scale, number);
    else
        lua_pushnil(lua);
}

void tq_push_name(lua_State *lua, const char *name)
{
    tq_sandbox_push_text(lua, name ? name : "");
}

static int refuse_value(lua_State *lua, int place, const char *name, const char *wanted)
{
    int type = lua_type(lua, place);
    const char *given = type == LUA_TNONE ? "nothing"
                        : type <= LUA_TSTRING
                            ? luaL_tolstring(lua, place, NULL)
                            : lua_pushfstring(lua, "a %s", lua_typename(lua, type));
    const char *quote = type == LUA_TSTRING ? "\"" : "";
    return luaL_error(lua, "%s takes %s, and was given %s%s%s", name, wanted, quote, given, quote);
}

/* In the core's units; NaN if the value is not a number of that kind. */
static double to_units(lua_State *lua, int place, enum tq_number_kind kind)
{
    if (lua_type(lua, place) == LUA_TSTRING) {
        size_t length;
        int64_t number;
        const char *text = lua_tolstring(lua, place, &length);
        if (strcmp(text, "unlimited") == 0)
            return HUGE_VAL;
        return notations[kind].parse(text, length, &number) ? (double)number : (double)NAN;
    }
    if (lua_type(lua, place) != LUA_TNUMBER)
        return (double)NAN;
    double units = lua_tonumber(lua, place) * notations[kind].unit;
    if (kind == TQ_NUMBER_WHOLE)
        return units == floor(units) ? units : (double)NAN;
    return kind == TQ_NUMBER_SIZE ? ceil(units) : round(units);
}

int64_t tq_check_scaled(lua_State *lua, int place, const char *name, const struct tq_scale *scale)
{
    double units = to_units(lua, place, scale->kind);
    if (scale->most == TQ_UNLIMITED_MS && units > (double)TQ_LAST_TIME_MS)
        return TQ_UNLIMITED_MS;
    if (units >= (double)scale->least && units <= (double)scale->most)
        return (int64_t)units;
    if (isnan(units))
        return refuse_value(lua, place, name, notations[scale->kind].noun);
    bool is_low = units < (double)scale->least;
    char bound[TQ_NUMBER_TEXT_SIZE];
    (notations[scale->kind].unit == 1 ? tq_format_integer : tq_format_milli)(
        bound, is_low ? scale->least : scale->most);
    return refuse_value(lua, place, name,
                        lua_pushfstring(lua, "at %s %s", is_low ? "least" : "most", bound));
}

int64_t tq_check_delay_ms(lua_State *lua, int place, const char *name)
{
    return tq_max(tq_check_scaled(lua, place, name, &tq_time_scale), TQ_SECOND_MS);
}

/* It pays by the byte, which also bounds the memory that copies of it take outside the sandbox. */
static const char *check_text(lua_State *lua, int place, const char *name)
{
    if (lua_type(lua, place) != LUA_TSTRING)
        refuse_value(lua, place, name, "a string");
    size_t length;
    const char *text = lua_tolstring(lua, place, &length);
    tq_sandbox_charge(lua, (double)length);
    if (strlen(text) != length || !tq_is_utf8(text, length))
        luaL_error(lua, "%s takes UTF-8 text, and was given other bytes", name);
    return text;
}

const char *tq_check_features(lua_State *lua, int place, const char *name)
{
    const char *expression = check_text(lua, place, name);
    const char *fault = tq_features_fault(expression);
    if (fault)
        luaL_error(lua, "%s cannot take \"%s\": %s", name, expression, fault);
    return expression;
}

int64_t tq_assigned_number(const struct tq_access *access)
{
    return tq_check_scaled(access->lua, TQ_ASSIGNED, access->field->name, access->field->scale);
}

int64_t tq_assigned_optional(const struct tq_access *access)
{
    return lua_isnil(access->lua, TQ_ASSIGNED) ? 0 : tq_assigned_number(access);
}

bool tq_assigned_flag(const struct tq_access *access)
{
    if (!lua_isboolean(access->lua, TQ_ASSIGNED))
        refuse_value(access->lua, TQ_ASSIGNED, access->field->name, "true or false");
    return lua_toboolean(access->lua, TQ_ASSIGNED);
}

static const char *assigned_text(const struct tq_access *access,
                                 const char *(*check)(lua_State *, int, const char *))
{
    lua_State *lua = access->lua;
    int type = lua_type(lua, TQ_ASSIGNED);
    if (type == LUA_TNIL || (type == LUA_TSTRING && lua_rawlen(lua, TQ_ASSIGNED) == 0))
        return NULL;
    const char *copy =
        tq_draft_copy_text(access->call->draft, check(lua, TQ_ASSIGNED, access->field->name));
    tq_demand_memory(lua, copy);
    return copy;
}

const char *tq_assigned_name(const struct tq_access *access)
{
    return assigned_text(access, check_text);
}

const char *tq_assigned_features(const struct tq_access *access)
{
    return assigned_text(access, tq_check_features);
}
