/* Stand-ins for two of Lua's functions whose results vary from run to run. */
#ifndef TQ_CONFIG_SCRIPT_SORTING_H
#define TQ_CONFIG_SCRIPT_SORTING_H

#include "config/script_sandbox.h"

/* table.sort, keeping the order of equals. */
int tq_script_sort(lua_State *lua);

/* pairs, in the order of the keys: numbers, then strings. */
int tq_script_pairs(lua_State *lua);

#endif
