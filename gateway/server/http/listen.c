#include "server/http/listen.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>

static void free_addresses(struct addrinfo **list)
{
    if (*list)
        freeaddrinfo(*list);
}

static bool resolve(const char *address, struct slice *host, struct addrinfo **out,
                    struct error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const char *colon = strrchr(address, ':');
    char name[256];
    uint64_t port;

    *host = slice_of(address, colon ? (size_t)(colon - address) : 0);
    struct slice bare = *host;

    if (slice_strip_prefix(&bare, SLICE("[")))
        slice_strip_suffix(&bare, SLICE("]"));
    if (!colon || bare.len == 0 || !slice_to_text(bare, name, sizeof name) ||
        !slice_to_u64(slice_text(colon + 1), &port) || port > UINT16_MAX)
        return fail_as(err, ERROR_INVALID, "\"%s\" is not HOST:PORT, such as 127.0.0.1:8700",
                       address);
    int status = getaddrinfo(name, colon + 1, &hints, out);

    return status == 0 ||
           fail_as(err, ERROR_INVALID, "cannot listen on %s: %s", address, gai_strerror(status));
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool describe(const struct config *config, struct slice host, int socket,
                     struct listener *out, struct error *err)
{
    struct slice url = slice_text(config->public_url);
    struct sockaddr_storage bound;
    socklen_t len = sizeof bound;
    char port[NI_MAXSERV];

    if (getsockname(socket, (struct sockaddr *)&bound, &len) < 0 ||
        getnameinfo((struct sockaddr *)&bound, len, NULL, 0, port, sizeof port, NI_NUMERICSERV))
        return fail_errno(err, "find the port");
    slice_strip_suffix(&url, SLICE("/"));
    if (url.len)
        snprintf(out->url, sizeof out->url, "%.*s", SLICE_ARGS(url));
    else
        snprintf(out->url, sizeof out->url, "%s://%.*s:%s", config->tls_key ? "https" : "http",
                 SLICE_ARGS(host), port);
    return true;
}

bool listener_open(const struct config *config, const char *address, struct listener *out,
                   struct error *err)
{
    AUTO(free_addresses) struct addrinfo *found = NULL;
    struct slice host;
    int on = 1;

    if (!resolve(address, &host, &found, err))
        return false;
    if (!config->tls_key && !config->behind_proxy && !is_loopback(found->ai_addr))
        return fail_as(err, ERROR_INVALID,
                       "%s is not a loopback address, and tokens must not travel in plain HTTP. In "
                       "%s, set `tls`, or `behindProxy` if a proxy in front does TLS",
                       address, config->document.file);
    AUTO_CLOSE int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
        return fail_as(err, ERROR_INVALID, "cannot listen on %s: %m. Choose another with --listen",
                       address);
    if (!describe(config, host, fd, out, err))
        return false;
    out->socket = take_fd(&fd);
    return true;
}
