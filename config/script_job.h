/* The `job` that a script's function is given. A field is worked out only when it is read. */
#ifndef TQ_CONFIG_SCRIPT_JOB_H
#define TQ_CONFIG_SCRIPT_JOB_H

#include "config/script.h"
#include "config/script_sandbox.h"

struct tq_script_job {
    enum tq_script_role role;
    unsigned may_read; /* TQ_READS_TIME and the like */
    /* Of the current call: */
    const struct tq_traits *traits;
    int64_t time_ms;                          /* for a priority */
    const struct tq_forecast_input *forecast; /* for a prediction */
    unsigned has_read;
};

/* "priority" or "predict" */
const char *tq_script_function_name(enum tq_script_role role);

/* The changing fields whose names the compiled chunk on top of the stack spells out. Reading
 * another is an error, so this is all that a computed key can reach. */
unsigned tq_script_fields_named(lua_State *lua);

/* Pushes the value that stands for `job`, which it borrows. May raise errors. */
void tq_script_push_job(lua_State *lua, struct tq_script_job *job);

#endif
