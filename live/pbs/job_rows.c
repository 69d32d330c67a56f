#include "live/pbs/job_rows.h"

#include <inttypes.h>
#include <string.h>

#include "config/utf8.h"
#include "core/base/units.h"
#include "live/pbs/job_sheet.h"
#include "live/pbs/job_view.h"
#include "live/pbs/sheet.h"
#include "live/pbs/text.h"

#define ABSENT " -- "
#define NAME_WIDTH 16
#define HOSTS_WIDTH 76

static const char narrow_header[] =
    "Job ID                    Name             User            Time Use S Queue\n"
    "------------------------- ---------------- --------------- -------- - -----\n";

static const char wide_header[] =
    "                                                                "
    "                  Req'd       Req'd       Elap\n"
    "Job ID                  Username    Queue    Jobname          SessID"
    "  NDS   TSK   Memory      Time    S   Time\n"
    "----------------------- ----------- -------- ---------------- ------"
    " ----- ------ --------- --------- - ---------\n";

static void begin(struct tq_pbs_listing *listing)
{
    if (listing->has_begun)
        return;
    listing->has_begun = true;
    if (listing->layout == TQ_PBS_NARROW)
        fputs(narrow_header, listing->out);
    if (listing->layout == TQ_PBS_WIDE)
        fprintf(listing->out, "\n%s: \n%s", listing->server, wide_header);
    if (listing->layout == TQ_PBS_XML)
        fputs("<?xml version=\"1.0\"?>\n<Data>", listing->out);
}

static void print_column(FILE *out, const char *text, int width)
{
    tq_pbs_print_cell(out, *text ? text : "--", -width);
    fputc(' ', out);
}

/* Names tend to differ at their ends. */
static void print_end_of_name(FILE *out, const char *name)
{
    if (tq_pbs_count_characters(name) <= NAME_WIDTH) {
        print_column(out, name, NAME_WIDTH);
        return;
    }
    fputs("...", out);
    const char *end = name + strlen(name);
    for (int kept = 0; kept < NAME_WIDTH - 3;)
        kept += !tq_utf8_is_following(*--end);
    print_column(out, end, NAME_WIDTH - 3);
}

static void print_narrow(const struct tq_pbs_listing *listing, const json_t *job)
{
    FILE *out = listing->out;
    char state = tq_pbs_state(job);
    int64_t cpu_ms = tq_json_get_number(json_object_get(job, "used"), "cpu_ms", 0);
    bool has_run = strchr("RSEC", state) && json_object_get(job, "start_ms");
    print_column(out, tq_pbs_job_id(job, listing->server).text, 25);
    print_end_of_name(out, tq_json_get_text(job, "name", ""));
    print_column(out, tq_json_get_text(job, "user", ""), 15);
    fprintf(out, "%8s %c ", has_run ? tq_pbs_format_duration(cpu_ms).text : "0", state);
    tq_pbs_print_cell(out, tq_pbs_queue(job), -15);
    fputc('\n', out);
}

static struct tq_pbs_text memory_text(int64_t size_mib, char unit)
{
    struct tq_pbs_text size = { ABSENT };
    if (size_mib > 0 && !unit)
        return tq_pbs_format_size(size_mib);
    if (size_mib > 0)
        snprintf(size.text, sizeof size.text, "%" PRId64 "%s",
                 tq_divide_up(size_mib, unit == 'G' ? 1024 : 8), unit == 'G' ? "gb" : "mw");
    return size;
}

static struct tq_pbs_text duration_text(int64_t duration_ms)
{
    return duration_ms == TQ_NO_TIME ? (struct tq_pbs_text){ ABSENT }
                                     : tq_pbs_format_duration(duration_ms);
}

/* Its lines end before a plus sign. */
static void print_note(const struct tq_pbs_listing *listing, json_t *note, bool wraps)
{
    const char *text = note ? json_string_value(note) : ABSENT;
    fputs(listing->keeps_one_line ? "   " : "\n   ", listing->out);
    while (wraps && !listing->keeps_one_line && strnlen(text, HOSTS_WIDTH + 1) > HOSTS_WIDTH) {
        const char *plus = memrchr(text + 1, '+', HOSTS_WIDTH);
        if (!plus)
            break;
        text = tq_pbs_print_start(listing->out, text, (size_t)(plus - text));
        fputs("\n   ", listing->out);
    }
    tq_pbs_print_text(listing->out, text);
    json_decref(note);
}

static void print_wide(const struct tq_pbs_listing *listing, const json_t *job)
{
    FILE *out = listing->out;
    const json_t *request = json_object_get(job, "request");
    char state = tq_pbs_state(job);
    int64_t ran_ms = tq_json_get_number(json_object_get(job, "used"), "ran_ms", 0);
    bool is_under_way = strchr("RSE", state) && !json_object_get(job, "indices");
    char pid[TQ_NUMBER_TEXT_SIZE] = ABSENT;
    if (json_object_get(job, "pid"))
        tq_format_integer(pid, tq_json_get_number(job, "pid", 0));
    print_column(out, tq_pbs_job_id(job, listing->server).text, 22);
    fputc(' ', out);
    print_column(out, tq_json_get_text(job, "user", ""), 11);
    print_column(out, tq_pbs_queue(job), 8);
    print_column(out, tq_json_get_text(job, "name", ""), NAME_WIDTH);
    fprintf(out, "%6s %5" PRId64 " %6" PRId64 " %9s %9s %c %9s", pid,
            tq_json_get_number(request, "vnodes", 1), tq_pbs_cores(job),
            memory_text(tq_json_get_number(request, "memory_mib", 0), listing->size_unit).text,
            duration_text(tq_pbs_walltime_ms(job)).text, state,
            duration_text(is_under_way ? ran_ms : TQ_NO_TIME).text);
    if (listing->shows_nodes)
        print_note(listing, tq_pbs_exec_host(job), true);
    if (listing->shows_comments)
        print_note(listing, tq_pbs_comment(job), false);
    fputc('\n', out);
}

static void print_attributes(const struct tq_pbs_listing *listing, json_t *job)
{
    FILE *out = listing->out;
    struct tq_pbs_text id = tq_pbs_job_id(job, listing->server);
    json_t *sheet = tq_pbs_job_sheet(job, listing->server);
    if (listing->layout == TQ_PBS_XML) {
        fputs("<Job><Job_Id>", out);
        tq_pbs_print_xml(out, id.text);
        fputs("</Job_Id>", out);
        tq_sheet_print_xml(out, sheet);
        fputs("</Job>", out);
    } else {
        fprintf(out, "Job Id: %s\n", id.text);
        tq_sheet_print(out, sheet, 4, !listing->keeps_one_line);
    }
    json_decref(sheet);
}

void tq_pbs_list_job(struct tq_pbs_listing *listing, json_t *job)
{
    begin(listing);
    if (listing->layout == TQ_PBS_NARROW)
        print_narrow(listing, job);
    else if (listing->layout == TQ_PBS_WIDE)
        print_wide(listing, job);
    else
        print_attributes(listing, job);
}

void tq_pbs_end_listing(struct tq_pbs_listing *listing)
{
    if (listing->layout != TQ_PBS_XML)
        return;
    begin(listing);
    fputs("</Data>\n", listing->out);
}
