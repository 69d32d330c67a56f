/* Keeps what a script's top level made as it is, so that one call leaves nothing to the next. A
 * write to a table is refused; one to a variable, which Lua cannot intercept, is found and undone.
 */
#ifndef TQ_CONFIG_SCRIPT_FROZEN_H
#define TQ_CONFIG_SCRIPT_FROZEN_H

#include <stdbool.h>

#include "config/script_sandbox.h"

#define TQ_KEEPS_NOTHING                                                                           \
    "a script keeps nothing between calls, so a call may change only its own local variables and " \
    "tables"

/* Makes read-only every table that the value on top of the stack leads to. Replaces the value with
 * a record of the variables that its functions share, and returns their number. May raise errors.
 */
int tq_freeze(lua_State *lua);

/* Pushes the table that has the keys of the one at `index`: itself, unless it is frozen. */
void tq_push_contents(lua_State *lua, int index);

/* Gives each variable of the record on top of the stack its first value again. Returns the name of
 * one that had another, or NULL. */
const char *tq_restore_variables(lua_State *lua, int count);

/* A __newindex that raises the error. */
int tq_refuse_write(lua_State *lua);

#endif
