#include "config/script.h"
#include "core/template.h"
#include "tests/config/filter_support.h"

#define ACCEPTING SUBMIT("")

TEST(templates_or_a_filter_are_rules)
{
    const char *const sites[] = { "templates: {a: }", "policy: {filter: {lua: '" ACCEPTING "'}}" };
    for (size_t i = 0; i < TQ_COUNT_OF(sites); i++) {
        struct tq_config *config = load(sites[i]);
        CU_ASSERT_PTR_NOT_NULL(config->policy.rules);
        tq_config_destroy(config);
    }
    struct tq_config *config = load("templates: {a: null}\npolicy: {filter: null}");
    char *text = written(config);
    CU_ASSERT(!config->policy.rules && !strstr(text, "filter"));
    free(text);
    tq_config_destroy(config);
}

TEST(mistakes_in_a_template_are_refused)
{
    static const char *const cases[][2] = {
        { "{constraint: {}}", "\"constraints\"" },
        { "{constraints: {max_limit: 1h}}", "max_time" },
        { "{min_retries: 1}", "under a template's constraints" },
        { "{defaults: {cpus: 2}}", "\"cores\"" },
        { "{defaults: 4}", "defaults" },
        { "{constraints: {min_cores: 4, max_cores: 2}}",
          "min_cores is 4, which is above max_cores, 2" },
        { "{constraints: {max_retries: 1001}}", "max_retries" },
        { "{constraints: {queues: [btach]}}", "did you mean \"batch\"" },
        { "{constraints: {features: 'ib&'}}", "a name is missing" },
        { "{constraints: {locations: [est]}}", "the nearest is \"east\"" },
        { "{constraints: {exclusive: maybe}}", "true or false" },
        { "{defaults: {features: hmem}}", "did you mean \"himem\"" },
        { "{defaults: {limit: 2h}, constraints: {max_time: 1h}}",
          "the default limit, 2h, is not allowed by the constraint max_time" },
        { "{defaults: {priority: 1}, constraints: {min_priority: 2}}", "constraint min_priority" },
        { "{defaults: {queue: long}, constraints: {queues: batch}}", "constraint queues" },
        { "{defaults: {preemptible: true}, constraints: {preemptible: false}}",
          "constraint preemptible" },
        { "{default: true}", "\"a\" and \"t\" are both the default template" },
        { "{filter: {script: a.lua, lua: x}}", "script" },
        { "{filter: {}}", "no script is given" },
        { "{filter: absent.lua}", "cannot read" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        char *site = repeat(
            FILTER_NODES "queues: {batch: {}, long: {}}\ntemplates:\n  a: {default: true}\n  t: ",
            cases[i][0], 1, "\n");
        assert_refused(site, 8, cases[i][1]);
        free(site);
    }
}

TEST(a_later_layer_replaces_a_filter_of_either_form)
{
    test_text_file("later.lua", ACTIVATE(""));
    struct tq_config *config = load_layers((struct layers){
        .files = { "policy: {filter: {lua: '" ACCEPTING "'}}\n"
                   "templates: {a: {filter: {lua: '" ACCEPTING "'}}, b: {filter: absent.lua}}",
                   "policy: {filter: later.lua}\ntemplates: {a: {filter: {script: later.lua}}}" },
        .settings = { "templates.b.filter=null" } });
    const struct tq_rules *rules = &config->rules;
    CU_ASSERT(!rules->filter->submit && rules->filter->activate);
    CU_ASSERT(!rules->templates[0].filter->submit && !rules->templates[1].filter);
    tq_config_destroy(config);
}

TEST(templates_and_filters_are_written_with_their_text)
{
    static const char source[] = "-- \"quoted\": #\n" ACCEPTING "\n";
    test_text_file("kept.lua", source);
    struct tq_config *first =
        load("policy: {filter: kept.lua}\ntemplates:\n  a:\n"
             "  b.c: {default: true, users: [u1], filter: kept.lua, defaults: {cores: 2},\n"
             "        constraints: {min_priority: -5, max_time: unlimited}}\n");
    struct tq_config *second = write_and_load(first);
    char *texts[] = { written(first), written(second) };
    CU_ASSERT_STRING_EQUAL(texts[0], texts[1]);
    CU_ASSERT_PTR_NULL(strstr(texts[0], "kept.lua"));
    REQUIRE(second->rules.template_count == 2);
    const struct tq_template *template = tq_template_find(&second->rules, NULL);
    const struct tq_allowed_span *spans = template->constraints.spans;
    CU_ASSERT_STRING_EQUAL(template->name, "b.c");
    CU_ASSERT_STRING_EQUAL(tq_script_source(template->filter->self), source);
    CU_ASSERT_STRING_EQUAL(tq_script_source(second->rules.filter->self), source);
    CU_ASSERT(template->allowed.of[TQ_USER].count == 1 &&
              template->defaults.each.of[TQ_MILLICORES] == 2000);
    CU_ASSERT(spans[TQ_BOUNDED_PRIORITY].least == -5 && !spans[TQ_BOUNDED_LIMIT_MS].has_most);
    free(texts[0]);
    free(texts[1]);
    tq_config_destroy(first);
    tq_config_destroy(second);
}
