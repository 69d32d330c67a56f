/* diagnose -f */
#include <inttypes.h>
#include <string.h>

#include "live/maui/commands.h"
#include "live/maui/text.h"
#include "live/pbs/text.h"
#include "live/share_table.h"

#define NAME_WIDTH 14

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_heading(const struct tq_share_table *table)
{
    const struct tq_fairshare_settings *settings = &table->rules->fairshare;
    const struct tq_share_clock *clock = &table->clock;
    const struct tq_share_row *root = &table->rows.items[TQ_ROOT];
    if (clock->window_count)
        printf("Depth: %zu intervals   Interval Length: %s   Decay Rate: %.2f\n\n",
               clock->window_count, tq_maui_duration(settings->window_ms).text,
               (double)settings->millidecay / TQ_MILLI);
    else
        printf("Half-life: %s   Period: %s\n\n",
               tq_maui_duration(settings->half_life_ms ? settings->half_life_ms : TQ_UNLIMITED_MS)
                   .text,
               tq_maui_duration(settings->period_ms).text);
    printf("FS Policy: DEDICATEDPS   Algorithm: %s\n\n", settings->algorithm->name);
    printf("%-*s %7s %7s", NAME_WIDTH, "FSInterval", "%", "Target");
    if (!clock->window_count) {
        printf(" %7s %9s %7s\n%-*s %7.2f %7s %7s %9.2f\n", "Shares", "Usage", "Factor", NAME_WIDTH,
               "TotalUsage", 100.0, "-------", "-------", root->usage);
        return;
    }
    for (size_t age = 0; age < clock->window_count; age++)
        printf(" %7zu", age);
    printf("\n%-*s %7s %7s", NAME_WIDTH, "FSWeight", "-------", "-------");
    for (size_t age = 0; age < clock->window_count; age++)
        printf(" %7.4f", clock->weights[age]);
    printf("\n%-*s %7.2f %7s", NAME_WIDTH, "TotalUsage", 100.0, "-------");
    for (size_t age = 0; age < clock->window_count; age++)
        printf(" %7.1f", root->windows[age]);
    putchar('\n');
}

static void print_windows(const struct tq_share_table *table, size_t node)
{
    static const char *const signs[] = { [TQ_TARGET_BOTH_WAYS] = "", "+", "-" };
    const struct tq_target *target = &table->tree.nodes.items[node].share.target;
    char text[32] = "-------";
    if (target->kind != TQ_TARGET_NONE)
        snprintf(text, sizeof text, "%.2f%s", (double)target->millipercent / TQ_MILLI,
                 signs[target->kind]);
    printf(" %7s", text);
    for (size_t age = 0; age < table->clock.window_count; age++) {
        double all = table->rows.items[TQ_ROOT].windows[age];
        if (all > 0)
            printf(" %7.2f", percent(table->rows.items[node].windows[age], all));
        else
            printf(" %7s", "-------");
    }
}

static void print_shares(const struct tq_share_table *table, size_t node)
{
    const struct tq_share_node *own = &table->tree.nodes.items[node];
    char shares[TQ_NUMBER_TEXT_SIZE] = "parent";
    if (!tq_has_parent_shares(own))
        tq_format_integer(shares, own->share.shares);
    printf(" %7.2f %7s %9.2f", tq_share_table_due(table, node), shares,
           table->rows.items[node].usage);
    if (own->kind == TQ_SHARER_MEMBER)
        printf(" %7.4f", table->rows.items[node].factor);
}

static void print_row(const struct tq_share_table *table, size_t node)
{
    const struct tq_share_node *own = &table->tree.nodes.items[node];
    const char *account =
        own->kind == TQ_SHARER_MEMBER ? table->tree.nodes.items[own->parent].name : "";
    int64_t width =
        (int64_t)(tq_pbs_count_characters(own->name) + tq_pbs_count_characters(account));
    tq_pbs_print_text(stdout, own->name);
    fputs(*account ? "@" : "", stdout);
    tq_pbs_print_text(stdout, account);
    printf("%*s %7.2f", (int)tq_max(NAME_WIDTH - width - (*account != '\0'), 0), "",
           percent(table->rows.items[node].usage, table->rows.items[TQ_ROOT].usage));
    (table->clock.window_count ? print_windows : print_shares)(table, node);
    putchar('\n');
}

/* Targets are a user's over all accounts, unless a member has its own. Shares are a member's. */
static bool is_in_section(const struct tq_share_table *table, const struct tq_share_node *node,
                          enum tq_sharer section)
{
    bool has_windows = table->clock.window_count > 0;
    if (node->kind == TQ_SHARER_MEMBER)
        return section == TQ_SHARER_USER &&
               (!has_windows ||
                (node->parent != TQ_ROOT && node->share.target.kind != TQ_TARGET_NONE));
    return node->kind == section && *node->name && (has_windows || section == TQ_SHARER_ACCOUNT);
}

static void print_sections(const struct tq_share_table *table)
{
    static const char *const titles[] = { "USER", "ACCT", "CLASS", "QOS" };
    for (enum tq_sharer section = TQ_SHARER_USER; section <= TQ_SHARER_QOS; section++) {
        size_t shown = 0;
        for (size_t node = TQ_ROOT + 1; node < table->rows.count; node++) {
            if (!is_in_section(table, &table->tree.nodes.items[node], section))
                continue;
            if (shown++ == 0)
                printf("\n%s\n-------------\n", titles[section]);
            print_row(table, node);
        }
    }
}

int tq_maui_show_fairshare(struct tq_maui_survey *survey, struct tq_refusal *refusal)
{
    const struct tq_deployment *deployment = survey->snapshot.deployment;
    puts("FairShare Information\n");
    if (!deployment->policy.rules->fairshare.algorithm) {
        puts("FS Policy: [NONE]");
        return 0;
    }
    struct tq_share_table table;
    int status =
        tq_share_table_fill(&table, deployment, &survey->snapshot.state, false, &refusal->error);
    if (status == 0) {
        print_heading(&table);
        print_sections(&table);
    }
    tq_share_table_free(&table);
    return status;
}
