#include "workloads/csv_field.h"

#include <string.h>

/* Looks past apostrophes, so that text which already seems guarded is guarded again and the reader
 * can always take exactly one off. */
static bool needs_guard(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length && (text[at] == '\'' || text[at] == ' '))
        at++;
    return at < length && strchr("=+-@\t\r\n", text[at]);
}

bool tq_csv_is_guarded(const char *field, size_t length)
{
    return length > 0 && field[0] == '\'' && needs_guard(field + 1, length - 1);
}

/* Unquoted, spaces at either end would be trimmed, and `#` could begin a comment. */
static bool needs_quotes(const char *text, size_t length)
{
    return text[strcspn(text, ",;\"\t\r\n")] || text[0] == '#' || text[0] == ' ' ||
           text[length - 1] == ' ';
}

void tq_csv_write_text(FILE *out, const char *text)
{
    size_t length = strlen(text);
    if (length == 0)
        return;
    bool is_quoted = needs_quotes(text, length);
    if (is_quoted)
        putc_unlocked('"', out);
    if (needs_guard(text, length))
        putc_unlocked('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(*text, out);
    }
    if (is_quoted)
        putc_unlocked('"', out);
}
