#include "tests/core/random_case.h"

#include "core/base/units.h"
#include "tests/core/twin.h"

/* Which of the harder things a case has. Cases without them test the simpler paths more densely. */
struct flavour {
    bool memory, disk, gpus, features, exclusive, totals;
};

static void make_site(struct random_case *random_case, struct dice *dice, struct flavour flavour)
{
    static const char *const names[CASE_CLASSES] = { "a", "b", "c", "d" };
    static const char *const fast[] = { "fast" };
    bool is_pool = one_in(dice, 6);
    size_t class_count = is_pool ? 1 : (size_t)roll(dice, 1, CASE_CLASSES);
    for (size_t i = 0; i < class_count; i++) {
        struct tq_node_class *node_class = &random_case->classes[i];
        *node_class = (struct tq_node_class){
            .name = names[i],
            .count = is_pool ? 1 : (uint32_t)roll(dice, i == 0, TWIN_NODES / CASE_CLASSES),
            .features = fast,
            .feature_count = (size_t)roll(dice, 0, 1),
        };
        int64_t *capacity = node_class->capacity.of;
        capacity[TQ_MILLICORES] = 1000 * (is_pool ? roll(dice, 8, 20) : 2 * roll(dice, 1, 4));
        capacity[TQ_MEMORY_MIB] = flavour.memory ? 8 * roll(dice, 1, 3) : 0;
        capacity[TQ_DISK_MIB] = flavour.disk ? 4 * roll(dice, 0, 2) : 0;
        capacity[TQ_MILLIGPUS] = flavour.gpus ? 1000 * roll(dice, 0, TWIN_GPUS) : 0;
    }
    random_case->site = (struct tq_site){ random_case->classes, class_count };
}

static void turn_into_totals(struct tq_request *request, struct dice *dice)
{
    request->vnodes = (uint32_t)roll(dice, 0, 3);
    request->each.of[TQ_MILLICORES] = 0;
    request->total.of[TQ_MILLICORES] = 1000 * roll(dice, 1, 13);
    if (request->each.of[TQ_MILLIGPUS]) {
        request->each.of[TQ_MILLIGPUS] = 0;
        request->total.of[TQ_MILLIGPUS] = 1000 * roll(dice, 1, 4);
    }
}

static struct tq_request make_request(struct dice *dice, struct flavour flavour)
{
    static const int64_t cores[] = { 500, 1000, 1000, 1000, 1000, 2000, 2000, 3000, 4000 };
    static const int64_t gpus[] = { 250, 300, 500, 600, 1000, 1000, 2000 };
    static const char *const features[] = { "fast", "a|b", "fast&(b|c|d)", "a", "b|c" };
    struct tq_request request = { .vnodes = 1, .apart = one_in(dice, 3) };
    if (!one_in(dice, 3))
        request.vnodes = (uint32_t)roll(dice, 2, request.apart ? 4 : 9);
    request.each.of[TQ_MILLICORES] = cores[roll(dice, 0, TQ_COUNT_OF(cores) - 1)];

    if (flavour.gpus && one_in(dice, 2))
        request.each.of[TQ_MILLIGPUS] = gpus[roll(dice, 0, TQ_COUNT_OF(gpus) - 1)];
    if (flavour.features && one_in(dice, 3))
        request.features = features[roll(dice, 0, TQ_COUNT_OF(features) - 1)];
    request.exclusive = flavour.exclusive && one_in(dice, 4);
    if (flavour.totals && one_in(dice, 3))
        turn_into_totals(&request, dice);
    return request;
}

void random_case_init(struct random_case *random_case, struct dice *dice)
{
    struct flavour flavour;
    flavour.memory = !one_in(dice, 3);
    flavour.disk = one_in(dice, 3);
    flavour.gpus = one_in(dice, 2);
    flavour.features = one_in(dice, 2);
    flavour.exclusive = one_in(dice, 3);
    flavour.totals = one_in(dice, 3);
    make_site(random_case, dice, flavour);
    for (int i = 0; i < CASE_REQUESTS; i++)
        random_case->requests[i] = make_request(dice, flavour);
    random_case->tick_ms = one_in(dice, 2) ? 1 : 1000;
    random_case->has_priorities = one_in(dice, 2);
    random_case->has_unlimited = one_in(dice, 6);
}

void random_case_make_pool(struct random_case *random_case, struct dice *dice)
{
    random_case->classes[0].count = 1;
    random_case->classes[0].capacity = (struct tq_resources){ { 1000 * roll(dice, 8, 20) } };
    random_case->site.class_count = 1;
    struct flavour flavour = { .exclusive = one_in(dice, 8), .totals = one_in(dice, 3) };
    for (int i = 0; i < CASE_REQUESTS; i++) {
        random_case->requests[i] = make_request(dice, flavour);
        random_case->requests[i].apart = false;
    }
}

struct tq_submission random_submission(const struct random_case *random_case, struct dice *dice,
                                       struct tq_request *request)
{
    *request = random_case->requests[roll(dice, 0, CASE_REQUESTS - 1)];
    if (tq_request_has_total(request) && one_in(dice, 2))
        request->total.of[TQ_MEMORY_MIB] = roll(dice, 1, 30);
    else
        request->each.of[TQ_MEMORY_MIB] = roll(dice, 0, request->vnodes > 3 ? 3 : 10);
    request->each.of[TQ_DISK_MIB] = one_in(dice, 2) ? roll(dice, 1, 3) : 0;
    struct tq_submission submission = { .request = request,
                                        .limit_ms = random_case->tick_ms * roll(dice, 1, 30) };
    if (random_case->has_unlimited && one_in(dice, 8))
        submission.limit_ms = TQ_UNLIMITED_MS;
    if (random_case->has_priorities && one_in(dice, 3))
        submission.priority = (int32_t)roll(dice, -1, 2);
    return submission;
}
