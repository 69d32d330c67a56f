/* `server`: settings that only the live server reads. */
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "config/image_stores.h"
#include "config/name_rules.h"
#include "config/section.h"

#define MOST_NAME_LENGTH 64
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

TQ_VOCABULARY(server_keys, "name", "operators", "prologue", "epilogue", "hook_limit", "mail",
              "boot", "release", "scratch", "images", "kill_delay", "checkpoint_signal",
              "sample_interval", "keep_completed", "keep_history", "keep_journal",
              "max_jobs_per_user", "max_connections_per_user", "client_timeout", "min_free",
              "max_kill_delay", "executor", "partitions", "poll_interval", "command_timeout",
              "start_timeout")

TQ_VOCABULARY(executor_names, "local", "slurm")

static const char *const foreign_names[] = {
    "managers",      "operators",      "admins",         "operators",  "prolog",
    "prologue",      "epilog",         "epilogue",       "mailprog",   "mail",
    "resumeprogram", "boot",           "suspendprogram", "release",    "killwait",
    "kill_delay",    "server_name",    "name",           "tmpdir",     "scratch",
    "minjobage",     "keep_completed", "prologalarm",    "hook_limit", NULL
};

static const struct tq_server_settings defaults = {
    .hook_limit_ms = 5 * TQ_MINUTE_MS,
    .kill_delay_ms = 2 * TQ_SECOND_MS,
    .checkpoint_signal = SIGUSR1,
    .sample_interval_ms = 5 * TQ_SECOND_MS,
    .keep_completed_ms = 5 * TQ_MINUTE_MS,
    .keep_history_ms = 90 * TQ_DAY_MS,
    .keep_journal_ms = 14 * TQ_DAY_MS,
    .most_jobs_per_user = 1000000,
    .most_connections_per_user = 1024,
    .client_timeout_ms = TQ_MINUTE_MS,
    .least_free_mib = -1,
    .most_kill_delay_ms = 5 * TQ_MINUTE_MS,
    .poll_interval_ms = 2 * TQ_SECOND_MS,
    .command_timeout_ms = TQ_MINUTE_MS,
    .start_timeout_ms = 2 * TQ_MINUTE_MS,
};

static int read_name(const struct tq_value *map, const char **name, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, "name", &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    *name = value->text;
    size_t length = strspn(*name, HOST_CHARACTERS);
    if (length && length <= MOST_NAME_LENGTH && !(*name)[length])
        return 0;
    return tq_bad_value(err, value,
                        "name \"%.64s\" goes into job ids, so it may have only letters, digits and "
                        "any of - _ . and at most %d of them",
                        *name, MOST_NAME_LENGTH);
}

static int check_operator(void *self, const struct tq_value *name, struct tq_error *err)
{
    (void)self;
    return tq_check_name(TQ_NAME_IN_RULES, name->text + (name->text[0] == '@'), name, err);
}

static int read_operators(struct tq_arena *arena, const struct tq_value *map,
                          struct tq_name_list *operators, struct tq_error *err)
{
    struct tq_texts names = { 0 };
    if (tq_read_texts(map, "operators", check_operator, NULL, arena, &names, err) != 0)
        return -1;
    *operators = (struct tq_name_list){ names.items, names.count };
    return 0;
}

static int read_command(const struct tq_value *map, const char *key, const char **command,
                        struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, key, &value, err) != 0)
        return -1;
    *command = value ? value->text : NULL;
    return 0;
}

static int read_path(const struct tq_value *map, const char *key, const char **path,
                     struct tq_error *err)
{
    if (read_command(map, key, path, err) != 0)
        return -1;
    if (!*path || **path == '/')
        return 0;
    return tq_bad_value(err, tq_value_get(map, key),
                        "%s is \"%.64s\", but must be a path that starts with /", key, *path);
}

static int read_programs(const struct tq_value *map, struct tq_server_settings *server,
                         struct tq_error *err)
{
    if (read_path(map, "prologue", &server->prologue, err) != 0 ||
        read_path(map, "epilogue", &server->epilogue, err) != 0 ||
        read_command(map, "mail", &server->mail_command, err) != 0 ||
        read_command(map, "boot", &server->boot_command, err) != 0)
        return -1;
    return read_command(map, "release", &server->release_command, err);
}

static bool names_signal(const char *text, int number)
{
    const char *name = sigabbrev_np(number);
    int64_t given;
    if (tq_parse_integer(text, strlen(text), &given))
        return given == number;
    return name && strcasecmp(strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text, name) == 0;
}

static int read_signal(const struct tq_value *map, int *signal, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, "checkpoint_signal", &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    for (*signal = 1; *signal < NSIG; ++*signal)
        if (*signal != SIGKILL && *signal != SIGSTOP && names_signal(value->text, *signal))
            return 0;
    return tq_bad_value(err, value,
                        "checkpoint_signal is \"%.64s\", but must be a signal that a job can "
                        "catch, such as USR1",
                        value->text);
}

static int read_duration(const struct tq_value *map, const char *name, int64_t least_ms,
                         int64_t *duration_ms, struct tq_error *err)
{
    struct tq_number_key key = { name, TQ_NUMBER_DURATION, least_ms, TQ_LAST_TIME_MS };
    return tq_read_number(map, &key, duration_ms, err);
}

static int read_keep(const struct tq_value *map, const char *name, int64_t *keep_ms,
                     struct tq_error *err)
{
    struct tq_number_key key = { name, TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS };
    if (tq_value_get(map, name))
        *keep_ms = TQ_UNLIMITED_MS;
    return tq_read_maximum(map, &key, keep_ms, err);
}

static int read_times(const struct tq_value *map, struct tq_server_settings *server,
                      struct tq_error *err)
{
    if (read_duration(map, "hook_limit", 1, &server->hook_limit_ms, err) != 0 ||
        read_duration(map, "kill_delay", 0, &server->kill_delay_ms, err) != 0 ||
        read_duration(map, "max_kill_delay", 0, &server->most_kill_delay_ms, err) != 0 ||
        read_duration(map, "sample_interval", 10, &server->sample_interval_ms, err) != 0 ||
        read_duration(map, "client_timeout", 100, &server->client_timeout_ms, err) != 0 ||
        read_duration(map, "keep_completed", 0, &server->keep_completed_ms, err) != 0 ||
        read_keep(map, "keep_history", &server->keep_history_ms, err) != 0)
        return -1;
    return read_keep(map, "keep_journal", &server->keep_journal_ms, err);
}

static int read_caps(const struct tq_value *map, struct tq_server_settings *server,
                     struct tq_error *err)
{
    static const struct tq_number_key jobs = { "max_jobs_per_user", TQ_NUMBER_WHOLE, 1, INT32_MAX };
    static const struct tq_number_key connections = { "max_connections_per_user", TQ_NUMBER_WHOLE,
                                                      1, INT32_MAX };
    static const struct tq_number_key room = { "min_free", TQ_NUMBER_SIZE, 0, TQ_MAX_AMOUNT };
    if (tq_read_number(map, &jobs, &server->most_jobs_per_user, err) != 0 ||
        tq_read_number(map, &connections, &server->most_connections_per_user, err) != 0)
        return -1;
    return tq_read_number(map, &room, &server->least_free_mib, err);
}

static int check_partition(void *self, const struct tq_value *name, struct tq_error *err)
{
    (void)self;
    size_t length = strspn(name->text, HOST_CHARACTERS);
    if (length && length <= MOST_NAME_LENGTH && !name->text[length])
        return 0;
    return tq_bad_value(err, name,
                        "the partition \"%.64s\" may have only letters, digits and any of - _ . "
                        "and at most %d of them; write several as [a, b]",
                        name->text, MOST_NAME_LENGTH);
}

static int read_executor(struct tq_arena *arena, const struct tq_value *map,
                         struct tq_server_settings *server, struct tq_error *err)
{
    size_t executor = TQ_EXECUTOR_LOCAL;
    struct tq_texts partitions = { 0 };
    if (tq_read_choice(map, "executor", executor_names, &executor, err) != 0 ||
        tq_read_texts(map, "partitions", check_partition, NULL, arena, &partitions, err) != 0 ||
        read_duration(map, "poll_interval", 50, &server->poll_interval_ms, err) != 0 ||
        read_duration(map, "command_timeout", 100, &server->command_timeout_ms, err) != 0 ||
        read_duration(map, "start_timeout", TQ_SECOND_MS, &server->start_timeout_ms, err) != 0)
        return -1;
    server->executor = (enum tq_executor_kind)executor;
    server->partitions = (struct tq_name_list){ partitions.items, partitions.count };
    if (executor == TQ_EXECUTOR_SLURM && !partitions.count)
        return tq_bad_value(err, tq_value_get(map, "executor"),
                            "the executor slurm needs `partitions` under server: those of Slurm's "
                            "that twinq is to manage");
    if (partitions.count && !tq_value_given(map, "executor"))
        return tq_bad_value(err, tq_value_get(map, "partitions"),
                            "partitions are Slurm's, so give `executor: slurm` under server too");
    return 0;
}

static int read_server(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    struct tq_server_settings *server = &config->server;
    *server = defaults;
    if (tq_check_keys(map, &tq_server_section.keys, tq_site_key_groups, err) != 0 ||
        read_name(map, &server->name, err) != 0 ||
        read_operators(&config->store->arena, map, &server->operators, err) != 0 ||
        read_programs(map, server, err) != 0 ||
        read_executor(&config->store->arena, map, server, err) != 0 ||
        read_path(map, "scratch", &server->scratch, err) != 0 ||
        tq_image_stores_read(config, map, err) != 0 ||
        read_signal(map, &server->checkpoint_signal, err) != 0 || read_times(map, server, err) != 0)
        return -1;
    return read_caps(map, server, err);
}

const struct tq_section tq_server_section = {
    .name = "server",
    .keys = { .place = "under server", .keys = server_keys, .foreign_names = foreign_names },
    .read = read_server,
};
