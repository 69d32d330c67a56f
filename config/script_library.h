/* The functions that a script may call. None reaches outside it, catches an error, touches a
 * metatable, gives a result that varies from run to run, or works long without being charged. */
#ifndef TQ_CONFIG_SCRIPT_LIBRARY_H
#define TQ_CONFIG_SCRIPT_LIBRARY_H

#include "config/script_sandbox.h"
#include "config/vocabulary.h"

/* Pushes a table of global names, in which reading any other is an error. May raise errors. */
void tq_script_push_library(lua_State *lua);

/* Among the keys of the table at `index`, which is not frozen. */
struct tq_nearest_word tq_script_nearest_key(lua_State *lua, int index, const char *mistake);

#endif
