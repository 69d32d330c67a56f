/* Against what a real Slurm printed: sshare's factors and sprio's priorities. Reads ../shared. */
#include <math.h>
#include <stdio.h>

#include "core/usage.h"
#include "policies/registry.h"
#include "tests/policies/share_case.h"
#include "tests/support/test.h"

#define FOLDER "../shared/slurm/fairshare/"
#define MOST_ROWS 128
#define MOST_FIELDS 24
#define MOST_LISTED 16

struct sheet {
    char text[16384];
    size_t count;
    const char *rows[MOST_ROWS][MOST_FIELDS];
};

/* The cluster, as its own files describe it. */
struct slurm {
    struct sheet sshare, dump, qos_sheet, conf, jobs;
    struct tq_rules rules;
    struct tq_node_class nodes;
    struct tq_site site;
    struct tq_account accounts[MOST_LISTED];
    struct tq_member members[MOST_LISTED][MOST_LISTED];
    struct tq_service qos[MOST_LISTED];
    struct tq_queue_rules queues[MOST_LISTED];
    int64_t queue_nodes[MOST_LISTED];
    struct tq_directory directory;
};

static bool has_data(void)
{
    FILE *file = fopen(FOLDER "jobs.psv", "r");
    if (!file)
        printf("skipped: needs the reference data in " FOLDER "\n");
    return file && fclose(file) == 0;
}

/* Only `|` keeps empty fields. Fields past the last are "". */
static void read_sheet(struct sheet *sheet, const char *folder, const char *name, const char *marks)
{
    char path[256];
    snprintf(path, sizeof path, FOLDER "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    size_t size = fread(sheet->text, 1, sizeof sheet->text, file);
    REQUIRE(fclose(file) == 0 && size < sizeof sheet->text);
    sheet->text[size] = '\0';
    sheet->count = 0;
    for (char *rest = sheet->text, *line; (line = strsep(&rest, "\n")) && *line; sheet->count++) {
        REQUIRE(sheet->count < MOST_ROWS);
        for (size_t i = 0; i < MOST_FIELDS; i++) {
            line += line && *marks != '|' ? strspn(line, marks) : 0;
            sheet->rows[sheet->count][i] = line ? strsep(&line, marks) : "";
        }
    }
}

static bool is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

static int64_t number(const char *text)
{
    return strtoll(text, NULL, 10);
}

/* The field after the first that is `key`, or "". */
static const char *after(const char *const *row, const char *key)
{
    for (size_t i = 0; i + 1 < MOST_FIELDS; i++)
        if (is(row[i], key))
            return row[i + 1];
    return "";
}

static const char *setting(const struct sheet *sheet, const char *key)
{
    for (size_t i = 0; i < sheet->count; i++)
        if (*after(sheet->rows[i], key))
            return after(sheet->rows[i], key);
    test_abandon(__FILE__, __LINE__, key);
}

static bool is_as_printed(double value, const char *text)
{
    const char *point = strchr(text, '.');
    double last_digit = pow(10, point ? -(double)strlen(point + 1) : 0);
    if (*text && fabs(value - strtod(text, NULL)) <= 0.5001 * last_digit)
        return true;
    printf("%.9f is not Slurm's %s\n", value, text);
    return false;
}

static const char *account_of(const char *indented)
{
    const char *name = indented + strspn(indented, " ");
    return is(name, "root") ? "" : name;
}

static int32_t member_priority(const struct slurm *slurm, const char *account, const char *user)
{
    const char *parent = "";
    for (size_t i = 0; i < slurm->dump.count; i++) {
        const char *const *row = slurm->dump.rows[i];
        parent = is(row[0], "Parent") ? row[1] : parent;
        if (is(row[0], "User") && is(row[1], user) && is(parent, account))
            return (int32_t)number(after(row, "Priority"));
    }
    return 0;
}

static void read_tree(struct slurm *slurm, bool gives_usage)
{
    struct tq_account *at_depth[MOST_LISTED] = { NULL };
    for (size_t i = 2; i < slurm->sshare.count; i++) {
        const char *const *row = slurm->sshare.rows[i];
        size_t depth = strspn(row[0], " ");
        REQUIRE(depth > 0 && depth < MOST_LISTED && slurm->rules.account_count < MOST_LISTED);
        struct tq_account *above = at_depth[depth - 1];
        struct tq_share share = { .shares =
                                      is(row[2], "parent") ? TQ_PARENT_SHARES : number(row[2]),
                                  .usage_ms = gives_usage ? number(row[4]) * TQ_SECOND_MS : 0 };
        if (!*row[1]) {
            size_t index = slurm->rules.account_count++;
            at_depth[depth] = &slurm->accounts[index];
            *at_depth[depth] = (struct tq_account){ .name = account_of(row[0]),
                                                    .parent = above,
                                                    .share = share,
                                                    .members = slurm->members[index] };
        } else if (above) {
            slurm->members[above - slurm->accounts][above->member_count++] =
                (struct tq_member){ row[1], true, member_priority(slurm, above->name, row[1]),
                                    share };
        }
    }
}

/* Of "n[1-4]". */
static int64_t node_count(const char *range)
{
    REQUIRE(strchr(range, '-'));
    return number(strchr(range, '-') + 1);
}

static void read_cluster(struct slurm *slurm)
{
    const struct sheet *conf = &slurm->conf;
    slurm->nodes.count = (uint32_t)node_count(setting(conf, "NodeName"));
    slurm->nodes.capacity.of[TQ_MILLICORES] =
        number(setting(conf, "Sockets")) * number(setting(conf, "CoresPerSocket")) * TQ_MILLI;
    slurm->nodes.capacity.of[TQ_MEMORY_MIB] = number(setting(conf, "RealMemory"));
    slurm->site = (struct tq_site){ &slurm->nodes, 1 };
    for (size_t i = 0; i < conf->count; i++) {
        if (!is(conf->rows[i][0], "PartitionName"))
            continue;
        struct tq_service *queue = &slurm->queues[slurm->rules.queue_count].service;
        queue->name = conf->rows[i][1];
        queue->priority = (int32_t)number(after(conf->rows[i], "PriorityJobFactor"));
        slurm->queue_nodes[slurm->rules.queue_count++] = node_count(after(conf->rows[i], "Nodes"));
    }
    for (size_t i = 1; i < slurm->qos_sheet.count; i++)
        slurm->qos[slurm->rules.qos_count++] =
            (struct tq_service){ .name = slurm->qos_sheet.rows[i][0],
                                 .priority = (int32_t)number(slurm->qos_sheet.rows[i][1]) };
}

/* In the order of sprio's columns. Those of TRES come after their names. */
static const struct column {
    enum tq_term term;
    const char *key;
    size_t in_points, in_normalised;
} columns[] = {
    { TQ_TERM_AGE, "PriorityWeightAge", 5, 4 },
    { TQ_TERM_USER, "PriorityWeightAssoc", 6, 5 },
    { TQ_TERM_FAIRSHARE, "PriorityWeightFairshare", 7, 6 },
    { TQ_TERM_SIZE, "PriorityWeightJobSize", 8, 7 },
    { TQ_TERM_QUEUE, "PriorityWeightPartition", 9, 8 },
    { TQ_TERM_QOS, "PriorityWeightQOS", 10, 9 },
    { TQ_TERM_CORES, "CPU", 13, 11 },
    { TQ_TERM_MEMORY, "Mem", 15, 13 },
};

static struct slurm *read_slurm(const char *folder, const struct tq_fairshare *algorithm,
                                bool gives_usage)
{
    struct slurm *slurm = calloc(1, sizeof *slurm);
    REQUIRE(slurm);
    read_sheet(&slurm->sshare, folder, "sshare.psv", "|");
    read_sheet(&slurm->dump, ".", "sacctmgr-dump.cfg", " -':=");
    read_sheet(&slurm->qos_sheet, ".", "qos.psv", "|");
    read_sheet(&slurm->conf, ".", "slurm.conf", " =,");
    read_sheet(&slurm->jobs, ".", "jobs.psv", "|,=");
    struct tq_rules *rules = &slurm->rules;
    *rules = tq_default_rules();
    rules->accounts = slurm->accounts;
    rules->queues = slurm->queues;
    rules->qos = slurm->qos;
    read_tree(slurm, gives_usage);
    read_cluster(slurm);
    rules->fairshare.algorithm = algorithm;
    rules->fairshare.half_life_ms = number(setting(&slurm->conf, "PriorityDecayHalfLife"));
    rules->fairshare.period_ms = number(setting(&slurm->conf, "PriorityCalcPeriod")) * TQ_MINUTE_MS;
    for (size_t i = 0; i < TQ_COUNT_OF(columns); i++)
        rules->priority.terms[columns[i].term].weight =
            number(setting(&slurm->conf, columns[i].key));
    rules->priority.terms[TQ_TERM_JOB].weight = 1;
    const char *max_age = setting(&slurm->conf, "PriorityMaxAge");
    REQUIRE(tq_parse_duration(max_age, strlen(max_age), &rules->priority.max_age_ms));
    REQUIRE(tq_directory_init(&slurm->directory, rules));
    return slurm;
}

static void destroy(struct slurm *slurm, struct tq_shares *shares)
{
    tq_shares_destroy(shares);
    tq_directory_free(&slurm->directory);
    free(slurm);
}

static struct tq_resources asked_by(const char *const *job)
{
    struct tq_resources asked = { { number(after(job, "cpu")) * TQ_MILLI } };
    const char *memory = after(job, "mem");
    REQUIRE(tq_parse_size(memory, strlen(memory), &asked.of[TQ_MEMORY_MIB]));
    return asked;
}

/* Slurm's user root sits at the top, and runs nothing. */
static struct tq_shares *create(const struct slurm *slurm, int64_t now_ms)
{
    struct tq_shares *shares = tq_shares_create(&slurm->rules, &slurm->site);
    REQUIRE(shares);
    holder_of(shares, "root", "", now_ms);
    return shares;
}

static void replay(const struct slurm *slurm, struct tq_shares *shares, int64_t from_s,
                   int64_t to_s)
{
    for (int64_t now_s = from_s; now_s < to_s; now_s++) {
        for (size_t i = 1; i < slurm->jobs.count; i++) {
            const char *const *job = slurm->jobs.rows[i];
            if (number(job[7]) != now_s && number(job[8]) != now_s)
                continue;
            struct tq_resources held = asked_by(job);
            tq_shares_change(shares, holder_of(shares, job[1], job[2], now_s * TQ_SECOND_MS), &held,
                             number(job[7]) == now_s ? TQ_TAKE : TQ_GIVE, now_s * TQ_SECOND_MS);
        }
    }
}

static void check_sshare(const struct slurm *slurm, struct tq_shares *shares, int64_t now_ms)
{
    size_t members = 0;
    for (size_t i = 1; i < slurm->sshare.count; i++) {
        const char *const *row = slurm->sshare.rows[i];
        if (!*row[1])
            continue;
        size_t holder = holder_of(shares, row[1], account_of(row[0]), now_ms);
        CU_ASSERT(is_as_printed(factor_of(shares, holder), row[7]));
        members++;
    }
    CU_ASSERT_EQUAL(members, 14);
}

static const char *const *job_row(const struct slurm *slurm, const char *id)
{
    for (size_t i = 1; i < slurm->jobs.count; i++)
        if (is(slurm->jobs.rows[i][0], id))
            return slurm->jobs.rows[i];
    test_abandon(__FILE__, __LINE__, id);
}

static struct tq_terms terms_of(const struct slurm *slurm, struct tq_shares *shares,
                                const char *const *sprio, int64_t now_ms)
{
    const char *const *job = job_row(slurm, sprio[0]);
    const char *const *from_qos = job + (number(job[5]) ? 4 : 5); /* it may list two partitions */
    struct tq_identity who = tq_directory_identify(
        &slurm->directory, &(struct tq_credentials){ { job[1], job[2], sprio[1], from_qos[0] } });
    struct tq_resources capacity = slurm->nodes.capacity;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        capacity.of[r] *= slurm->queue_nodes[who.queue - slurm->queues];
    struct tq_traits traits = {
        .who = &who,
        .asked = asked_by(job),
        .nodes = number(after(job, "node")),
        .queue_capacity = &capacity,
        .priority = (int32_t)-number(sprio[11]),
        .eligible_ms = number(from_qos[2]) * TQ_SECOND_MS,
        .fairshare = tq_shares_factor(shares, tq_shares_add_holder(shares, &who, now_ms)),
    };
    void *order = tq_weighted.create(&slurm->rules, &slurm->site);
    struct tq_standing standing = { .until_ms = TQ_NEVER_MS };
    struct tq_terms terms = { 0 };
    struct tq_error err;
    REQUIRE(order && tq_weighted.stand(order, &traits, now_ms, &standing, &terms, &err) == 0);
    tq_weighted.destroy(order);
    CU_ASSERT_EQUAL(standing.priority / TQ_POINT, number(sprio[3]));
    return terms;
}

static void check_sprio(const struct slurm *slurm, struct tq_shares *shares, const char *folder)
{
    static struct sheet points, normalised;
    read_sheet(&points, folder, "sprio-l.txt", " =,");
    read_sheet(&normalised, folder, "sprio-l-n.txt", " =,");
    REQUIRE(points.count == 15 && normalised.count == 15);
    /* Only the first job's age tells when Slurm last worked priorities out. */
    int64_t now_ms =
        number(job_row(slurm, points.rows[1][0])[6]) * TQ_SECOND_MS +
        llround(strtod(normalised.rows[1][4], NULL) * (double)slurm->rules.priority.max_age_ms);
    for (size_t row = 1; row < points.count; row++) {
        struct tq_terms terms = terms_of(slurm, shares, points.rows[row], now_ms);
        for (const struct column *column = columns; column < columns + TQ_COUNT_OF(columns);
             column++) {
            const struct tq_term_value *item = terms.items;
            while (!is(item->name, tq_term_name(column->term)))
                item++;
            CU_ASSERT(is_as_printed(item->points, points.rows[row][column->in_points]));
            CU_ASSERT(is_as_printed(item->value, normalised.rows[row][column->in_normalised]));
        }
    }
}

static void check(const char *folder, const struct tq_fairshare *algorithm, bool gives_usage)
{
    struct slurm *slurm = read_slurm(folder, algorithm, gives_usage);
    int64_t first_s = number(slurm->jobs.rows[1][5]);
    int64_t last_s = number(slurm->jobs.rows[slurm->jobs.count - 1][5]);
    struct tq_shares *shares = create(slurm, first_s * TQ_SECOND_MS);
    if (!gives_usage)
        replay(slurm, shares, first_s, last_s);
    tq_shares_update(shares, last_s * TQ_SECOND_MS);
    check_sshare(slurm, shares, last_s * TQ_SECOND_MS);
    check_sprio(slurm, shares, folder);
    destroy(slurm, shares);
}

TEST(factors_and_priorities_are_slurms_from_given_usage_and_from_its_jobs)
{
    if (!has_data())
        return;
    for (int gives_usage = 0; gives_usage < 2; gives_usage++) {
        check("fair_tree", &tq_fair_tree, gives_usage);
        check("classic", &tq_classic, gives_usage);
    }
}

static double core_ms_of(const struct tq_shares *shares, const char *user, const char *account)
{
    struct tq_usage *usage = tq_shares_export(shares);
    REQUIRE(usage);
    double core_ms = NAN;
    for (const struct tq_usage_fact *fact = usage->facts; fact < usage->facts + usage->fact_count;
         fact++)
        if (fact->kind == TQ_SHARER_MEMBER && is(fact->name, user) && is(fact->parent, account))
            core_ms = fact->core_ms;
    tq_usage_destroy(usage);
    return core_ms;
}

TEST(usage_decays_as_slurms_does)
{
    if (!has_data())
        return;
    static struct sheet decay;
    read_sheet(&decay, ".", "decay.psv", "|");
    struct slurm *slurm = read_slurm("fair_tree", &tq_fair_tree, true);
    slurm->rules.fairshare.half_life_ms = 5 * TQ_MINUTE_MS;
    /* By the second reading, Slurm had decayed usage for 6 s. It cuts usage to whole seconds, and
     * takes 0.693 for ln 2. */
    size_t first = 1;
    while (is(decay.rows[first][0], decay.rows[1][0]))
        first++;
    struct tq_shares *shares = create(slurm, (number(decay.rows[first][0]) - 6) * TQ_SECOND_MS);
    size_t checked = 0;
    for (size_t i = first; i < decay.count; i++) {
        const char *const *row = decay.rows[i];
        tq_shares_update(shares, number(row[0]) * TQ_SECOND_MS);
        double expected_s = (double)number(row[3]);
        checked += *row[2] && expected_s > 0;
        CU_ASSERT(!*row[2] || fabs(core_ms_of(shares, row[2], account_of(row[1])) / TQ_SECOND_MS -
                                   expected_s) < 1 + expected_s / 2000);
    }
    CU_ASSERT_EQUAL(checked, 44);
    destroy(slurm, shares);
}
