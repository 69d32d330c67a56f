#include <nettle/base64.h>

#include "live/pbs/commands.h"
#include "live/pbs/flags.h"
#include "live/pbs/ids.h"
#include "live/pbs/submitter.h"
#include "live/pbs/translate.h"
#include "workloads/log_text.h"

static const char help[] =
    "Usage: qalter FLAG... ID...\n"
    "Change jobs. Each gets all of the changes, or none.\n"
    "\n"
    "  -h uos|n       Set these holds, and release the others; n releases all\n"
    "  -t %N          Let N members of an array run at once\n"
    "      --help     Give this help list\n"
    "      --version  Print twinq's version\n"
    "\n"
    "It also takes these flags of qsub: -a -A -e -j -k -K -l -m -M -n -N -o -p -P\n"
    "-q -r -S -v -W. A resource that -l does not name stays as it was.\n"
    "docs/qsub.md has more.\n";

static void recall_script(struct tq_pbs_draft *draft, const char *base64)
{
    size_t length = strlen(base64), size = 0;
    uint8_t *bytes = tq_pbs_needed(tq_arena_alloc(&draft->arena, BASE64_DECODE_LENGTH(length) + 1));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (base64_decode_update(&decoder, &size, bytes, length, base64))
        draft->script = (struct tq_span){ (const char *)bytes, size };
}

/* Of an array only the cap can change, which is PBS Pro's attribute too. */
static int read_cap(struct tq_pbs_draft *draft, const json_t *stored)
{
    static const char name[] = "job_array_request";
    json_t *origin = json_object_get(draft->origins, name);
    const char *value = tq_pbs_attribute(draft, name), *old = tq_json_get_text(stored, name, NULL);
    if (!origin)
        return 0;
    if (value[0] != '%')
        return tq_pbs_fault(draft, name, "only an array's cap can change, as in -t %%5");
    json_object_set(draft->origins, "max_run_subjobs", origin);
    tq_pbs_put(draft->attributes, "max_run_subjobs", value + 1);
    if (old)
        tq_pbs_put(draft->attributes, name,
                   tq_pbs_print(draft, "%.*s%s", (int)strcspn(old, "%"), old, value));
    else
        json_object_del(draft->attributes, name);
    const char *other = tq_json_get_text(stored, "array_indices_submitted", NULL);
    tq_json_put_text(draft->attributes, "array_indices_submitted", other);
    return 0;
}

static int check_alterable(struct tq_pbs_draft *draft, bool is_from_qsub)
{
    static const char *const fixed[] = { "interactive", "block", "umask", NULL };
    for (const char *const *name = fixed; *name; name++)
        if (tq_pbs_is_given(draft, *name))
            return tq_pbs_fault(draft, *name, "only qsub can set it");
    const char *holds = tq_pbs_attribute(draft, "Hold_Types");
    if (holds && strcmp(holds, "n") != 0 && (!*holds || holds[strspn(holds, "uos")]))
        return tq_pbs_fault(draft, "Hold_Types", "use any of u, o and s; or n alone");
    if (!is_from_qsub && (tq_pbs_changes_request(draft) || tq_pbs_changes_outputs(draft) ||
                          tq_pbs_changes_command(draft)))
        return tq_pbs_fault(draft, NULL,
                            "qsub did not submit it, so change that with twinq modify");
    return 0;
}

/* The server would take these for a later attempt, and qstat would then misstate the one that runs.
 */
static int check_unstarted(struct tq_pbs_draft *draft, const json_t *job)
{
    bool changes_launch = tq_pbs_changes_request(draft) || tq_pbs_changes_outputs(draft) ||
                          tq_pbs_changes_command(draft) || json_object_size(draft->variables) > 0 ||
                          tq_pbs_is_given(draft, "Execution_Time");
    if (!changes_launch || tq_json_get_number(json_object_get(job, "instances"), "running", 0) == 0)
        return 0;
    if (!json_object_get(job, "indices"))
        return tq_refuse(
            &draft->refusal, TQ_REFUSED_WRONG_STATE,
            "it has started, so its resources, paths, variables and start cannot change");
    tq_pbs_warn(draft, NULL,
                "the members that have started keep their resources, paths and variables");
    return 0;
}

/* What `new` has otherwise than `old`, with null for what it lacks. */
static json_t *differences(json_t *old, json_t *new)
{
    json_t *changes = json_object(), *value;
    const char *name;
    json_object_foreach(old, name, value)
    {
        if (!json_object_get(new, name))
            json_object_set_new(changes, name, json_null());
    }
    json_object_foreach(new, name, value)
    {
        if (!json_equal(value, json_object_get(old, name)))
            json_object_set(changes, name, value);
    }
    json_decref(new);
    return changes;
}

static int call(struct tq_pbs_draft *draft, json_t *request)
{
    json_t *reply = tq_pbs_send(draft, request);
    if (!reply)
        return -1;
    json_decref(reply);
    return 0;
}

static int modify(struct tq_pbs_draft *draft, int64_t id, json_t *submission)
{
    json_t *stored = json_object_get(submission, "pbs");
    json_t *attributes = stored ? differences(stored, tq_pbs_stored_attributes(draft)) : NULL;
    if (json_object_size(draft->job) + json_object_size(draft->environment) +
            json_object_size(attributes) ==
        0) {
        json_decref(attributes);
        return 0;
    }
    return call(draft, json_pack("{s:s, s:I, s:O, s:O*, s:o*}", "op", "modify", "id",
                                 (json_int_t)id, "changes", draft->job, "environment",
                                 json_object_size(draft->environment) ? draft->environment : NULL,
                                 "pbs", attributes));
}

/* Holds or releases the letters of `these` that `those` lacks. */
static int change_holds(struct tq_pbs_draft *draft, int64_t id, const char *op, const char *these,
                        const char *those)
{
    char letters[sizeof "uos"] = "";
    size_t count = 0;
    for (const char *letter = "uos"; *letter; letter++)
        if (strchr(these, *letter) && !strchr(those, *letter))
            letters[count++] = *letter;
    return count == 0 ? 0
                      : call(draft, json_pack("{s:s, s:I, s:s}", "op", op, "id", (json_int_t)id,
                                              "holds", letters));
}

/* New holds come first and releases last, so the job cannot start half changed. */
static int apply(struct tq_pbs_draft *draft, int64_t id, json_t *submission, const char *held)
{
    const char *wanted = tq_json_get_text(draft->attributes, "Hold_Types", held);
    if (change_holds(draft, id, "hold", wanted, held) != 0)
        return -1;
    if (modify(draft, id, submission) == 0)
        return change_holds(draft, id, "release", held, wanted);
    struct tq_refusal refusal = draft->refusal;
    change_holds(draft, id, "release", wanted, held);
    draft->refusal = refusal;
    return -1;
}

static int alter_found(struct tq_pbs_draft *draft, struct tq_pbs_words *words, int64_t id,
                       const json_t *found)
{
    json_t *submission = json_object_get(found, "submission"), *job = json_object_get(found, "job");
    json_t *stored = json_object_get(submission, "pbs");
    if (tq_json_says(job, "state", "finished"))
        return tq_refuse(&draft->refusal, TQ_REFUSED_WRONG_STATE, "it has finished");
    if (!submission)
        return tq_refuse(&draft->refusal, TQ_REFUSED_NOT_ALLOWED, "it belongs to %s",
                         tq_json_get_text(job, "user", "another user"));
    json_object_update(draft->attributes, stored);
    tq_json_put_text(draft->attributes, "Job_Name", tq_json_get_text(job, "name", NULL));
    recall_script(draft, tq_json_get_text(submission, "script", ""));
    if (tq_pbs_read_flags(draft, words) != 0 || read_cap(draft, stored) != 0 ||
        check_alterable(draft, stored != NULL) != 0 || check_unstarted(draft, job) != 0 ||
        tq_pbs_translate(draft, false) != 0)
        return -1;
    return apply(draft, id, submission, tq_json_get_text(job, "holds", ""));
}

static int alter(struct tq_pbs_draft *draft, struct tq_pbs_words *words, const char *text)
{
    struct tq_pbs_id id;
    if (!tq_pbs_parse_id(text, strlen(text), &id))
        return tq_pbs_fault(draft, NULL, "it is not a job id");
    if (!tq_pbs_is_this_server(id.host, draft->server))
        return tq_refuse(&draft->refusal, TQ_REFUSED_UNKNOWN_JOB, "the only server is %s",
                         draft->server);
    if (id.index != TQ_PBS_NO_INDEX)
        return tq_pbs_fault(draft, NULL, "a whole array can be changed, but not one member");
    if (tq_pbs_find_submitter(draft) != 0)
        return -1;
    json_t *found = tq_client_call(draft->client,
                                   json_pack("{s:s, s:I}", "op", "job", "id", (json_int_t)id.job),
                                   &draft->refusal);
    int status = found ? alter_found(draft, words, id.job, found) : -1;
    json_decref(found);
    return status;
}

static int alter_each(const struct tq_pbs_draft *common, const struct tq_pbs_words *given)
{
    int exit_code = 0;
    for (int i = 0; i < given->operand_count; i++) {
        struct tq_pbs_draft draft;
        struct tq_pbs_words words = *given;
        tq_pbs_draft_open(&draft);
        draft.client = common->client;
        draft.server = common->server;
        int status = alter(&draft, &words, given->operands[i]);
        tq_pbs_tell_warnings(draft.warnings);
        if (status != 0) {
            tq_pbs_explain_rejection(&draft);
            exit_code = tq_pbs_report(&draft.refusal, given->operands[i]);
        }
        tq_pbs_draft_close(&draft);
    }
    return exit_code;
}

static int run(struct tq_pbs_draft *common, struct tq_pbs_words *words)
{
    if (tq_pbs_read_flags(common, words) != 0)
        return tq_pbs_report(&common->refusal, NULL);
    if (tq_pbs_answers_question(common, help))
        return 0;
    for (char **word = words->after_dashes; word && *word; word++)
        words->operands[words->operand_count++] = *word;
    if (words->operand_count == 0 ||
        json_object_size(common->origins) + json_object_size(common->variables) == 0)
        return tq_pbs_bad_usage("it needs a change and a job, as in qalter -l walltime=2:00:00 17");
    if (tq_pbs_reach_server(common, 0) != 0)
        return tq_pbs_report(&common->refusal, NULL);
    return alter_each(common, words);
}

int tq_qalter_command(int argc, char **argv)
{
    struct tq_pbs_words words = { .count = argc, .items = argv, .is_qalter = true };
    struct tq_pbs_draft common;
    tq_pbs_draft_open(&common);
    int status = run(&common, &words);
    tq_client_close(common.client);
    tq_pbs_draft_close(&common);
    return status;
}
