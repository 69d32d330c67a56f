#include "live/server/web_address.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOST "([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\])"
#define LAST_PORT 65535
/* The page of a server that was killed holds its port for a moment more. */
#define BIND_TRIES 20
#define BIND_PAUSE_US 50000

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool does = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return does;
}

int tq_web_address_read(struct tq_web_address *address, const char *text, const char *url,
                        struct tq_error *err)
{
    const char *colon = strrchr(text, ':');
    long port = strtol(colon ? colon + 1 : text, NULL, 10);
    if (strlen(text) >= sizeof address->host || !matches("^(" HOST ":)?[0-9]+$", text) ||
        port > LAST_PORT)
        return tq_bad_input(err,
                            "--web takes PORT or HOST:PORT, such as 127.0.0.1:8080, and not "
                            "\"%.100s\"",
                            text);
    *address = (struct tq_web_address){ .host = "127.0.0.1", .port = (int)port };
    int brackets = *text == '[';
    if (colon)
        snprintf(address->host, sizeof address->host, "%.*s", (int)(colon - text) - 2 * brackets,
                 text + brackets);
    if (!url)
        return 0;
    if (strlen(url) + 1 >= sizeof address->url ||
        !matches("^https?://" HOST "(:[0-9]+)?(/[A-Za-z0-9._~%/-]*)?$", url))
        return tq_bad_input(err,
                            "--web-url takes an address such as "
                            "https://hpc.example.org/twinq/, and not \"%.100s\"",
                            url);
    snprintf(address->url, sizeof address->url, "%s%s", url, matches("/$", url) ? "" : "/");
    return 0;
}

/* The descriptor, or -1 with errno set. */
static int listen_at(const struct addrinfo *place)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    int status;
    for (int tries = 1; (status = bind(fd, place->ai_addr, place->ai_addrlen)) != 0 &&
                        errno == EADDRINUSE && tries < BIND_TRIES;
         tries++)
        usleep(BIND_PAUSE_US);
    if (status == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static void describe(struct tq_web_address *address, json_t *warnings)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char number[INET6_ADDRSTRLEN] = "", port[8] = "";
    if (getsockname(address->fd, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, number, sizeof number, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    if (matches("^(0.0.0.0|::)$", number))
        gethostname(address->host, sizeof address->host - 1);
    if (!*address->url)
        snprintf(address->url, sizeof address->url,
                 strchr(address->host, ':') ? "http://[%s]:%s/" : "http://%s:%s/", address->host,
                 port);
    if (!matches("^(127\\.|::1$)", number))
        json_array_append_new(warnings,
                              json_sprintf("the page listens beyond this machine without TLS, so "
                                           "whoever sees its traffic can act as its users"));
}

int tq_web_listen(struct tq_web_address *address, json_t *warnings, struct tq_error *err)
{
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    struct addrinfo *place = NULL;
    int status =
        getaddrinfo(address->host, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &place);
    if (status != 0)
        return tq_bad_input(err, "--web cannot find the host \"%s\": %s", address->host,
                            gai_strerror(status));
    if ((address->fd = listen_at(place)) < 0)
        status = tq_failure(err, "cannot listen on port %s of %s: %s", port, address->host,
                            strerror(errno));
    else
        describe(address, warnings);
    freeaddrinfo(place);
    return status;
}
