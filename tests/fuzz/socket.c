/* Each line is an operator's request, or else does what its first letter says:
 *   u  the rest is another user's request      r  the server restarts
 *   c, f, t, m, s, n  an attempt completes, fails, times out, lacks memory, stops or loses its node
 */
#include <string.h>

#include "live/server/request_line.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/served.h"

#define MAX_LINES 24

static void ask(bool as_operator, const char *line, size_t length)
{
    size_t weight;
    struct tq_error err;
    json_t *request = tq_weigh_request_line(line, length, &weight, &err) == 0
                          ? tq_read_request_line(line, length, &err)
                          : NULL;
    if (request)
        json_decref(fuzz_server_ask(as_operator, request));
    json_decref(request);
}

static void follow_line(const char *line, size_t length)
{
    static const char letters[] = "cftmsn";
    static const enum tq_outcome outcomes[] = { TQ_OUTCOME_COMPLETED, TQ_OUTCOME_FAILED,
                                                TQ_OUTCOME_TIMEOUT,   TQ_OUTCOME_OUT_OF_MEMORY,
                                                TQ_OUTCOME_CANCELLED, TQ_OUTCOME_NODE_FAILED };
    const char *letter = memchr(letters, *line, TQ_COUNT_OF(outcomes));
    if (*line == 'u')
        ask(false, line + 1, length - 1);
    else if (*line == 'r' && fuzz_server_is_running())
        fuzz_server_restart();
    else if (letter && fuzz_server_is_running())
        fuzz_server_end_attempt(length, outcomes[letter - letters]);
    else
        ask(true, line, length);
}

static void serve(const struct fuzz_part *parts)
{
    fuzz_server_stop();
    const char *line = parts[0].text, *end = line + parts[0].size;
    for (int count = 0; line < end && count < MAX_LINES; count++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        follow_line(line, (size_t)(next - line));
        line = next;
    }
    fuzz_server_stop();
}

int fuzz_socket(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, serve);
}
