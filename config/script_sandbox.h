/* A Lua state that runs one function at a time, within limits that do not depend on any clock. */
#ifndef TQ_CONFIG_SCRIPT_SANDBOX_H
#define TQ_CONFIG_SCRIPT_SANDBOX_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

/* One instruction copies all of a `...`, so its length is limited too. */
#define TQ_MAX_SCRIPT_VALUES 250

/* What a run gains for each item of a list that it asks for. */
#define TQ_STEPS_AN_ITEM 2000
#define TQ_KIB_AN_ITEM 1

struct tq_sandbox_limits {
    const char *subject; /* "one call" */
    int million_steps;
    int allocated_mib; /* garbage counts, so that it does not matter when it is collected */
};

/* Told of each line as it begins, and of each return with the line that it leaves or comes to. */
typedef void tq_sandbox_watcher(void *self, unsigned long line);

/* It may not move once it is open. */
struct tq_sandbox {
    lua_State *lua;            /* functions, arguments and results go on its stack */
    tq_sandbox_watcher *watch; /* may be NULL */
    void *watcher;
    void *host; /* for the functions that its owner provides */
    /* The rest is its own. */
    lua_State *thread;                      /* runs the functions; NULL until one is needed */
    const struct tq_sandbox_limits *limits; /* NULL between runs */
    int64_t steps_left;
    size_t bytes_left, bytes_to_collection;
    bool is_extended, takes_long_text;
    enum tq_shortage {
        TQ_SHORT_OF_SYSTEM_MEMORY,
        TQ_SHORT_OF_ALLOWED_MEMORY,
        TQ_SHORT_OF_ROOM_FOR_TEXT,
    } shortage;
};

/* Those that take `err` return 0, or -1 with it filled but for the file. */

/* Start from zero, and close it even if this fails. */
int tq_sandbox_open(struct tq_sandbox *box, struct tq_error *err);
void tq_sandbox_close(struct tq_sandbox *box);

/* Pushes the function that runs the text's top level. */
int tq_sandbox_compile(struct tq_sandbox *box, const char *source,
                       const struct tq_sandbox_limits *limits, struct tq_error *err);

/* As lua_pcall with one result. The function runs in another thread. A failure leaves the sandbox
 * usable. */
int tq_sandbox_run(struct tq_sandbox *box, int argument_count,
                   const struct tq_sandbox_limits *limits, struct tq_error *err);

/* For a library function, before it works for as long as so many instructions would. Raises an
 * error past the limit. */
void tq_sandbox_charge(lua_State *lua, double steps);

/* These too are for a library function. */
void *tq_sandbox_host(lua_State *lua);

/* Raises the limits of this run, for a list of so many items. */
void tq_sandbox_extend(lua_State *lua, size_t item_count);

/* Pushes a text of any length, so that a job with a long one does not stop a script. */
void tq_sandbox_push_text(lua_State *lua, const char *text);

/* Of the innermost function that is not the library's; 0 if there is none. */
unsigned long tq_sandbox_line(lua_State *lua);

#endif
