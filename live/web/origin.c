#include "live/web/origin.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

struct place {
    bool is_secure;
    const char *name, *rest;
    size_t name_length;
    unsigned long port;
};

static struct place place_of_host(const char *host, bool is_secure)
{
    size_t length =
        *host == '[' && strchr(host, ']') ? strcspn(host, "]") + 1 : strcspn(host, ":/");
    struct place place = { is_secure, host, host + length, length, is_secure ? 443 : 80 };
    if (*place.rest == ':') {
        place.port = strtoul(place.rest + 1, NULL, 10);
        place.rest += 1 + strspn(place.rest + 1, "0123456789");
    }
    return place;
}

/* It has no name unless the scheme is HTTP's. */
static struct place place_of_url(const char *url)
{
    bool is_secure = strncmp(url, "https://", strlen("https://")) == 0;
    bool is_http = is_secure || strncmp(url, "http://", strlen("http://")) == 0;
    return place_of_host(is_http ? strstr(url, "//") + 2 : "", is_secure);
}

static bool have_same_name(struct place one, struct place other)
{
    return one.name_length == other.name_length &&
           strncasecmp(one.name, other.name, one.name_length) == 0;
}

static bool are_same(struct place one, struct place other)
{
    return have_same_name(one, other) && one.port == other.port && one.is_secure == other.is_secure;
}

bool tq_is_own_host(const char *host, const char *url)
{
    static const char *const loopback[] = { "localhost", "127.0.0.1", "[::1]" };
    struct place asked = place_of_host(host ? host : "", false);
    bool is_own = have_same_name(asked, place_of_url(url));
    for (size_t i = 0; i < TQ_COUNT_OF(loopback); i++)
        is_own |= have_same_name(asked, place_of_host(loopback[i], false));
    return is_own && !*asked.rest;
}

bool tq_is_own_origin(const char *origin, const char *host, const char *url)
{
    struct place from = place_of_url(origin);
    struct place page = place_of_url(url), asked = place_of_host(host, false);
    /* A name that is served with TLS is not the page's without it. */
    bool is_direct = !(page.is_secure && have_same_name(asked, page));
    return !*from.rest && (are_same(from, page) || (is_direct && are_same(from, asked)));
}
