/* What a filter returns: `reject("why")`, `hold("10m")` and the like. */
#ifndef TQ_CONFIG_FILTER_VERDICTS_H
#define TQ_CONFIG_FILTER_VERDICTS_H

#include "config/filter_handles.h"

/* Adds their functions to the table on top of the stack. May raise errors. */
void tq_verdicts_open(lua_State *lua);

/* Whether the value on top of the stack is a verdict, or nil. */
bool tq_is_verdict(lua_State *lua);

/* "accept() or reject(message)" */
const char *tq_verdict_choices(const struct tq_filter_call *call);

/* Takes the call's result, which is such a value. Returns 0, or -1 with `err` filled but for the
 * file. */
int tq_take_verdict(lua_State *lua, const struct tq_filter_call *call, struct tq_ruling *ruling,
                    struct tq_error *err);

#endif
