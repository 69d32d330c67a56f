/* Values on their way between a filter and the core's units. All may raise errors. `name` is for
 * those: it says what the value at `place` on the stack is given for. */
#ifndef TQ_CONFIG_FILTER_VALUES_H
#define TQ_CONFIG_FILTER_VALUES_H

#include "config/filter_handles.h"

extern const struct tq_scale tq_time_scale, tq_limit_scale;

const struct tq_scale *tq_resource_scale(size_t resource);

/* As a float, since Lua's integers wrap round without a word. */
void tq_push_scaled(lua_State *lua, const struct tq_scale *scale, int64_t number);

/* The same, but nil for 0. */
void tq_push_optional(lua_State *lua, const struct tq_scale *scale, int64_t number);

/* "" for NULL. */
void tq_push_name(lua_State *lua, const char *name);

/* Takes a number, or a text as a site file would have it. */
int64_t tq_check_scaled(lua_State *lua, int place, const char *name, const struct tq_scale *scale);

/* A duration, made at least a second. */
int64_t tq_check_delay_ms(lua_State *lua, int place, const char *name);

/* A well-formed expression, which lasts while it is on the stack. */
const char *tq_check_features(lua_State *lua, int place, const char *name);

/* What is being assigned. Texts are copied into the draft. An optional number is 0 for nil, and a
 * text is NULL for nil or "". */
int64_t tq_assigned_number(const struct tq_access *access);
int64_t tq_assigned_optional(const struct tq_access *access);
bool tq_assigned_flag(const struct tq_access *access);
const char *tq_assigned_name(const struct tq_access *access);
const char *tq_assigned_features(const struct tq_access *access);

#endif
