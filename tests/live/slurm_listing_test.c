#include <stdio.h>

#include "core/base/array.h"
#include "live/slurm/listing.h"
#include "tests/support/test.h"

static const char *format_of(const struct tq_slurm_command *command)
{
    static const char variable[] = "SQUEUE_FORMAT2=";
    for (const char *const *at = command->variables; *at; at++)
        if (strncmp(*at, variable, strlen(variable)) == 0)
            return *at + strlen(variable);
    const char *const *word = command->words;
    while (word[1])
        word++;
    return *word;
}

/* A row is "Name=value;Name=value;". Its other columns are N/A, but for the ids. */
static void write_row(const char *format, const char *row, FILE *out)
{
    while (*format) {
        char key[40];
        int name_length = (int)strcspn(format, ":"), length = (int)strcspn(format, ",");
        snprintf(key, sizeof key, ";%.*s=", name_length, format);
        const char *value = strstr(row, key);
        value = value ? value + strlen(key) : strstr(";UserID=;GroupID=", key) ? "7;" : "N/A;";
        fprintf(out, "%.*s%.*s", (int)strcspn(value, ";"), value, length - name_length - 2,
                format + name_length + 2);
        format += length + (format[length] == ',');
    }
    fputc('\n', out);
}

static char *output_of(const struct tq_slurm_command *command, const char *const *rows,
                       size_t *size)
{
    char *text;
    FILE *out = open_memstream(&text, size);
    REQUIRE(out);
    write_row(format_of(command), "", out);
    for (; *rows; rows++)
        write_row(format_of(command), *rows, out);
    fclose(out);
    return text;
}

static int take_jobs(struct tq_slurm_listing *listing, const char *const *rows, size_t bytes_lost,
                     struct tq_error *err)
{
    struct tq_slurm_command command;
    size_t size;
    REQUIRE(tq_slurm_ask_for_jobs(listing, NULL, &command, err) == 0);
    char *text = output_of(&command, rows, &size);
    int status = tq_slurm_take_jobs(listing, &command, text, size - bytes_lost, err);
    free(text);
    return status;
}

TEST(jobs_are_sorted_and_keep_any_text)
{
    static const char *const rows[] = {
        ";JobID=9;ArrayJobID=9;ArrayTaskID=4;State=PENDING;Name=N/A;TimeLimit=2-01:00:00;",
        ";JobID=9;ArrayJobID=9;ArrayTaskID=3;State=PENDING;Comment=(null);TimeLimit=INVALID;",
        ";JobID=2;ArrayJobID=2;State=RUNNING;Name= a|b\n3|@c,\xff ;StartTime=1700000000;Nice=-5;",
        NULL,
    };
    struct tq_slurm_listing listing = { 0 };
    struct tq_error err;
    REQUIRE(take_jobs(&listing, rows, 0, &err) == 0 && listing.job_count == 3);
    const struct tq_slurm_listed_job *jobs = listing.jobs;
    CU_ASSERT_STRING_EQUAL(jobs[0].name, " a|b\n3|@c,\xff ");
    CU_ASSERT(jobs[0].array_id == 0 && jobs[0].request.nice == -5);
    CU_ASSERT(jobs[0].start_ms == INT64_C(1700000000000) && jobs[0].limit_ms == TQ_NO_TIME);
    CU_ASSERT_STRING_EQUAL(jobs[1].id, "9_3");
    CU_ASSERT(!*jobs[1].comment && jobs[1].limit_ms == TQ_UNLIMITED_MS);
    CU_ASSERT_STRING_EQUAL(jobs[2].name, "N/A");
    CU_ASSERT(jobs[2].limit_ms == 49 * TQ_HOUR_MS && jobs[2].start_ms == TQ_NO_TIME);
    CU_ASSERT(tq_slurm_find_job(&listing, 9) == &jobs[1] && !tq_slurm_find_job(&listing, 3));
    tq_arena_free(&listing.arena);
}

TEST(states_and_exit_codes_of_every_release)
{
    static const struct {
        const char *row;
        enum tq_slurm_stage stage;
        enum tq_outcome outcome;
        int exit_code, signal;
    } cases[] = {
        { ";JobID=1;State=FAILED;exit_code=768;", TQ_SLURM_ENDED, TQ_OUTCOME_FAILED, 3, 0 },
        { ";JobID=1;State=FAILED;exit_code=3:0;", TQ_SLURM_ENDED, TQ_OUTCOME_FAILED, 3, 0 },
        { ";JobID=1;State=FAILED;exit_code=9;", TQ_SLURM_ENDED, TQ_OUTCOME_FAILED, -1, 9 },
        { ";JobID=1;State=TIMEOUT;exit_code=0:15;", TQ_SLURM_ENDED, TQ_OUTCOME_TIMEOUT, -1, 15 },
        { ";JobID=1;State=COMPLETED;exit_code=0;", TQ_SLURM_ENDED, TQ_OUTCOME_COMPLETED, 0, 0 },
        { ";JobID=1;State=NODE_FAIL;exit_code=-2;", TQ_SLURM_ENDED, TQ_OUTCOME_NODE_FAILED, -1, 0 },
        { ";JobID=1;State=CANCELLED;exit_code=0;", TQ_SLURM_ENDED, TQ_OUTCOME_CANCELLED, -1, 0 },
        { ";JobID=1;State=REQUEUE_HOLD;exit_code=256;", TQ_SLURM_WAITING, 0, -1, 0 },
        { ";JobID=1;State=STAGE_OUT;", TQ_SLURM_COMPLETING, 0, -1, 0 },
        { ";JobID=1;State=YET_TO_BE_INVENTED;NodeList=n1;", TQ_SLURM_RUNNING, 0, -1, 0 },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(cases); at++) {
        struct tq_slurm_listing listing = { 0 };
        struct tq_error err;
        REQUIRE(take_jobs(&listing, (const char *[]){ cases[at].row, NULL }, 0, &err) == 0);
        CU_ASSERT(listing.jobs->stage == cases[at].stage);
        CU_ASSERT(listing.jobs->outcome == cases[at].outcome);
        CU_ASSERT(listing.jobs->exit_code == cases[at].exit_code);
        CU_ASSERT(listing.jobs->signal == cases[at].signal);
        tq_arena_free(&listing.arena);
    }
}

TEST(output_that_is_cut_short_or_strange_is_refused)
{
    struct tq_slurm_listing listing = { 0 };
    struct tq_error err;
    for (size_t lost = 1; lost < 200; lost++)
        CU_ASSERT(take_jobs(&listing, (const char *[]){ ";JobID=1;", NULL }, lost, &err) == -1);
    const char *dated[] = { ";JobID=1;StartTime=2026-01-01T00:00:00;", NULL };
    CU_ASSERT(take_jobs(&listing, dated, 0, &err) == -1);
    ASSERT_CONTAINS(err.cause, "squeue gives \"2026-01-01T00:00:00\" as StartTime");
    CU_ASSERT(take_jobs(&listing, (const char *[]){ NULL }, 0, &err) == 0 && !listing.job_count);
    tq_arena_free(&listing.arena);
}

TEST(neither_the_mark_nor_the_users_settings_are_among_the_arguments)
{
    struct tq_slurm_listing listing = { 0 };
    struct tq_slurm_command command;
    struct tq_error err;
    setenv("SQUEUE_USERS", "", 1);
    REQUIRE(tq_slurm_ask_for_jobs(&listing, "a,b", &command, &err) == 0);
    unsetenv("SQUEUE_USERS");
    CU_ASSERT_STRING_EQUAL(command.words[0], "env");
    CU_ASSERT_STRING_EQUAL(command.words[1], "--unset=SQUEUE_USERS");
    for (const char *const *word = command.words; *word; word++)
        CU_ASSERT_PTR_NULL(strstr(*word, command.mark));
    tq_arena_free(&listing.arena);
}

TEST(a_job_that_scontrol_seems_to_show_twice_has_no_details)
{
    static const char *const rows[] = { ";JobID=1;Name=a;", ";JobID=2;Name=x NumNodes=1-1;",
                                        ";JobID=3;Name=c;", NULL };
    static const char shown[] =
        "JobId=1 JobName=a NumNodes=1 ExcNodeList=n1 Command=(null)\n"
        "JobId=2 JobName=x NumNodes=1-1 NumNodes=2 ExcNodeList=(null)   Nodes=n[1-2] CPU_IDs=0-2,5 "
        "Mem=400 GRES=gpu:a100:2(IDX:0,3) MinMemoryCPU=100M Command=x Comment=\n"
        "JobId=1 JobName=a NumNodes=1 ExcNodeList=n2 Command=(null)\n"
        "JobId=3 ArrayTaskThrottle=5 JobName=c NumNodes=2-4 ExcNodeList=n[3,5] Command=(null)\n";
    struct tq_slurm_listing listing = { 0 };
    struct tq_error err;
    REQUIRE(take_jobs(&listing, rows, 0, &err) == 0);
    REQUIRE(tq_slurm_take_details(&listing, shown, strlen(shown), &err) == 0);
    CU_ASSERT(!listing.jobs[0].details.are_known && !*listing.jobs[0].details.excluded_nodes);
    const struct tq_slurm_details *own = &listing.jobs[1].details, *last = &listing.jobs[2].details;
    REQUIRE(own->holding_count == 1);
    CU_ASSERT(own->is_memory_per_cpu && !own->names_node_count);
    CU_ASSERT(own->holdings->each.of[TQ_MILLICORES] == 4000);
    CU_ASSERT(own->holdings->each.of[TQ_MILLIGPUS] == 2000);
    CU_ASSERT(last->names_node_count && last->array_throttle == 5);
    CU_ASSERT_STRING_EQUAL(last->excluded_nodes, "n[3,5]");
    tq_arena_free(&listing.arena);
}

TEST(each_node_is_listed_once_with_its_health)
{
    static const char *const rows[] = {
        (";NodeList=a;PartitionName=p;StateComplete=mixed;CPUsState=2/6/0/8;Sockets=2;Cores=2;"
         "Gres=gpu:a100:2(S:0,1),gpu:t4:1,shard:8;GresUsed=gpu:(null):1(IDX:0);Reason=none;"),
        ";NodeList=b;StateComplete=down+drain+not_responding;CPUsState=0/0/1/1;",
        ";NodeList=a;PartitionName=q;StateComplete=mixed;CPUsState=2/6/0/8;",
        ";NodeList=c;StateComplete=allocated+not_responding;CPUsState=1/0/0/1;",
        ";NodeList=d;StateComplete=idle+cloud+not_responding+powering_up;CPUsState=0/1/0/1;",
        ";NodeList=e;StateComplete=idle+maintenance+reserved;CPUsState=0/1/0/1;",
        NULL,
    };
    struct tq_slurm_listing listing = { 0 };
    struct tq_slurm_command command;
    struct tq_error err;
    size_t size;
    REQUIRE(tq_slurm_ask_for_nodes(&listing, &command, &err) == 0);
    char *text = output_of(&command, rows, &size);
    REQUIRE(tq_slurm_take_nodes(&listing, &command, text, size, &err) == 0);
    free(text);
    REQUIRE(listing.node_count == 5);
    const struct tq_slurm_listed_node *nodes = listing.nodes;
    CU_ASSERT_STRING_EQUAL(nodes->partitions, "p,q");
    CU_ASSERT(nodes->capacity.of[TQ_MILLIGPUS] == 3000 &&
              nodes->allocated.of[TQ_MILLIGPUS] == 1000);
    CU_ASSERT(nodes->allocated.of[TQ_MILLICORES] == 2000 && nodes->core_threads == 2);
    CU_ASSERT(nodes->health == TQ_HEALTHY && !*nodes->reason);
    CU_ASSERT(nodes[1].health == TQ_DOWN && nodes[2].health == TQ_DRAINED);
    CU_ASSERT(nodes[3].health == TQ_HEALTHY && nodes[3].power == TQ_POWER_BOOTING);
    CU_ASSERT(nodes[4].health == TQ_DRAINED && nodes[4].is_in_maintenance);
    tq_arena_free(&listing.arena);
}

/* The rows are as squeue 22.05 shows those options, where DefMemPerCPU is 100. */
static const struct {
    const char *options, *row, *details, *terms;
} requests[] = {
    { "", "", "NumNodes=1 MinMemoryCPU=1", "nodes:1,cores:1,memory:100" },
    { "-N 2-3", "NumNodes=2;MaxNodes=3;NumTasks=2;tres-alloc=cpu=1,mem=100M,node=2;",
      "NumNodes=2-3 MinMemoryCPU=1", "nodes:2,cores:1,memory:100" },
    { "-n 3 -c 2", "NumNodes=2;NumCPUs=6;NumTasks=3;cpus-per-task=2;MinCpus=2;",
      "NumNodes=2 MinMemoryCPU=1", "vnodes:3,cores:2,memory:200" },
    { "-n 3", "NumCPUs=3;NumTasks=3;tres-alloc=cpu=3,mem=300M,node=1;", NULL,
      "nodes:1,cores:3,memory:300" },
    { "-N 2 -n 5", "NumNodes=2;NumCPUs=5;NumTasks=5;tres-alloc=cpu=5,mem=500M,node=2;", NULL,
      "nodes:2,total_cores:5,total_memory:500" },
    { "-N 2 -n 3 -c 2", "NumNodes=2;NumCPUs=6;NumTasks=3;cpus-per-task=2;tres-alloc=node=2;",
      "NumNodes=2-2 MinMemoryCPU=1", "nodes:2,cores:4,memory:400" },
    { "-n 6 --ntasks-per-node=3", "NumNodes=2;NumCPUs=6;NumTasks=6;NTPerNode=3;MinCpus=3;",
      "NumNodes=2 MinMemoryCPU=1", "nodes:2,cores:3,memory:300" },
    { "-n 6 --mem=1G",
      "NumNodes=2;NumCPUs=6;NumTasks=6;MinMemory=1024M;tres-alloc=cpu=6,mem=1G,node=1;", NULL,
      "total_cores:6,memory:1024" },
    { "-n 20 --overcommit", "NumNodes=5;NumTasks=20;", NULL, "nodes:1,cores:1,memory:100" },
    { "--mem=0", "MinMemory=0;", NULL, "nodes:1,cores:1,exclusive:true" },
    { "--exclusive", "OverSubscribe=NO;", NULL, "nodes:1,cores:1,memory:100,exclusive:true" },
    { "--gres=gpu:a100:2 -C a|b&c --tmp=2G",
      "tres-per-node=gres:gpu:a100:2;Feature=a|b&c;MinTmpDisk=2048M;", NULL,
      "nodes:1,cores:1,gpus:2,memory:100,features:((a|b)&c)&a100&disk>=2048M" },
    { "-n 2 --gpus-per-task=1", "NumCPUs=2;NumTasks=2;tres-per-task=gres:gpu:1;",
      "NumNodes=1 MinMemoryCPU=1", "vnodes:2,cores:1,gpus:1,memory:100" },
    { "--gpus=4 --cpus-per-gpu=3 --mem-per-gpu=1G",
      "tres-per-job=gres:gpu:4;cpus-per-tres=gres:gpu:3;mem-per-tres=gres:gpu:1024;", "NumNodes=1",
      "total_cores:12,total_gpus:4,total_memory:4096" },
    { "-w n[1-2]", "NumNodes=2;NumCPUs=2;NumTasks=2;ReqNodes=n[1-2];tres-alloc=cpu=2,node=2;", NULL,
      "nodes:2,cores:1,memory:100,on_nodes:n[1-2]" },
    { "-x n2", "", "NumNodes=1 ExcNodeList=n2", "nodes:1,cores:1,memory:100,on_nodes:n[1,3]" },
    { "-p smt -n 3", "Partition=smt;NumCPUs=3;NumTasks=3;", "NumNodes=1 MinMemoryCPU=1",
      "vnodes:2,cores:2,memory:200" },
    { "-p smt -n 3 --ntasks-per-core=1", "Partition=smt;NumCPUs=3;NumTasks=3;NTPerCore=1;",
      "NumNodes=1 MinMemoryCPU=1", "vnodes:3,cores:2,memory:200" },
    { "-p smt -c 3 --threads-per-core=1", "Partition=smt;NumCPUs=3;cpus-per-task=3;Threads=1;",
      "NumNodes=1 MinMemoryCPU=1", "nodes:1,cores:6,memory:300" },
    { "--nice=5 -t 10 --begin=... --no-requeue -L a:2,b@db",
      "Nice=5;TimeLimit=10:00;SubmitTime=50;EligibleTime=90;Requeue=0;Licenses=a:2,b@db;", NULL,
      "priority:-5,limit:600,hold_until:90,rerunnable:false,licences:{a:2,b@db:1},nodes:1,cores:1,"
      "memory:100" },
    { "-w n1 -N 2", "NumNodes=2;ReqNodes=n1;tres-alloc=node=2;", NULL,
      "certain nodes among others" },
    { "-C a*2", "Feature=a*2;", NULL, "features for only some of its nodes" },
    { "--gres=fpga", "tres-per-node=gres/fpga;", NULL, "generic resources other than GPUs" },
    { "-n 1 : -n 2", "HetJobID=1;", NULL, "a start together with its other components" },
};

/* With no quotes, and no names. */
static void write_terms(const struct tq_slurm_listed_job *job, char *out, size_t size)
{
    struct tq_error err;
    json_t *terms = tq_slurm_job_terms(job, &err);
    for (const char *const *key = (const char *[]){ "name", "user", "account", "queue", "qos", 0 };
         *key; key++)
        json_object_del(terms, *key);
    char *text = json_dumps(terms, JSON_COMPACT | JSON_EMBED);
    size_t length = 0;
    for (const char *at = terms ? text : strstr(err.cause, " for ") + 5; *at && length + 1 < size;
         at++)
        if (*at != '"')
            out[length++] = *at;
    out[length] = '\0';
    free(text);
    json_decref(terms);
}

TEST(what_people_give_sbatch_becomes_terms)
{
    static const char config[] = "SelectType = select/cons_tres\n"
                                 "SelectTypeParameters    = CR_CORE_MEMORY\n";
    static struct tq_slurm_listed_node nodes[] = {
        { "n1", .partitions = "batch", .core_threads = 1 },
        { "n2", .partitions = "batch", .core_threads = 1 },
        { "n3", .partitions = "smt,batch", .core_threads = 2 },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(requests); at++) {
        char row[600], shown[200], terms[200];
        snprintf(
            row, sizeof row,
            ";%sJobID=1;State=PENDING;Partition=batch;BatchFlag=1;Requeue=1;NumNodes=1;NumCPUs=1;"
            "NumTasks=1;MinMemory=100M;ReqNodes=;Feature=(null);Prefer=(null);",
            requests[at].row);
        snprintf(shown, sizeof shown, "JobId=1 %s\n",
                 requests[at].details ? requests[at].details : "");
        struct tq_slurm_listing listing = { .nodes = nodes, .node_count = TQ_COUNT_OF(nodes) };
        struct tq_error err;
        REQUIRE(take_jobs(&listing, (const char *[]){ row, NULL }, 0, &err) == 0 &&
                tq_slurm_take_details(&listing, shown, strlen(shown), &err) == 0 &&
                tq_slurm_take_settings(&listing, config, strlen(config), &err) == 0);
        write_terms(listing.jobs, terms, sizeof terms);
        if (strcmp(terms, requests[at].terms) != 0)
            fprintf(stderr, "sbatch %s gives %s\n", requests[at].options, terms);
        CU_ASSERT_STRING_EQUAL(terms, requests[at].terms);
        tq_arena_free(&listing.arena);
    }
}
