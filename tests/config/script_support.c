#include "tests/config/script_support.h"

#include <stdio.h>

#include "core/directory.h"

static const struct tq_identity sample_identity = {
    .names.of = { "u1", "physics", "batch", "" },
    .user = &(const struct tq_user){ .priority = 11 },
    .account = &(const struct tq_account){ .priority = 12 },
    .queue = &(const struct tq_queue_rules){ .service.priority = 13 },
};

const struct tq_traits sample_job = {
    .who = &sample_identity,
    .asked.of = { 2500, 4096, 512, 250 },
    .nodes = 3,
    .queue_capacity = &(const struct tq_resources){ { 64000, 65536, 9000, 8000 } },
    .submit_ms = 10000,
    .limit_ms = 3600000,
    .priority = -7,
    .eligible_ms = 20000,
    .planned_ms = 600000,
    .passed_over = 5,
    .fairshare = TQ_POINT / 4,
};

static void show(const struct tq_error *err)
{
    printf("\n%s:%lu: %s\n", err->file, err->line, err->cause);
}

struct tq_script *compile_script(const char *source, enum tq_script_role role)
{
    struct tq_error err;
    struct tq_script *script = tq_script_compile(SCRIPT_NAME, source, role, &err);
    if (!script)
        show(&err);
    REQUIRE(script);
    return script;
}

struct tq_standing standing_by(struct tq_script *script, const struct tq_traits *job)
{
    struct tq_standing standing = { 0 };
    struct tq_error err;
    int status = tq_script_order.stand(script, job, SAMPLE_TIME_MS, &standing, NULL, &err);
    if (status < 0)
        show(&err);
    REQUIRE(status == 0);
    return standing;
}

bool script_gives(const char *source, double points)
{
    struct tq_script *script = compile_script(source, TQ_SCRIPT_PRIORITY);
    double given = points;
    for (int call = 0; call < 3 && given == points; call++)
        given = (double)standing_by(script, &sample_job).priority / (double)TQ_POINT;
    if (given != points)
        printf("\n%s\ngave %g\n", source, given);
    tq_script_destroy(script);
    return given == points;
}

bool is_script_error(const struct tq_error *err, unsigned long line, const char *cause_part)
{
    bool is_as_expected = err->kind == TQ_ERROR_INPUT && strstr(err->file, SCRIPT_NAME) &&
                          err->line == line && strstr(err->cause, cause_part);
    if (!is_as_expected)
        show(err);
    return is_as_expected;
}

bool script_fails(const char *source, unsigned long line, const char *cause_part)
{
    struct tq_error err;
    struct tq_script *script = tq_script_compile(SCRIPT_NAME, source, TQ_SCRIPT_PRIORITY, &err);
    bool has_failed = script || is_script_error(&err, line, cause_part);
    for (int call = 0; script && has_failed && call < 2; call++) {
        struct tq_standing standing = { 0 };
        has_failed =
            tq_script_order.stand(script, &sample_job, SAMPLE_TIME_MS, &standing, NULL, &err) < 0 &&
            is_script_error(&err, line, cause_part);
    }
    if (!has_failed)
        printf("\n%.300s\n", source);
    tq_script_destroy(script);
    return has_failed;
}
