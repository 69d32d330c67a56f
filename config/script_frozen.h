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

/* Every call checks them all. */
#define TQ_MAX_SCRIPT_VARIABLES 1000

/* The local variables that functions share. Each is an upvalue of some function; that function and
 * the first value lie on a stack, where they are quickest to reach. */
struct tq_variables {
    lua_State *home;
    int base; /* they lie above this place */
    int count;
    unsigned char upvalues[TQ_MAX_SCRIPT_VARIABLES];
};

/* Makes read-only every table that the value on top of the stack leads to, and adds the variables
 * of its functions to `variables`, whose home is another thread. `variables` may be NULL if there
 * are no functions. May raise errors. */
void tq_freeze(lua_State *lua, struct tq_variables *variables);

/* Pushes the table that has the keys of the one at `index`: itself, unless it is frozen. */
void tq_push_contents(lua_State *lua, int index);

/* Gives each its first value again. Returns the name of one that had another, or NULL. */
const char *tq_restore_variables(const struct tq_variables *variables);

/* A __newindex that raises the error. */
int tq_refuse_write(lua_State *lua);

#endif
