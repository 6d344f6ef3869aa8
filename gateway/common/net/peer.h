/* peer.h: HTTP requests to one server that an operator named, with connections kept between them.
 *
 * The server is not trusted: no redirect is followed, no proxy is used unless one is named, and a
 * reply that stalls is given up. A peer belongs to one thread at a time. */
#pragma once

#include "common/base/buffer.h"

struct sockaddr;

/* Everything is borrowed for the peer's life, and only `url` is needed. */
struct peer_options {
    const char *url;                 /* http:// or https://, with no slash at the end */
    const char *ca_pem;              /* the text of the CAs to trust, or NULL for the system's */
    const char *proxy, *proxy_login; /* a URL, and USER:PASSWORD; either may be NULL */
    /* Connected, non-blocking sockets, each used once, in place of any connection of the peer's
     * own. `url` is then http://127.0.0.1, to which nothing is sent. */
    const int *sockets;
    size_t socket_count;
    int64_t silence_ms; /* how long a transfer may stall; zero for a minute */
    int64_t total_ms;   /* how long a request may take; zero for no limit */
    /* Asked before each connection, once the name is resolved; or NULL. */
    bool (*may_connect)(void *context, const struct sockaddr *address);
    void *context;
    const char *certificate_pem, *key_pem; /* to show to the server; or both NULL */
};

/* The start of a file, or bytes, as the body of a request. */
struct peer_body {
    int fd;
    uint64_t size;
    char sha256[65];    /* in hex; for s3_call, whose signature covers it */
    struct slice bytes; /* if it has a pointer, in place of `fd` */
};

struct peer_request {
    const char *method;
    /* "/path?query", encoded with percent_encode. */
    const char *target;
    const char *const *headers; /* "Name: value", ending with NULL; or NULL */
    /* The body of a 2xx reply goes to `sink` if there is one, and otherwise to `reply`, within its
     * cap. Any other reply's body goes to `reply`, and is cut at the cap. What follows a 101
     * counts as the body of a 2xx. */
    bool (*sink)(void *context, struct slice bytes, struct error *err);
    void *context;
    struct buffer *reply;         /* or NULL */
    const struct peer_body *body; /* or NULL */
};

struct peer;

/* Call once, before any thread and before confinement. */
MUST_USE bool peer_prepare(struct error *err);

#define AUTO_PEER AUTO(peer_free)
void peer_free(struct peer **peer);
/* `*out` needs peer_free whatever the result. */
MUST_USE bool peer_open(const struct peer_options *options, struct peer **out, struct error *err);

/* True if a whole reply came, whatever its status. A fault on the way is ERROR_UNAVAILABLE, with a
 * text that quotes neither the request nor the reply. */
MUST_USE bool peer_call(struct peer *peer, const struct peer_request *request, long *status,
                        struct error *err);
/* A header of the last reply, borrowed until the next call to either function; or NULL. */
const char *peer_header(struct peer *peer, const char *name);
