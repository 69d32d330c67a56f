/* twinq inspect: describes a trace. */
#include <string.h>

#include "analysis/digest.h"
#include "analysis/survey.h"
#include "analysis/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"

enum {
    OPTION_JSON = 0x300,
    OPTION_SHA256,
};

struct inspection {
    struct tq_site_options site;
    struct tq_trace_options trace;
    struct tq_draw_options draw;
    bool json, hashes;
    struct tq_digest digest;
    struct tq_inputs inputs;
    struct tq_survey *survey;
    struct tq_output *output;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    struct inspection *inspection = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &inspection->site;
        state->child_inputs[1] = &inspection->trace;
        state->child_inputs[2] = &inspection->draw;
        return 0;
    case OPTION_JSON:
        inspection->json = true;
        return 0;
    case OPTION_SHA256:
        inspection->hashes = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp inspect_argp = {
    .options =
        (const struct argp_option[]){
            { "json", OPTION_JSON, NULL, 0, "Print the description as JSON", 0 },
            { "sha256", OPTION_SHA256, NULL, 0, "Also give the SHA-256 of each file, unpacked", 0 },
            { 0 },
        },
    .parser = parse_option,
    .doc = "Describe a trace: its span, load, jobs, tasks and users, and the rows dropped and "
           "mended.\v" TQ_TRACE_HELP "The load is measured against the site's nodes, else --cores, "
           "else the size that the trace states.",
    .children =
        (const struct argp_child[]){
            { &tq_site_argp, 0, "The site:", 1 },
            { &tq_trace_argp, 0, "The trace:", 2 },
            { &tq_draw_argp, 0, "A replicate in place of the trace:", 3 },
            { 0 },
        },
};

static void write_text(const struct inspection *inspection, FILE *out)
{
    tq_survey_write_text(inspection->survey, tq_trace_short_name(inspection->trace.path), out);
    for (size_t i = 0; i < inspection->digest.files.count; i++) {
        const struct tq_digested_file *file = &inspection->digest.files.items[i];
        tq_write_paragraph(out, "SHA-256", "%s %s", file->sha256,
                           tq_show_name(tq_trace_short_name(file->path)).text);
    }
}

static json_t *to_json(const struct inspection *inspection)
{
    json_t *survey = tq_survey_json(inspection->survey);
    if (!inspection->hashes)
        return survey;
    json_t *files = json_array();
    for (size_t i = 0; i < inspection->digest.files.count; i++) {
        const struct tq_digested_file *file = &inspection->digest.files.items[i];
        files = tq_json_append(
            files, json_pack("{so ss}", "path", tq_json_text(file->path), "sha256", file->sha256));
    }
    return tq_json_set(survey, "files", files);
}

static int inspect(struct inspection *inspection, struct tq_error *err)
{
    struct tq_inputs *inputs = &inspection->inputs;
    inspection->trace.is_only_described = true;
    if (inspection->hashes)
        inspection->trace.read.observer = tq_digest_start(&inspection->digest);
    if (tq_inputs_load(&inspection->site, &inspection->trace, &inspection->draw, inputs, err) < 0)
        return -1;
    inspection->survey = tq_survey_create_under(inputs->trace, inputs->config, err);
    inspection->output = inspection->survey ? tq_output_open("-", err) : NULL;
    if (!inspection->output)
        return -1;
    FILE *out = tq_output_stream(inspection->output);
    if (!inspection->json)
        write_text(inspection, out);
    else if (tq_json_write(to_json(inspection), out, err) < 0)
        return -1;
    return tq_output_commit(inspection->output, err);
}

int tq_inspect_command(int argc, char **argv)
{
    struct inspection inspection = { 0 };
    struct tq_error err;
    int status = argp_parse(&inspect_argp, argc, argv, 0, NULL, &inspection) == 0
                     ? inspect(&inspection, &err)
                     : tq_out_of_memory(&err);
    tq_output_destroy(inspection.output);
    tq_survey_destroy(inspection.survey);
    tq_digest_free(&inspection.digest);
    tq_inputs_free(&inspection.inputs);
    tq_site_options_free(&inspection.site);
    return status < 0 ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
