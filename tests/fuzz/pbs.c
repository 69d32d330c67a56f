/* Parts: qsub's flags; the script; qalter's flags for that job. */
#include <string.h>

#include "live/job.h"
#include "live/pbs/flags.h"
#include "live/pbs/ids.h"
#include "live/pbs/script.h"
#include "live/pbs/translate.h"
#include "tests/fuzz/fuzz.h"

static void open_draft(struct tq_pbs_draft *draft)
{
    tq_pbs_draft_open(draft);
    draft->directory = draft->home = fuzz_folder();
    draft->host = draft->server = "head";
    draft->user = "ann";
    draft->shell = "/bin/sh";
    draft->site = json_pack("{s:[s, s, s], s:[{s:s}]}", "features", "ib", "a100", "GM", "licences",
                            "name", "matlab");
}

static int read_flags(struct tq_pbs_draft *draft, const char *flags, bool is_qalter)
{
    const char *fault;
    struct tq_pbs_words words = {
        .items = tq_pbs_split_words(draft, tq_pbs_print(draft, "qsub %s", flags), &fault),
        .is_qalter = is_qalter,
    };
    while (words.items && words.items[words.count])
        words.count++;
    if (!words.items || tq_pbs_read_flags(draft, &words) != 0)
        return -1;
    struct tq_pbs_id id;
    for (int i = 0; i < words.operand_count; i++)
        (void)tq_pbs_parse_id(words.operands[i], strlen(words.operands[i]), &id);
    return 0;
}

static void submit(struct tq_pbs_draft *draft)
{
    struct tq_error err;
    json_t *empty = json_pack("{s:{}, s:s, s:O*}", "job", "directory", draft->directory, "indices",
                              draft->indices);
    json_t *request = json_pack("{s:O, s:O, s:o}", "changes", draft->job, "environment",
                                draft->environment, "pbs", tq_pbs_stored_attributes(draft));
    json_t *submission = tq_submission_modified(empty, request, &err);
    if (submission)
        tq_live_job_destroy(tq_live_job_read(submission, &err));
    json_decref(submission);
    json_decref(request);
    json_decref(empty);
    draft->refusal.kind = TQ_REFUSED_REJECTED;
    tq_pbs_explain_rejection(draft);
}

static void alter(const struct tq_pbs_draft *submitted, const char *flags)
{
    struct tq_pbs_draft draft;
    open_draft(&draft);
    json_object_update_new(draft.attributes, tq_pbs_stored_attributes(submitted));
    tq_pbs_put(draft.attributes, "Job_Name", "job");
    draft.script = submitted->script;
    if (read_flags(&draft, flags, true) == 0)
        (void)tq_pbs_translate(&draft, false);
    tq_pbs_draft_close(&draft);
}

static int read_script(struct tq_pbs_draft *draft, struct fuzz_part script)
{
    if (!script.text) {
        draft->script = (struct tq_span){ "true\n", strlen("true\n") };
        return 0;
    }
    return tq_pbs_load_script(draft, fuzz_file("job.sh", script)) == 0
               ? tq_pbs_read_directives(draft, "job.sh", "#PBS")
               : -1;
}

static void translate(const struct fuzz_part *parts)
{
    struct tq_pbs_draft draft;
    open_draft(&draft);
    tq_pbs_put(draft.attributes, "Job_Name", "job");
    if (read_script(&draft, parts[1]) == 0 && read_flags(&draft, parts[0].text, false) == 0 &&
        tq_pbs_translate(&draft, true) == 0) {
        submit(&draft);
        if (parts[2].text)
            alter(&draft, parts[2].text);
    }
    tq_pbs_draft_close(&draft);
}

int fuzz_pbs(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, translate);
}
