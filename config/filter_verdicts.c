#include "config/filter_verdicts.h"

#include <string.h>

#include "config/filter_values.h"
#include "config/utf8.h"

static const struct verdict_name {
    const char *name;
    enum tq_ruling_kind kind;
    bool is_of_submit;
} names[] = {
    { "accept", TQ_RULING_YES, true },   { "reject", TQ_RULING_NO, true },
    { "start", TQ_RULING_YES, false },   { "fail", TQ_RULING_NO, false },
    { "block", TQ_RULING_BLOCK, false }, { "keep", TQ_RULING_KEEP, false },
    { "hold", TQ_RULING_HOLD, false },
};

/* A filter's only full userdata. */
struct verdict {
    const struct verdict_name *name;
    unsigned long line;
    struct tq_ruling ruling;
};

/* One line of UTF-8, whatever the script has made of its strings. */
static void copy_message(char *message, const char *text, size_t length)
{
    bool is_sound = tq_is_utf8(text, length);
    if (length >= TQ_MESSAGE_SIZE)
        length = is_sound ? tq_utf8_cut(text, TQ_MESSAGE_SIZE - 1) : TQ_MESSAGE_SIZE - 1;
    memcpy(message, text, length);
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)text[at];
        if (byte < ' ' || byte == 0x7F)
            message[at] = ' ';
        else if (byte > 0x7F && !is_sound)
            message[at] = '?';
    }
}

static int make_verdict(lua_State *lua)
{
    const struct verdict_name *name = lua_touserdata(lua, lua_upvalueindex(1));
    struct verdict verdict = { name, 0, { .kind = name->kind } };
    int most_arguments = name->kind != TQ_RULING_YES;
    if (lua_gettop(lua) > most_arguments)
        return luaL_error(lua, "%s takes %s", name->name,
                          most_arguments ? "one argument" : "no argument");
    if (name->kind == TQ_RULING_NO) {
        if (lua_type(lua, 1) != LUA_TSTRING)
            return luaL_error(lua, "%s takes a message that tells the job's owner why", name->name);
        copy_message(verdict.ruling.message, lua_tostring(lua, 1), lua_rawlen(lua, 1));
    } else if (!lua_isnoneornil(lua, 1)) {
        verdict.ruling.delay_ms = tq_check_delay_ms(lua, 1, name->name);
    }
    verdict.line = tq_sandbox_line(lua);
    struct tq_filter_call *call = tq_sandbox_host(lua);
    if (call && name->kind != TQ_RULING_YES) {
        call->refusal = name->name;
        call->refusal_line = verdict.line;
    }
    *(struct verdict *)lua_newuserdatauv(lua, sizeof verdict, 0) = verdict;
    return 1;
}

void tq_verdicts_open(lua_State *lua)
{
    for (size_t at = 0; at < TQ_COUNT_OF(names); at++) {
        lua_pushlightuserdata(lua, (void *)&names[at]);
        lua_pushcclosure(lua, make_verdict, 1);
        lua_setfield(lua, -2, names[at].name);
    }
}

bool tq_is_verdict(lua_State *lua)
{
    return lua_isnil(lua, -1) || lua_type(lua, -1) == LUA_TUSERDATA;
}

const char *tq_verdict_choices(const struct tq_filter_call *call)
{
    return call->draft ? "submit must return nothing, accept() or reject(message)"
                       : "activate must return nothing, start(), block(), keep(), hold() or "
                         "fail(message)";
}

int tq_take_verdict(lua_State *lua, const struct tq_filter_call *call, struct tq_ruling *ruling,
                    struct tq_error *err)
{
    const struct verdict *verdict = lua_touserdata(lua, -1);
    if (verdict && verdict->name->is_of_submit != (call->draft != NULL))
        return tq_bad_input_at(err, NULL, verdict->line, "%s, but gave %s()",
                               tq_verdict_choices(call), verdict->name->name);
    if (verdict)
        *ruling = verdict->ruling;
    /* Or else a forgotten `return` would let through the very job that it was to stop. */
    if (ruling->kind == TQ_RULING_YES && call->refusal)
        return tq_bad_input_at(err, NULL, call->refusal_line,
                               "%s() has no effect unless it is returned; write return %s(...)",
                               call->refusal, call->refusal);
    return 0;
}
