/* Calls scripts on a sample job. */
#ifndef TQ_TESTS_CONFIG_SCRIPT_SUPPORT_H
#define TQ_TESTS_CONFIG_SCRIPT_SUPPORT_H

#include "config/script.h"
#include "tests/support/test.h"

#define SCRIPT_NAME "site.lua"
#define SAMPLE_TIME_MS 100500

/* The body starts on the line on which the macro stands. */
#define PRIORITY(body) "function priority(job) " body " end"
#define PREDICT(body) "function predict(job) " body " end"

extern const struct tq_traits sample_job;

/* These leave the test if the script fails. */
struct tq_script *compile_script(const char *source, enum tq_script_role role);
struct tq_standing standing_by(struct tq_script *script, const struct tq_traits *job);

/* These print what they got instead, if they return false. */

/* Whether each of three calls gives so many points. */
bool script_gives(const char *source, double points);

/* Whether it is bad input, when compiled or else at each of two calls. */
bool script_fails(const char *source, unsigned long line, const char *cause_part);

bool is_script_error(const struct tq_error *err, unsigned long line, const char *cause_part);

#endif
