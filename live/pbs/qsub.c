#include <ctype.h>
#include <nettle/base64.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/pbs/commands.h"
#include "live/pbs/flags.h"
#include "live/pbs/ids.h"
#include "live/pbs/interactive.h"
#include "live/pbs/script.h"
#include "live/pbs/submitter.h"
#include "live/pbs/translate.h"
#include "workloads/log_text.h"

#define MAX_UMASK 0777
#define MAX_STORED_ARGUMENTS 1000
/* As PBS Pro's qsub has it, for a job that ended with no status of its own. */
#define EXIT_JOB_DELETED 3

static const char help[] =
    "Usage: qsub [FLAG...] [SCRIPT | - | -- PROGRAM [ARGUMENT...]]\n"
    "Submit a job, and print its id.\n"
    "\n"
    "  -a [[MM]DD]hhmm     Hold it until then\n"
    "  -A ACCOUNT          The account that is charged\n"
    "  -d FOLDER           Where it starts; by default your home\n"
    "  -e PATH             Where its errors go\n"
    "  -F WORDS            The script's arguments\n"
    "  -h                  Hold it until qrls\n"
    "  -I [-x COMMAND]     Run a shell, or the command, on this terminal\n"
    "  -j oe               Join its errors to its output\n"
    "  -J 1-100:5          An array, by a range and a step\n"
    "  -l NAME=VALUE,...   Resources: nodes=2:ib:ppn=4:gpus=1, procs=8, mem=4gb,\n"
    "                      pmem=1gb, select=2:ncpus=4:mem=8gb, place=scatter,\n"
    "                      walltime=1:30:00\n"
    "  -m abef             Send mail on abort, begin, end or failure\n"
    "  -M USERS            Send it to them\n"
    "  -n                  Take whole nodes\n"
    "  -N NAME             Its name\n"
    "  -o PATH             Where its output goes\n"
    "  -p PRIORITY         From -1024 to 1023\n"
    "  -q QUEUE            Its queue\n"
    "  -r n                Never run it again\n"
    "  -S SHELL            What runs the script\n"
    "  -t 1-9,20%4         An array, four at a time\n"
    "  -v A,B=VALUE        Pass these variables\n"
    "  -V                  Pass all variables\n"
    "  -W block=true       Wait, and exit as the job does\n"
    "  -W depend=KIND:ID   Wait for other jobs: afterok, afternotok, afterany or\n"
    "                      after, as in afterok:17:18\n"
    "  -W login_shell=y|n  Read your profile first; by default only for a script\n"
    "                      that calls module\n"
    "  -z                  Print no id\n"
    "      --help          Give this help list\n"
    "      --version       Print twinq's version\n"
    "\n"
    "Flags may also stand in the script, after #PBS. docs/qsub.md has them all.\n";

struct submission {
    struct tq_pbs_draft draft;
    struct tq_pbs_words words;
    const char *script_path; /* NULL for standard input */
    const char *command;     /* for a shell, of -x or after "--"; or NULL */
    struct tq_pbs_terminal *terminal;
};

static int read_operands(struct submission *submission, const struct tq_pbs_draft *flags)
{
    struct tq_pbs_draft *draft = &submission->draft;
    const struct tq_pbs_words *words = &submission->words;
    if (tq_pbs_is_on(flags, "-x") && !words->after_dashes) {
        if (words->operand_count == 0)
            return tq_pbs_fault(draft, NULL, "-x needs a command");
        submission->command = words->operands[0];
        for (int i = 1; i < words->operand_count; i++)
            submission->command =
                tq_pbs_print(draft, "%s %s", submission->command, words->operands[i]);
    } else if (words->operand_count + (words->after_dashes != NULL) > 1) {
        return tq_pbs_fault(draft, NULL,
                            "\"%.60s\" is one word too many; a script's arguments go after -F",
                            words->operand_count > 1 ? words->operands[1] : "--");
    } else if (words->after_dashes) {
        submission->command = tq_pbs_quote_words(draft, words->after_dashes);
    } else if (words->operand_count == 1 && strcmp(words->operands[0], "-") != 0) {
        submission->script_path = words->operands[0];
    }
    if (submission->command && !tq_pbs_is_utf8(submission->command))
        return tq_pbs_fault(draft, NULL, "the command is not UTF-8");
    return 0;
}

static int read_script(struct submission *submission, const struct tq_pbs_draft *flags)
{
    const char *path = submission->script_path, *prefix = tq_pbs_attribute(flags, "-C");
    if (submission->command || (!path && tq_pbs_is_on(flags, "interactive")))
        return 0;
    if (!prefix)
        prefix = getenv("PBS_DPREFIX");
    if (tq_pbs_load_script(&submission->draft, path) != 0)
        return -1;
    return tq_pbs_read_directives(&submission->draft, path ? path : "standard input",
                                  prefix ? prefix : "#PBS");
}

/* The command line is read twice: to find the script, and then over its directives. Returns 1 if
 * there is nothing more to do. */
static int read_all_flags(struct submission *submission)
{
    struct tq_pbs_draft first;
    tq_pbs_draft_open(&first);
    int status = tq_pbs_read_flags(&first, &submission->words);
    submission->draft.refusal = first.refusal;
    if (status == 0 && tq_pbs_answers_question(&first, help))
        status = 1;
    if (status == 0 &&
        (read_operands(submission, &first) != 0 || read_script(submission, &first) != 0))
        status = -1;
    tq_pbs_draft_close(&first);
    return status == 0 ? tq_pbs_read_flags(&submission->draft, &submission->words) : status;
}

static void name_after_script(struct submission *submission)
{
    struct tq_pbs_draft *draft = &submission->draft;
    const char *path = submission->script_path ? submission->script_path : "STDIN";
    char *name = tq_pbs_copy(draft, tq_log_span(basename(path)));
    bool is_utf8 = tq_pbs_is_utf8(name);
    for (char *at = name; *at; at++)
        if ((unsigned char)*at > 127 ? !is_utf8 : !isgraph((unsigned char)*at))
            *at = '_';
    tq_pbs_put(draft->attributes, "Job_Name", name);
    tq_pbs_put(draft->job, "name", name);
}

static void note_origin(struct submission *submission)
{
    struct tq_pbs_draft *draft = &submission->draft;
    char *arguments =
        tq_pbs_copy(draft, tq_log_span(tq_pbs_quote_words(draft, submission->words.items + 1)));
    if (strlen(arguments) > MAX_STORED_ARGUMENTS)
        memcpy(arguments + MAX_STORED_ARGUMENTS - strlen("..."), "...", sizeof "...");
    tq_json_put_text(draft->attributes, "submit_args", arguments);
    tq_json_put_text(draft->attributes, "submit_host", draft->host);
}

static int choose_program(struct submission *submission)
{
    struct tq_pbs_draft *draft = &submission->draft;
    if (tq_pbs_is_on(draft, "interactive")) {
        submission->terminal = tq_pbs_terminal_open(draft, submission->command);
        return submission->terminal ? 0 : -1;
    }
    if (tq_pbs_is_on(draft, "-x"))
        return tq_pbs_fault(draft, "-x", "it goes with -I");
    if (submission->command) {
        tq_pbs_warn(draft, "Shell_Path_List", "it is ignored, since no script runs");
        tq_pbs_put(draft->attributes, "executable", submission->command);
    }
    return 0;
}

static int find_umask(struct tq_pbs_draft *draft, long *mask)
{
    const char *given = tq_pbs_attribute(draft, "umask");
    char *end;
    *mask = umask(0);
    umask((mode_t)*mask);
    if (!given)
        return 0;
    *mask = strtol(given, &end, 8);
    if (!tq_is_digit(*given) || *end || *mask > MAX_UMASK)
        return tq_pbs_fault(draft, "umask", "use an octal number, such as 022");
    return 0;
}

static json_t *without_nulls(json_t *object)
{
    const char *key;
    json_t *value, *kept = json_object();
    json_object_foreach(object, key, value)
    {
        if (!json_is_null(value))
            json_object_set(kept, key, value);
    }
    return kept;
}

static json_t *in_base64(struct tq_span bytes)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *text = tq_pbs_needed(malloc(length));
    base64_encode_raw(text, bytes.length, (const uint8_t *)bytes.text);
    json_t *value = json_stringn_nocheck(text, length);
    free(text);
    return value;
}

static int send_job(struct submission *submission, long mask, int64_t *id)
{
    struct tq_pbs_draft *draft = &submission->draft;
    bool has_script = draft->script.length > 0 && !submission->terminal;
    json_t *request =
        json_pack("{s:s, s:{s:o, s:s, s:o, s:i, s:o*, s:O*, s:o}}", "op", "submit", "submission",
                  "job", without_nulls(draft->job), "directory", draft->directory, "environment",
                  without_nulls(draft->environment), "umask", (int)mask, "script",
                  has_script ? in_base64(draft->script) : NULL, "indices", draft->indices, "pbs",
                  tq_pbs_stored_attributes(draft));
    json_t *reply = tq_pbs_send(draft, request);
    if (!reply)
        return -1;
    *id = tq_json_get_number(reply, "id", 0);
    json_decref(reply);
    return 0;
}

static int submit(struct submission *submission, int64_t *id)
{
    struct tq_pbs_draft *draft = &submission->draft;
    int64_t patience_s = tq_log_count(tq_log_span(tq_json_get_text(draft->attributes, "-b", "0")));
    long mask;
    if (patience_s < 0)
        return tq_pbs_fault(draft, "-b", "use a number of seconds");
    if (!tq_pbs_attribute(draft, "Job_Name"))
        name_after_script(submission);
    if (tq_pbs_find_submitter(draft) != 0 || find_umask(draft, &mask) != 0 ||
        choose_program(submission) != 0 || tq_pbs_reach_server(draft, patience_s) != 0 ||
        tq_pbs_translate(draft, true) != 0)
        return -1;
    note_origin(submission);
    return send_job(submission, mask, id);
}

static int await_end(int64_t id, const char *label)
{
    bool is_gone = false;
    json_t *job;
    for (int wait_ms = 0; !(job = tq_pbs_finished_job(id, &is_gone)) && !is_gone;)
        poll(NULL, 0, wait_ms = tq_pbs_next_wait_ms(wait_ms));
    const char *outcome = tq_json_get_text(job, "outcome", "no longer known");
    int64_t signal = tq_json_get_number(job, "signal", 0);
    int status = (int)(signal > 0 ? 128 + signal : tq_json_get_number(job, "exit_code", -1));
    bool is_own =
        strcmp(outcome, "completed") == 0 || (strcmp(outcome, "failed") == 0 && status > 0);
    if (!is_own)
        tq_pbs_say("job %s ended: %s", label, tq_json_get_text(job, "message", outcome));
    json_decref(job);
    return is_own ? (int)tq_max(status, 0) : EXIT_JOB_DELETED;
}

static int run(struct submission *submission)
{
    struct tq_pbs_draft *draft = &submission->draft;
    int64_t id = 0;
    int status = read_all_flags(submission);
    if (status > 0)
        return 0;
    if (status == 0)
        status = submit(submission, &id);
    tq_client_close(draft->client);
    tq_pbs_tell_warnings(draft->warnings);
    if (status != 0) {
        tq_pbs_explain_rejection(draft);
        return tq_pbs_report(&draft->refusal, NULL);
    }
    struct tq_pbs_text label =
        tq_pbs_format_id(id, tq_pbs_is_array(draft), TQ_PBS_NO_INDEX, draft->server);
    if (submission->terminal)
        return tq_pbs_terminal_attend(submission->terminal, id, label.text);
    if (!tq_pbs_is_on(draft, "-z"))
        puts(label.text);
    if (!tq_pbs_is_on(draft, "block"))
        return 0;
    fflush(stdout);
    return await_end(id, label.text);
}

int tq_qsub_command(int argc, char **argv)
{
    struct submission submission = { .words = { .count = argc, .items = argv } };
    tq_pbs_draft_open(&submission.draft);
    int status = run(&submission);
    tq_pbs_terminal_close(submission.terminal);
    tq_pbs_draft_close(&submission.draft);
    return status;
}
