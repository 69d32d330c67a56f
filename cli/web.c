/* twinq web: makes and withdraws sign-ins for the web page. */
#include <argp.h>
#include <inttypes.h>
#include <pwd.h>
#include <string.h>

#include "cli/job_text.h"
#include "cli/live_client.h"
#include "core/base/units.h"

enum {
    OPTION_JSON = 0x100,
    OPTION_TOKEN,
    OPTION_FOR,
    OPTION_METRICS,
    OPTION_SIGN_OUT,
    OPTION_USER,
};

struct arguments {
    bool is_json, wants_token, is_for_metrics, signs_out;
    int64_t life_ms, uid; /* TQ_NO_TIME unless given */
};

static const struct argp_option options[] = {
    { "for", OPTION_FOR, "DURATION", 0, "How long the sign-in lasts (7d; at most 366d)", 0 },
    { "token", OPTION_TOKEN, NULL, 0, "Print only the token, for a program that uses the API", 0 },
    { "metrics", OPTION_METRICS, NULL, 0, "Print a token that can only read /metrics", 0 },
    { "sign-out", OPTION_SIGN_OUT, NULL, 0, "Withdraw all your links and tokens", 0 },
    { "user", OPTION_USER, "NAME", 0, "With --sign-out, for operators: that user's", 0 },
    { "json", OPTION_JSON, NULL, 0, "Print the server's reply as JSON", 0 },
    { 0 },
};

static void check_together(const struct arguments *arguments, struct argp_state *state)
{
    if (!arguments->signs_out && arguments->uid != TQ_NO_TIME)
        argp_error(state, "--user goes with --sign-out; a link is made only for whoever asks");
    if (arguments->signs_out && (arguments->wants_token || arguments->life_ms != TQ_NO_TIME))
        argp_error(state, "--sign-out withdraws all tokens, and makes none");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    const struct passwd *user;
    switch (key) {
    case OPTION_FOR:
        if (!tq_parse_duration(argument, strlen(argument), &arguments->life_ms))
            argp_error(state, "--for takes a duration, such as 8h or 30d");
        return 0;
    case OPTION_USER:
        if ((user = getpwnam(argument)))
            arguments->uid = user->pw_uid;
        else
            argp_error(state, "--user names no user of this machine");
        return 0;
    case OPTION_METRICS:
    case OPTION_TOKEN:
        arguments->is_for_metrics |= key == OPTION_METRICS;
        arguments->wants_token = true;
        return 0;
    case OPTION_SIGN_OUT:
        arguments->signs_out = true;
        return 0;
    case OPTION_JSON:
        arguments->is_json = true;
        return 0;
    case ARGP_KEY_END:
        check_together(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Print a private link that signs you in to the server's web page.\vWhoever has the link "
           "can submit and cancel jobs as you, so keep it to yourself. The server must have been "
           "started with --web.",
};

static void print_reply(const struct arguments *arguments, const json_t *reply)
{
    int64_t count = tq_json_get_number(reply, "count", 0);
    if (arguments->is_json) {
        tq_print_json(reply);
    } else if (arguments->signs_out) {
        printf("%" PRId64 " sign-in%s withdrawn.\n", count, count == 1 ? " is" : "s are");
    } else if (arguments->wants_token) {
        puts(tq_json_get_text(reply, "token", ""));
    } else {
        fprintf(stderr, "Whoever opens this link acts as you, until %s:\n",
                tq_show_local_time(tq_json_get_number(reply, "until_ms", 0)).text);
        puts(tq_json_get_text(reply, "link", ""));
    }
}

int tq_web_command(int argc, char **argv)
{
    struct arguments arguments = { .life_ms = TQ_NO_TIME, .uid = TQ_NO_TIME };
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return TQ_EXIT_FAILURE;
    json_t *request = json_pack("{s:s}", "op", arguments.signs_out ? "sign-out" : "sign-in");
    tq_json_put_number(request, "for_ms", arguments.life_ms);
    tq_json_put_number(request, "uid", arguments.uid);
    tq_json_put_flag(request, "is_for_metrics", arguments.is_for_metrics);
    json_t *reply = NULL;
    int status = tq_live_call(request, &reply);
    if (status == TQ_EXIT_SUCCESS)
        print_reply(&arguments, reply);
    json_decref(reply);
    return status;
}
