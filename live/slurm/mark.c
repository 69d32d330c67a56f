#include "live/slurm/mark.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

#include "workloads/log_text.h"

#define STEM "twinq#"
#define TOO_MANY_REQUESTS 1000000000
#define KEY "AdminComment="

__asm__(".pushsection .rodata\n"
        ".globl tq_job_submit_script\n"
        "tq_job_submit_script: .incbin \"live/slurm/job_submit.lua\"\n"
        ".byte 0\n"
        ".popsection");
extern const char tq_job_submit_script[];

/* By enum tq_mark_state. */
static const char *const states[] = {
    "", "queued", "refused", "held by its owner", "held by an operator", "sent by the server", NULL
};

static struct tq_slurm_mark mark_in(const char *comment)
{
    const char *stem = strstr(comment, STEM);
    struct tq_span rest = tq_log_span(stem ? stem + strlen(STEM) : "");
    int64_t count = tq_log_count(tq_log_cut(&rest, ':'));
    int state = tq_log_find(tq_span_trim(tq_log_cut(&rest, ';')), states);
    if (count < 0 || state <= 0)
        return (struct tq_slurm_mark){ .text = "" };
    return (struct tq_slurm_mark){ .state = (enum tq_mark_state)state,
                                   .count = count,
                                   .text = rest.length ? rest.text + strspn(rest.text, " ") : "" };
}

struct tq_slurm_mark tq_slurm_mark_of(const struct tq_slurm_listed_job *job)
{
    struct tq_slurm_mark mark = mark_in(job->admin_comment), asked = mark_in(job->comment);
    if (asked.count <= mark.count || asked.count >= TOO_MANY_REQUESTS || mark.state == TQ_MARK_OWN)
        return mark;
    if (mark.state != TQ_MARK_NONE && mark.state != TQ_MARK_HELD_BY_OPERATOR)
        mark.state = asked.state == TQ_MARK_HELD_BY_OWNER ? asked.state : TQ_MARK_QUEUED;
    return (struct tq_slurm_mark){ mark.state, asked.count, asked.text, true };
}

bool tq_slurm_is_steered(const struct tq_slurm_listed_job *job)
{
    return fnmatch("twinq-[0-9a-f]*-[0-9]*", job->reservation, 0) == 0;
}

static size_t length_before_mark(const char *comment)
{
    const char *stem = strstr(comment, STEM);
    return stem ? (size_t)(stem - comment) - (stem > comment && stem[-1] == ' ') : strlen(comment);
}

bool tq_slurm_word_comment(const struct tq_slurm_listed_job *job, char word[TQ_MARK_WORD_SIZE])
{
    return mark_in(job->comment).state != TQ_MARK_NONE &&
           snprintf(word, TQ_MARK_WORD_SIZE, "Comment=%.*s", (int)length_before_mark(job->comment),
                    job->comment) < TQ_MARK_WORD_SIZE;
}

bool tq_slurm_word_mark(const struct tq_slurm_listed_job *job, struct tq_slurm_mark mark,
                        char word[TQ_MARK_WORD_SIZE])
{
    const char *comment = job->admin_comment;
    size_t kept = length_before_mark(comment);
    int length = snprintf(word, TQ_MARK_WORD_SIZE, KEY "%.*s",
                          (int)tq_min((int64_t)kept, TQ_MARK_WORD_SIZE - 500), comment);
    if (mark.state != TQ_MARK_NONE)
        snprintf(word + length, TQ_MARK_WORD_SIZE - (size_t)length,
                 "%s" STEM "%" PRId64 ": %s%s%.400s", kept ? " " : "", mark.count,
                 states[mark.state], *mark.text ? "; " : "", mark.text);
    for (char *at = word + length; *at; at++) /* scontrol would print them raw */
        if (iscntrl((unsigned char)*at))
            *at = '?';
    return strcmp(word + strlen(KEY), comment) != 0;
}

int64_t tq_handback_time_ms(const char *state_folder)
{
    char path[PATH_MAX + sizeof TQ_HANDBACK_FILE];
    struct stat file;
    snprintf(path, sizeof path, "%s/" TQ_HANDBACK_FILE, state_folder);
    return stat(path, &file) == 0
               ? tq_max(file.st_mtim.tv_sec * TQ_SECOND_MS + file.st_mtim.tv_nsec / 1000000, 1)
               : 0;
}

void tq_slurm_write_job_submit(const struct tq_name_list *partitions, FILE *out)
{
    static const char opening[] = "local managed = {";
    const char *list = strstr(tq_job_submit_script, opening) + strlen(opening);
    fwrite(tq_job_submit_script, 1, (size_t)(list - tq_job_submit_script), out);
    for (size_t i = 0; i < partitions->count; i++) {
        fputs(i ? ", \"" : " \"", out);
        for (const unsigned char *at = (const unsigned char *)partitions->names[i]; *at; at++)
            fprintf(out, isprint(*at) && !strchr("\"\\", *at) ? "%c" : "\\%03d", *at);
        fputs(i + 1 < partitions->count ? "\"" : "\" ", out);
    }
    fputs(list, out);
}
