/* What a filter holds for a job, a task or the cluster. A handle is a kind and an index packed into
 * one light userdata, so it takes no memory, and a field is worked out only when it is read. All
 * these functions may raise errors. */
#ifndef TQ_CONFIG_FILTER_HANDLES_H
#define TQ_CONFIG_FILTER_HANDLES_H

#include "config/keys.h"
#include "config/script_sandbox.h"
#include "core/base/names.h"
#include "core/draft.h"
#include "core/filter.h"

struct tq_measured {
    struct tq_resources idle, capacity;
};

/* The most that an instance of a job's ordinary tasks asks for. */
struct tq_largest {
    bool is_known;
    struct tq_resources asked;
    int64_t limit_ms; /* 0 if any has none */
};

/* The sandbox's host, for the length of one call. */
struct tq_filter_call {
    const struct tq_outlook *outlook;
    struct tq_draft *draft;                 /* in submit */
    const struct tq_activation *activation; /* in activate */
    bool is_of_template;
    bool has_changed, lacks_memory;
    /* The last verdict that it made to turn the job away: */
    const char *refusal;
    unsigned long refusal_line;
    /* Each is worked out when it is first asked for: */
    bool has_listed_tasks, has_listed_jobs;
    struct tq_largest largest;
    const struct tq_glance *jobs;
    struct tq_names expressions; /* numbered as `measured`; "" is every node */
    TQ_ARRAY(struct tq_measured) measured;
};

enum tq_handle_kind {
    TQ_HANDLE_SUBMITTED,
    TQ_HANDLE_TASK,
    TQ_HANDLE_STARTING,
    TQ_HANDLE_OTHER,
    TQ_HANDLE_CLUSTER,
    TQ_HANDLE_NODES,
    TQ_HANDLE_AMOUNTS,
    TQ_HANDLE_KIND_COUNT
};

/* The index of the job that `activate` is given. Other jobs have their places in the list. */
#define TQ_STARTING_JOB (SIZE_MAX >> 8)

/* How a number in the core's units is shown, and which may be assigned. */
struct tq_scale {
    enum tq_number_kind kind;
    int64_t least, most;
};

/* A field that is being read or assigned. */
struct tq_access {
    lua_State *lua;
    struct tq_filter_call *call;
    size_t index;
    const struct tq_field *field;
};

/* The place on the stack of the value that is assigned. */
#define TQ_ASSIGNED 3

struct tq_field {
    const char *name;
    void (*read)(const struct tq_access *access);  /* pushes the value */
    void (*write)(const struct tq_access *access); /* NULL if it cannot be set */
    size_t part;                                   /* for those two: which of several, or where */
    const struct tq_scale *scale;
    lua_CFunction method; /* instead of `read` */
};

struct tq_record {
    const char *noun;                 /* "the job" */
    const struct tq_field *fields[2]; /* each ends with a nameless one; the second may be NULL */
    const char *task_path;            /* if it has tasks, where they are */
};

extern const struct tq_record tq_submitted_record, tq_task_record, tq_starting_record,
    tq_other_record, tq_cluster_record, tq_nodes_record, tq_amounts_record;

/* Once, before any handle is used. */
void tq_handles_open(lua_State *lua);

/* Raises no error. */
void tq_push_handle(lua_State *lua, enum tq_handle_kind kind, size_t index);

/* Pushes a list of the handles from 0 up to `count`, for which the call's limits are raised. It is
 * made only if `*is_made` is false. */
void tq_push_handle_list(lua_State *lua, enum tq_handle_kind kind, size_t count, bool *is_made);

/* Whether the list of that kind that was made last still has `count` handles. Raises no error. */
bool tq_handle_list_is_whole(lua_State *lua, enum tq_handle_kind kind, size_t count);

/* The index of the handle on which a method is called. */
size_t tq_check_self(lua_State *lua, enum tq_handle_kind kind, const char *method);

/* Stops the call unless `has_memory`. */
void tq_demand_memory(lua_State *lua, bool has_memory);

#endif
