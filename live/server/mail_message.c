#include "live/server/mail_message.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "config/text_stream.h"
#include "config/utf8.h"
#include "core/base/units.h"

#define MOST_ADDRESSES 20
#define MOST_ADDRESS_LENGTH 254
#define MOST_LINE_LENGTH 900

static bool is_address(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(i ? "._+-=@" : "_", text[i]))
            return false;
    return length && length <= MOST_ADDRESS_LENGTH;
}

bool tq_add_mail_addresses(json_t *addresses, const char *list)
{
    for (int count = 0; count < MOST_ADDRESSES; count++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        if (!is_address(list, length))
            return false;
        json_array_append_new(addresses, json_stringn(list, length));
        list += length + strspn(list + length, " ");
        if (*list != ',')
            return !*list;
        list++;
    }
    return false;
}

void tq_mail_subject(char subject[TQ_MAIL_SUBJECT_SIZE], const json_t *job, const char *occasion)
{
    const char *name = tq_json_get_text(job, "name", "");
    const char *news = strcmp(occasion, "begin") == 0 ? "began"
                       : strcmp(occasion, "end") == 0 ? "ended"
                                                      : "was aborted";
    const char *outcome = tq_json_get_text(job, "outcome", "");
    snprintf(subject, TQ_MAIL_SUBJECT_SIZE, "Job %" PRId64 "%s%.80s%s %s%s%s",
             tq_json_get_number(job, "id", 0), *name ? " (" : "", name, *name ? ")" : "", news,
             *outcome ? ": " : "", outcome);
    for (char *at = subject; *at; at++)
        if (!isprint((unsigned char)*at))
            *at = '?';
}

/* Each line starts with its label, so none is an escape for mail(1), or ends the message. */
static void put_line(FILE *out, const char *label, const char *text)
{
    if (!text)
        return;
    fprintf(out, "%-12s", label);
    for (size_t i = 0; text[i] && (i < MOST_LINE_LENGTH || tq_utf8_is_following(text[i])); i++)
        fputc(iscntrl((unsigned char)text[i]) ? '?' : text[i], out);
    fputc('\n', out);
}

static void put_number(FILE *out, const char *label, int64_t number)
{
    if (number != TQ_NO_TIME)
        fprintf(out, "%-12s%" PRId64 "\n", label, number);
}

static void put_date(FILE *out, const char *label, int64_t time_ms)
{
    char text[64];
    struct tm parts;
    if (time_ms != TQ_NO_TIME && localtime_r(&(time_t){ time_ms / TQ_SECOND_MS }, &parts) &&
        strftime(text, sizeof text, "%F %T %z", &parts))
        put_line(out, label, text);
}

static void put_body(FILE *out, const char *server_name, const json_t *job)
{
    fprintf(out, "%-12s%" PRId64 ".%s\n", "Job:", tq_json_get_number(job, "id", 0), server_name);
    put_line(out, "Name:", tq_json_get_text(job, "name", NULL));
    put_line(out, "User:", tq_json_get_text(job, "user", NULL));
    put_line(out, "Queue:", tq_json_get_text(job, "queue", NULL));
    put_line(out, "Nodes:", tq_json_get_text(job, "nodes", NULL));
    put_date(out, "Submitted:", tq_json_get_number(job, "submit_ms", TQ_NO_TIME));
    put_date(out, "Started:", tq_json_get_number(job, "start_ms", TQ_NO_TIME));
    put_date(out, "Ended:", tq_json_get_number(job, "end_ms", TQ_NO_TIME));
    put_line(out, "Outcome:", tq_json_get_text(job, "outcome", NULL));
    put_number(out, "Exit code:", tq_json_get_number(job, "exit_code", TQ_NO_TIME));
    put_number(out, "Signal:", tq_json_get_number(job, "signal", TQ_NO_TIME));
    put_line(out, "Message:", tq_json_get_text(job, "message", NULL));
}

char *tq_mail_message(const json_t *addresses, const char *server_name, const json_t *job,
                      const char *occasion)
{
    char subject[TQ_MAIL_SUBJECT_SIZE], *message = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&message, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < json_array_size(addresses); i++)
        fprintf(out, "%s%s", i ? ",\n " : "To: ", json_string_value(json_array_get(addresses, i)));
    tq_mail_subject(subject, job, occasion);
    fprintf(out,
            "\nSubject: %s\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
            "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n",
            subject);
    put_body(out, server_name, job);
    if (fclose(out) == 0)
        return message;
    free(message);
    return NULL;
}
