#include <signal.h>

#include "core/base/units.h"
#include "tests/config/support.h"

TEST(a_site_without_the_section_has_its_defaults_and_does_not_write_them)
{
    struct tq_config *config = load("nodes: {std: {cores: 4}}");
    const struct tq_server_settings *server = &config->server;
    CU_ASSERT(server->kill_delay_ms == 2000 && server->keep_completed_ms == 5 * TQ_MINUTE_MS);
    CU_ASSERT(server->most_jobs_per_user > 100000 && server->checkpoint_signal == SIGUSR1);
    CU_ASSERT(!server->name && !server->mail_command && !server->operators.count);
    char *text = written(config);
    CU_ASSERT_PTR_NULL(strstr(text, "server"));
    free(text);
    tq_config_destroy(config);
}

TEST(every_key_is_read_and_written_back)
{
    struct tq_config *first =
        load("server:\n"
             "  name: head.lab\n  operators: [ann, '@wheel']\n  prologue: /p\n  epilogue: /e\n"
             "  hook_limit: 9s\n  mail: sendmail -t\n  boot: up \"$1\" # why\n  release: |\n"
             "    down \"$1\"\n    true\n  scratch: /s\n  kill_delay: 0\n"
             "  checkpoint_signal: SigUsr2\n  sample_interval: 1m\n  keep_completed: 1h\n"
             "  keep_history: unlimited\n  keep_journal: 2d\n  max_jobs_per_user: 7\n"
             "  max_connections_per_user: 8\n  client_timeout: 3s\n  min_free: 1G\n");
    struct tq_config *config = write_and_load(first);
    const struct tq_server_settings *server = &config->server;
    CU_ASSERT_STRING_EQUAL(server->name, "head.lab");
    REQUIRE(server->operators.count == 2);
    CU_ASSERT_STRING_EQUAL(server->operators.names[1], "@wheel");
    CU_ASSERT_STRING_EQUAL(server->prologue, "/p");
    CU_ASSERT_STRING_EQUAL(server->epilogue, "/e");
    CU_ASSERT_STRING_EQUAL(server->scratch, "/s");
    CU_ASSERT_STRING_EQUAL(server->mail_command, "sendmail -t");
    CU_ASSERT_STRING_EQUAL(server->boot_command, "up \"$1\"");
    CU_ASSERT_STRING_EQUAL(server->release_command, "down \"$1\"\ntrue\n");
    CU_ASSERT(server->hook_limit_ms == 9000 && server->kill_delay_ms == 0);
    CU_ASSERT(server->checkpoint_signal == SIGUSR2 && server->sample_interval_ms == 60000);
    CU_ASSERT(server->keep_completed_ms == TQ_HOUR_MS && server->keep_journal_ms == 2 * TQ_DAY_MS);
    CU_ASSERT(server->keep_history_ms == TQ_UNLIMITED_MS && server->most_jobs_per_user == 7);
    CU_ASSERT(server->most_connections_per_user == 8 && server->client_timeout_ms == 3000);
    CU_ASSERT_EQUAL(server->least_free_mib, 1024);
    tq_config_destroy(config);
    tq_config_destroy(first);
}

TEST(mistakes_in_the_section_are_named)
{
    assert_refused("server:\n  kil_delay: 1", 2, "did you mean \"kill_delay\"");
    assert_refused("kill_delay: 1", 1, "belongs under server");
    assert_refused("server: {prologue: bin/p}", 1, "starts with /");
    assert_refused("server: {name: 'a b'}", 1, "goes into job ids");
    assert_refused("server: {checkpoint_signal: KILL}", 1, "a job can catch");
    assert_refused("server: {checkpoint_signal: 99}", 1, "a job can catch");
    assert_refused("server: {max_jobs_per_user: 0}", 1, "at least 1");
    assert_refused("server: {keep_history: soon}", 1, "keep_history \"soon\" is not");
}

TEST(the_executor_slurm_needs_partitions)
{
    struct tq_config *first = load("server: {executor: slurm, partitions: [a, b-2], poll_interval: "
                                   "5s, command_timeout: 7s, start_timeout: 1h}");
    struct tq_config *config = write_and_load(first);
    const struct tq_server_settings *server = &config->server;
    REQUIRE(server->executor == TQ_EXECUTOR_SLURM && server->partitions.count == 2);
    CU_ASSERT_STRING_EQUAL(server->partitions.names[1], "b-2");
    CU_ASSERT(server->poll_interval_ms == 5000 && server->command_timeout_ms == 7000);
    CU_ASSERT_EQUAL(server->start_timeout_ms, TQ_HOUR_MS);
    tq_config_destroy(config);
    tq_config_destroy(first);
    assert_refused("executor: slurm", 1, "\"executor\" belongs under server");
    assert_refused("server: {executor: slurm}", 1, "needs `partitions`");
    assert_refused("server: {partitions: a}", 1, "give `executor: slurm`");
    assert_refused("server: {executor: slurm, partitions: 'a,b'}", 1, "write several as [a, b]");
    assert_refused("server: {executor: slrum, partitions: a}", 1, "slurm");
}

TEST(a_queue_may_cap_priority_even_at_zero)
{
    struct tq_config *config = load("queues: {a: {max_priority: 0}, b: {max_priority: -3}, c: {}}");
    const struct tq_queue_rules *queues = config->rules.queues;
    CU_ASSERT(queues[0].has_priority_cap && queues[0].priority_cap == 0);
    CU_ASSERT(queues[1].has_priority_cap && queues[1].priority_cap == -3);
    CU_ASSERT_FALSE(queues[2].has_priority_cap);
    tq_config_destroy(config);
}
