#include "tests/core/random_rules.h"

#include "policies/registry.h"

static const char *const names[TQ_CREDENTIAL_COUNT][CASE_NAMES] = {
    [TQ_USER] = { "u1", "u2", "u3", "u4" },
    [TQ_ACCOUNT] = { "a1", "a2", "a3", "a4" },
    [TQ_QUEUE] = { "q1", "q2", "q3", "q4" },
    [TQ_QOS] = { "s1", "s2", "s3", "s4" },
};
static const char *const features[] = { "fast", "a|b", "a|c|d", "b|c", "a" };

struct maker {
    struct random_rules *made;
    struct tq_rules *rules;
    struct dice *dice;
    int64_t tick_ms, node_count;
    bool has_gpus;
    bool is_tight; /* there are limits, and they apply to every job */
};

static bool is_on(const struct maker *maker)
{
    return one_in(maker->dice, maker->made->rarity);
}

/* Has a list for each credential at those odds against. */
static struct tq_audience make_audience(struct dice *dice, int64_t chances)
{
    struct tq_audience audience = { 0 };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        int64_t first = roll(dice, 0, 1);
        audience.of[c] =
            (struct tq_name_list){ &names[c][first], (size_t)one_in_up_to(dice, chances, 3) };
    }
    return audience;
}

static struct tq_node_set make_node_set(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    struct tq_node_range *ranges = maker->made->ranges[maker->made->range_sets_used++];
    struct tq_node_set set = { one_in(dice, 3) ? PICK(dice, features) : NULL, ranges, 0 };
    int64_t from = 0;
    for (int64_t wanted = roll(dice, 0, 2); wanted > 0 && from < maker->node_count; wanted--) {
        int64_t first = roll(dice, from, (from + maker->node_count - 1) / 2);
        int64_t end = roll(dice, first + 1, maker->node_count);
        ranges[set.range_count++] = (struct tq_node_range){ (uint32_t)first, (uint32_t)end };
        from = end + 1;
    }
    return set;
}

static struct tq_job_bounds make_bounds(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    struct tq_job_bounds bounds = { 0 };
    bounds.least_limit_ms = maker->tick_ms * one_in_up_to(dice, 8, 6);
    bounds.most_limit_ms = one_in(dice, 2) ? maker->tick_ms * roll(dice, 15, 30) : 0;
    bounds.least_nodes = one_in_up_to(dice, 12, 2);
    bounds.most_nodes = one_in(dice, 4) ? roll(dice, 2, 3) : 0;
    bounds.least_millicores = 1000 * one_in_up_to(dice, 8, 3);
    bounds.most_millicores = one_in(dice, 4) ? 1000 * roll(dice, 4, 12) : 0;
    bounds.least_memory_mib = one_in_up_to(dice, 16, 3);
    bounds.most_memory_mib = one_in(dice, 6) ? roll(dice, 8, 24) : 0;
    bounds.least_milligpus = 500 * one_in_up_to(dice, 24, 2);
    if (!bounds.least_milligpus && one_in(dice, 6))
        bounds.most_milligpus = one_in(dice, 2) ? -1 : 1000 * roll(dice, 1, 2);
    return bounds;
}

static struct tq_share make_share(const struct maker *maker, int64_t shares)
{
    struct tq_share share = { .shares = shares };
    share.target.kind = (enum tq_target_kind)roll(maker->dice, TQ_TARGET_NONE, TQ_TARGET_CEILING);
    share.target.millipercent = share.target.kind ? 10000 * roll(maker->dice, 1, 6) : 0;
    share.usage_ms = maker->tick_ms * one_in_up_to(maker->dice, 4, 100);
    return share;
}

static void make_services(const struct maker *maker, enum tq_credential credential,
                          struct tq_service *services, size_t count)
{
    struct dice *dice = maker->dice;
    bool has_priorities = is_on(maker);
    bool has_bounds = is_on(maker);
    bool has_access = is_on(maker);
    size_t by_default = (size_t)roll(dice, 0, CASE_NAMES - 1);
    for (size_t i = 0; i < count; i++) {
        services[i] = (struct tq_service){ .name = names[credential][i],
                                           .is_default = i == by_default,
                                           .share = make_share(maker, 0) };
        services[i].priority = has_priorities ? (int32_t)roll(dice, -1, 3) : 0;
        if (has_bounds && !one_in(dice, 3))
            services[i].bounds = make_bounds(maker);
        if (has_access && one_in(dice, 2))
            services[i].allowed = make_audience(dice, 2);
        services[i].allowed.of[credential].count = 0;
    }
}

static void give_defaults(const struct maker *maker, struct tq_queue_rules *queue)
{
    queue->default_limit_ms = maker->tick_ms * one_in_up_to(maker->dice, 2, 15);
    queue->default_millicores = 500 * one_in_up_to(maker->dice, 2, 4);
    if (one_in(maker->dice, 2))
        queue->default_memory_mib = roll(maker->dice, 0, 4);
    else
        queue->memory_mib_per_core = roll(maker->dice, 1, 3);
}

static void make_last_queue_route(const struct maker *maker)
{
    struct random_rules *made = maker->made;
    size_t last = maker->rules->queue_count - 1;
    size_t first = (size_t)roll(maker->dice, 0, CASE_NAMES);
    for (size_t i = 0; i < last; i++)
        made->routes[i] = &made->queues[(first + i) % last];
    made->queues[last] = (struct tq_queue_rules){ .service = made->queues[last].service,
                                                  .routes = made->routes,
                                                  .route_count = last };
}

static void make_queues(const struct maker *maker)
{
    struct tq_service services[CASE_NAMES];
    size_t count = maker->rules->queue_count = (size_t)roll(maker->dice, 2, CASE_NAMES);
    make_services(maker, TQ_QUEUE, services, count);
    bool has_node_sets = one_in(maker->dice, 2);
    bool has_tiers = is_on(maker);
    bool has_defaults = is_on(maker);
    for (size_t i = 0; i < count; i++) {
        struct tq_queue_rules *queue = &maker->made->queues[i];
        queue->service = services[i];
        queue->tier = has_tiers ? (int32_t)roll(maker->dice, 0, 1) : 0;
        if (has_node_sets)
            queue->nodes = make_node_set(maker);
        if (has_defaults)
            give_defaults(maker, queue);
    }
    if (is_on(maker))
        make_last_queue_route(maker);
}

static int64_t draw_shares(struct dice *dice, bool has_parent)
{
    return has_parent && one_in(dice, 8) ? TQ_PARENT_SHARES : roll(dice, 0, 4);
}

/* The last account's name is never listed. */
static void make_accounts(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    maker->rules->account_count = CASE_NAMES - 1;
    for (int i = 0; i < CASE_NAMES - 1; i++) {
        struct tq_account *account = &maker->made->accounts[i];
        struct tq_member *members = maker->made->members[i];
        *account = (struct tq_account){ .name = names[TQ_ACCOUNT][i], .members = members };
        if (i > 0 && one_in(dice, 2))
            account->parent = &maker->made->accounts[roll(dice, 0, i - 1)];
        account->priority = (int32_t)roll(dice, 0, 3);
        account->share = make_share(maker, draw_shares(dice, account->parent));
        for (int user = 0; user < CASE_NAMES; user++) {
            struct tq_member member = { names[TQ_USER][user], one_in(dice, 3), user, { 0 } };
            member.share = make_share(maker, draw_shares(dice, true));
            if (one_in(dice, 3))
                members[account->member_count++] = member;
        }
    }
}

static void make_users(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    const struct tq_rules *rules = maker->rules;
    maker->rules->user_count = (size_t)roll(dice, 1, CASE_NAMES);
    for (size_t i = 0; i < rules->user_count; i++) {
        struct tq_user *user = &maker->made->users[i];
        user->name = names[TQ_USER][i];
        user->account = one_in(dice, 3) ? names[TQ_ACCOUNT][roll(dice, 0, 2)] : NULL;
        user->qos = one_in(dice, 3) ? names[TQ_QOS][roll(dice, 0, 1)] : NULL;
        user->priority = (int32_t)roll(dice, -1, 3);
        user->share = make_share(maker, roll(dice, 1, 4));
    }
}

static struct tq_limit *add_limit(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    struct tq_limit *limit = &maker->made->limits[maker->rules->limit_count++];
    *limit = (struct tq_limit){ .name = "limit",
                                .most_waiting = TQ_NO_BOUND,
                                .most_submitted = TQ_NO_BOUND };
    for (int m = 0; m < TQ_MEASURE_COUNT; m++)
        limit->soft[m] = limit->hard[m] = TQ_NO_BOUND;
    limit->per = one_in(dice, 4) ? (unsigned)roll(dice, 0, 15) : 1U << roll(dice, 0, 4) >> 1;
    if (maker->is_tight)
        return limit;
    if (one_in(dice, 3))
        limit->only = make_audience(dice, 3);
    if (one_in(dice, 4))
        limit->except = make_audience(dice, 4);
    return limit;
}

static void bound_a_measure(const struct maker *maker, struct tq_limit *limit, bool may_be_soft)
{
    struct dice *dice = maker->dice;
    const int64_t steps[TQ_MEASURE_COUNT] = { 1, 2, 3500, 8, 750, 40 * maker->tick_ms };
    int64_t measure = roll(dice, 0, TQ_MEASURE_COUNT - 1);
    if (maker->has_gpus && one_in(dice, 4))
        measure = TQ_MEASURE_MILLIGPUS;
    int64_t hard = steps[measure] * roll(dice, 1, limit->per ? 4 : 8);
    bool has_soft = may_be_soft && !one_in(dice, 3);
    limit->soft[measure] = has_soft ? roll(dice, hard / 4, hard) : hard;
    limit->hard[measure] = has_soft && one_in(dice, 2) ? TQ_NO_BOUND : hard;
    if (!has_soft && one_in(dice, 2))
        limit->soft[measure] = TQ_NO_BOUND;
}

static void make_limits(const struct maker *maker)
{
    struct dice *dice = maker->dice;
    bool may_be_soft = one_in(dice, 2);
    for (int64_t n = one_in_up_to(dice, maker->is_tight ? 1 : 3, TWIN_LIMITS - 2); n > 0; n--) {
        struct tq_limit *limit = add_limit(maker);
        for (int64_t measures = roll(dice, 1, 2); measures > 0; measures--)
            bound_a_measure(maker, limit, may_be_soft);
        if (one_in(dice, 8))
            limit->most_waiting = roll(dice, 1, 4);
    }
    int64_t most_waiting = roll(dice, 1, 4);
    int64_t most_submitted = roll(dice, 3, 12);
    if (is_on(maker))
        add_limit(maker)->most_waiting = most_waiting;
    if (is_on(maker) && one_in(dice, 2))
        add_limit(maker)->most_submitted = most_submitted;
}

static void add_reservation(const struct maker *maker, bool is_standing)
{
    static const unsigned weekdays[] = { 0x7f, 0x7f, 0x1f, 0x60, 0x11, 0x04 };
    struct dice *dice = maker->dice;
    struct tq_reservation *reservation =
        &maker->made->reservations[maker->rules->reservation_count++];
    reservation->name = "reservation";
    if (!one_in(dice, 4))
        reservation->nodes = make_node_set(maker);
    if (!one_in(dice, 3))
        reservation->allowed = make_audience(dice, 3);
    if (is_standing) {
        reservation->weekdays = PICK(dice, weekdays);
        reservation->start_ms = TQ_HOUR_MS * roll(dice, -12, 36);
        reservation->duration_ms = TQ_HOUR_MS * roll(dice, 1, one_in(dice, 6) ? 168 : 10);
        return;
    }
    reservation->is_dated = one_in(dice, 3);
    reservation->start_ms = maker->tick_ms * roll(dice, 0, 150);
    reservation->start_ms += reservation->is_dated ? maker->rules->epoch_ms : 0;
    reservation->duration_ms = maker->tick_ms * roll(dice, 1, 50);
}

static void change_nodes(const struct maker *maker, struct random_case *random_case,
                         struct tq_policy *policy)
{
    static const struct tq_placement *const placements[] = { &tq_by_weight, &tq_last_available,
                                                             &tq_gpu_pack };
    struct dice *dice = maker->dice;
    bool keeps_nodes = is_on(maker);
    bool has_preferences = is_on(maker);
    for (int i = 0; i < CASE_CLASSES; i++) {
        random_case->classes[i].is_kept = keeps_nodes && one_in(dice, 2);
        random_case->classes[i].weight = roll(dice, 0, 2);
    }
    for (int i = 0; i < CASE_REQUESTS; i++) {
        struct tq_request *request = &random_case->requests[i];
        request->prefer = has_preferences && one_in(dice, 2) ? PICK(dice, features) : NULL;
        request->has_default_cores = request->each.of[TQ_MILLICORES] == 1000 && one_in(dice, 2);
    }
    if (one_in(dice, 2))
        policy->placement = PICK(dice, placements);
}

void random_rules_init(struct random_rules *made, struct random_case *random_case,
                       struct tq_policy *policy, struct dice *dice)
{
    static const int64_t rarities[] = { 2, 3, 3, 6 };
    static const int64_t ticks_ms[] = { 1, 250, 1000, 1000, TQ_MINUTE_MS };
    *made = (struct random_rules){ .rules = tq_default_rules(), .rarity = PICK(dice, rarities) };
    struct tq_rules *rules = &made->rules;
    rules->queues = made->queues;
    rules->qos = made->qos;
    rules->accounts = made->accounts;
    rules->users = made->users;
    rules->limits = made->limits;
    rules->reservations = made->reservations;
    rules->epoch_ms = TQ_HOUR_MS * one_in_up_to(dice, 2, 500000);
    policy->rules = rules;

    bool has_standing = one_in(dice, made->rarity + 1);
    random_case->tick_ms = has_standing ? TQ_HOUR_MS / roll(dice, 1, 3) : PICK(dice, ticks_ms);
    struct maker maker = { made,
                           rules,
                           dice,
                           random_case->tick_ms,
                           (int64_t)tq_site_node_count(&random_case->site),
                           tq_site_capacity(&random_case->site).of[TQ_MILLIGPUS] > 0,
                           one_in(dice, 4) };
    change_nodes(&maker, random_case, policy);
    if (is_on(&maker) || (policy->backfill == &tq_easy_per_queue && !one_in(dice, 6)))
        make_queues(&maker);
    rules->qos_count = is_on(&maker) ? (size_t)roll(dice, 2, 3) : 0;
    make_services(&maker, TQ_QOS, made->qos, rules->qos_count);
    if (one_in(dice, 2))
        make_accounts(&maker);
    if (one_in(dice, 2))
        make_users(&maker);
    make_limits(&maker);
    for (int64_t n = one_in_up_to(dice, made->rarity, 2); n > 0; n--)
        add_reservation(&maker, false);
    for (int64_t n = has_standing ? roll(dice, 1, 2) : 0; n > 0; n--)
        add_reservation(&maker, true);
    random_policy_init(made, random_case->tick_ms, dice);
    made->has_missing_limits = one_in(dice, 2);
    made->has_unknown_names = is_on(&maker);
}

void random_rules_dress(const struct random_rules *made, const struct random_case *random_case,
                        struct dice *dice, struct tq_submission *submission,
                        struct tq_credentials *credentials)
{
    const size_t listed[TQ_CREDENTIAL_COUNT] = {
        [TQ_QUEUE] = made->rules.queue_count, [TQ_QOS] = made->rules.qos_count
    };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        bool is_any = !listed[c] || (made->has_unknown_names && one_in(dice, 8));
        const char *name = names[c][roll(dice, 0, (is_any ? CASE_NAMES : (int64_t)listed[c]) - 1)];
        credentials->of[c] = one_in(dice, c == TQ_USER ? 12 : 3) ? NULL : name;
    }
    submission->credentials = one_in(dice, 20) ? NULL : credentials;
    submission->is_limit_missing = made->has_missing_limits && one_in(dice, 4);
    /* The jobs of a burst are often planned alike, whatever their limits. */
    if (!submission->predicted_ms || one_in(dice, 4))
        submission->predicted_ms = one_in(dice, 5) ? 0 : random_case->tick_ms * roll(dice, 1, 12);
    else
        submission->limit_ms = random_case->tick_ms * roll(dice, 1, 30);
}
