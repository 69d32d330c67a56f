/* What the accounting database prints: `sacctmgr dump`, and the tables of sacctmgr and sshare. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "config/slurm_files.h"

#define MOST_COLUMNS 128
#define MOST_DEPTH 64

static const char *next_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    return end + (*end == '\n');
}

static struct tq_slurm_record *open_association(struct tq_slurm *slurm, const char *account,
                                                const char *user, const char *partition,
                                                struct tq_draft_origin origin)
{
    const char *name = tq_slurm_association(slurm, account, user, partition);
    struct tq_slurm_record *record = tq_slurm_open(slurm, TQ_SLURM_ASSOCIATION, name, origin);
    tq_slurm_set(slurm, record, "Account", account, origin);
    tq_slurm_set(slurm, record, "User", user, origin);
    tq_slurm_set(slurm, record, "Partition", partition, origin);
    return record;
}

bool tq_slurm_is_dump(const char *text)
{
    while (*text == '#' || *text == '\n')
        text = next_line(text);
    return !strncasecmp(text, "Cluster - ", 10) || !strncasecmp(text, "Parent - ", 9) ||
           !strncasecmp(text, "QOS - ", 6);
}

/* The text up to the next colon that is neither quoted nor within a time or a resource's name. */
static const char *take_field(struct tq_slurm *slurm, const char **at)
{
    const char *end = *at;
    for (bool is_quoted = false; *end && *end != '\n'; end++) {
        is_quoted ^= *end == '\'';
        bool is_in_type = end - *at > 8 && strncasecmp(end - 8, "gres/gpu", 8) == 0;
        if (*end == ':' && !is_quoted && !is_in_type && !isdigit((unsigned char)end[1]))
            break;
    }
    char *field = tq_arena_alloc(slurm->import->arena, (size_t)(end - *at) + 1);
    size_t length = 0;
    for (const char *from = *at; field && from < end; from++)
        if (*from != '\'' && *from != '"')
            field[length++] = *from;
    while (length && field[length - 1] == ' ')
        field[--length] = '\0';
    *at = end + (*end == ':');
    return tq_slurm_has(slurm, field) ? field : "";
}

static const char *partition_of(struct tq_slurm *slurm, const char *at)
{
    while (*at && *at != '\n') {
        const char *field = take_field(slurm, &at);
        if (tq_slurm_is(field, "Partition=*"))
            return strchr(field, '=') + 1;
    }
    return "";
}

static void read_dumped(struct tq_slurm *slurm, const char *line, const char **parent,
                        struct tq_draft_origin origin)
{
    size_t length = strcspn(line, " \n");
    const char *title = tq_slurm_format(slurm, "%.*s", (int)length, line);
    if (strncmp(line + length, " - ", 3) != 0 ||
        !tq_slurm_is(title, "Cluster Parent Account User QOS")) {
        tq_slurm_fail(slurm, origin, "this line is no Cluster, Parent, Account, User or QOS");
        return;
    }
    const char *at = line + length + 3;
    const char *name = take_field(slurm, &at);
    struct tq_slurm_record *record = NULL;
    if (tq_slurm_is(title, "Parent"))
        *parent = name;
    else if (tq_slurm_is(title, "QOS"))
        record = tq_slurm_open(slurm, TQ_SLURM_QOS, name, origin);
    else if (tq_slurm_is(title, "User"))
        record = open_association(slurm, *parent, name, partition_of(slurm, at), origin);
    else
        record =
            open_association(slurm, tq_slurm_is(title, "Cluster") ? "root" : name, "", "", origin);
    if (tq_slurm_is(title, "Account"))
        tq_slurm_set(slurm, record, "ParentName", *parent, origin);
    while (*at && *at != '\n') {
        const char *field = take_field(slurm, &at);
        const char *sign = strchrnul(field, '=');
        tq_slurm_set(slurm, record, tq_slurm_format(slurm, "%.*s", (int)(sign - field), field),
                     *sign ? sign + 1 : "", origin);
    }
}

void tq_slurm_read_dump(struct tq_slurm *slurm, const struct tq_import_file *file)
{
    const char *parent = "root";
    struct tq_draft_origin origin = { file->path, 1 };
    for (const char *line = file->text; *line && !slurm->has_failed; line = next_line(line)) {
        line += strspn(line, " \t");
        if (*line != '#' && *line != '\n')
            read_dumped(slurm, line, &parent, origin);
        origin.line++;
    }
}

/* Whether the first line has one of `words` as a column, however they are parted. */
static bool has_column(const char *line, const char *words)
{
    for (size_t length; *line && *line != '\n'; line += length + !length) {
        char column[64];
        length = strcspn(line, "| \n");
        snprintf(column, sizeof column, "%.*s", (int)(length < 63 ? length : 63), line);
        if (tq_slurm_is(column, words))
            return true;
    }
    return false;
}

/* TQ_SLURM_KIND_COUNT if the line heads no such table. */
static enum tq_slurm_kind kind_of_table(const char *head)
{
    if (*head == '#' || head[strcspn(head, ",=\n")] != '\n' ||
        has_column(head, "JobID JobIDRaw JobName Submit NCPUS"))
        return TQ_SLURM_KIND_COUNT;
    bool has_times = has_column(head, "TimeStart Start");
    if (has_times && has_column(head, "Name"))
        return TQ_SLURM_RESERVATION;
    if (has_times && has_column(head, "NodeName Node"))
        return TQ_SLURM_EVENT;
    if (!has_times && has_column(head, "Account") &&
        has_column(head, "Share Shares FairShare RawShares RawUsage ParentName Par Grp* Max*"))
        return TQ_SLURM_ASSOCIATION;
    if (has_column(head, "Name") && has_column(head, "Priority Preempt* UsageFactor Grp* Max*"))
        return TQ_SLURM_QOS;
    return TQ_SLURM_KIND_COUNT;
}

/* sinfo prints the date first. */
static bool is_sinfo(const char *text)
{
    for (int i = 0; i < 2; i++, text = next_line(text))
        if (has_column(text, "NODELIST") && has_column(text, "PARTITION") &&
            has_column(text, "AVAIL S:C:T"))
            return true;
    return false;
}

bool tq_slurm_is_table(const char *text)
{
    text += strspn(text, "\n");
    return is_sinfo(text) || kind_of_table(text) != TQ_SLURM_KIND_COUNT;
}

struct table {
    struct tq_slurm *slurm;
    enum tq_slurm_kind kind;
    struct tq_draft_origin origin;
    const char *columns[MOST_COLUMNS], *cells[MOST_COLUMNS];
    size_t count, free_column;     /* the latter is free text, and may hold a bar */
    const char *above[MOST_DEPTH]; /* the last account at each indentation */
    const char *cluster;
    bool is_cluster_known;
};

static size_t count_cells(const char *line)
{
    size_t count = 1;
    for (; *line && *line != '\n'; line++)
        count += *line == '|';
    return count;
}

/* The cell at `free_column` takes `extra` more. */
static void split_row(struct table *table, const char *line, size_t extra)
{
    for (size_t i = 0; i < table->count; i++) {
        size_t length = strcspn(line, "|\n");
        for (size_t more = i == table->free_column ? extra : 0; more; more--)
            length += 1 + strcspn(line + length + 1, "|\n");
        table->cells[i] = tq_slurm_format(table->slurm, "%.*s", (int)length, line);
        line += length + 1;
    }
}

static const char *cell(const struct table *table, const char *columns)
{
    for (size_t i = 0; i < table->count; i++)
        if (tq_slurm_is(table->columns[i], columns))
            return table->cells[i];
    return "";
}

/* sshare, and sacctmgr with `tree`, indent an account by its depth. */
static struct tq_slurm_record *open_listed_association(struct table *table)
{
    const char *account = cell(table, "Account");
    const char *user = cell(table, "User");
    size_t depth = strspn(account, " ");
    struct tq_slurm_record *record = open_association(table->slurm, account + depth, user,
                                                      cell(table, "Partition"), table->origin);
    if (*user || depth >= MOST_DEPTH)
        return record;
    table->above[depth] = account + depth;
    if (depth && table->above[depth - 1])
        tq_slurm_set(table->slurm, record, "ParentName", table->above[depth - 1], table->origin);
    return record;
}

static bool is_of_the_cluster(struct table *table)
{
    const char *cluster = cell(table, "Cluster");
    if (*cluster && !table->cluster)
        table->cluster = cluster;
    if (!*cluster || strcasecmp(cluster, table->cluster) == 0)
        return true;
    if (!table->is_cluster_known)
        tq_slurm_fail(table->slurm, table->origin,
                      "the table has the clusters %.64s and %.64s; add cluster=NAME to the command",
                      table->cluster, cluster);
    else
        tq_draft_note(table->slurm->draft, "Rows for the cluster %s were left out, as this is %s.",
                      cluster, table->cluster);
    return false;
}

static void add_row(struct table *table)
{
    struct tq_slurm *slurm = table->slurm;
    struct tq_slurm_record *record =
        table->kind == TQ_SLURM_ASSOCIATION ? open_listed_association(table)
        : table->kind == TQ_SLURM_QOS
            ? tq_slurm_open(slurm, table->kind, cell(table, "Name"), table->origin)
            : tq_slurm_add(slurm, table->kind, cell(table, "Name NodeName"), table->origin);
    /* Where there are raw shares, FairShare is the factor that they lead to. */
    bool is_sshare = *cell(table, "RawShares RawUsage");
    for (size_t i = 0; i < table->count; i++) {
        const char *column = table->columns[i];
        bool is_key = table->kind == TQ_SLURM_ASSOCIATION && tq_slurm_is(column, "Account");
        if (*table->cells[i] && !is_key && !(is_sshare && tq_slurm_is(column, "FairShare")))
            tq_slurm_set(slurm, record, column, table->cells[i], table->origin);
    }
}

static void read_header(struct table *table, const char *line)
{
    table->count = count_cells(line);
    table->free_column = SIZE_MAX;
    if (table->count == 1 || table->count > MOST_COLUMNS) {
        tq_slurm_fail(table->slurm, table->origin, "%s",
                      table->count > 1 ? "the table has more than 128 columns"
                                       : "a table of fixed width cuts its values short; make it "
                                         "again with -P, as in `sacctmgr -P show qos` or `sshare "
                                         "-a -P`");
        return;
    }
    for (size_t i = 0; i < table->count; i++) {
        size_t length = strcspn(line, "|\n");
        const char *column = tq_slurm_format(table->slurm, "%.*s", (int)length, line);
        line += length + 1;
        for (const char *space; (space = strchr(column, ' '));)
            column =
                tq_slurm_format(table->slurm, "%.*s%s", (int)(space - column), column, space + 1);
        table->columns[i] = column;
        if (tq_slurm_is(column, "Reason Descr* Comment"))
            table->free_column = i;
    }
}

static void pass_over_sinfo(struct tq_slurm *slurm, const char *path)
{
    if (slurm->first[TQ_SLURM_NODE] || slurm->import->has_other_files)
        tq_draft_note(slurm->draft, "The output of sinfo was not used, as it cuts values short.");
    else
        tq_slurm_fail(slurm, (struct tq_draft_origin){ path, 0 },
                      "sinfo leaves out GPUs and cuts memory and features short; import the output "
                      "of `scontrol show nodes` and `scontrol show partitions`");
}

void tq_slurm_read_table(struct tq_slurm *slurm, const struct tq_import_file *file)
{
    size_t blank_lines = strspn(file->text, "\n");
    const char *line = file->text + blank_lines;
    if (is_sinfo(line)) {
        pass_over_sinfo(slurm, file->path);
        return;
    }
    struct table table = { slurm,
                           kind_of_table(line),
                           { file->path, blank_lines + 1 },
                           .cluster = tq_slurm_peek(slurm->cluster, "ClusterName") };
    table.is_cluster_known = table.cluster;
    read_header(&table, line);
    while (*(line = next_line(line)) && !slurm->has_failed) {
        table.origin.line++;
        size_t count = count_cells(line);
        if (line[strspn(line, " \t|")] == '\n')
            continue;
        if (count < table.count || (count > table.count && table.free_column == SIZE_MAX)) {
            tq_slurm_fail(slurm, table.origin, "the row has %zu fields, but the header has %zu",
                          count, table.count);
            return;
        }
        split_row(&table, line, count - table.count);
        if (is_of_the_cluster(&table))
            add_row(&table);
    }
}
