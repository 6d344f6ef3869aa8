/* outbound.h: one short exchange with a server that the operator named: a request, or a mail.
 *
 * The server is not trusted. No redirect is followed, the reply is capped, the whole exchange has a
 * deadline, and an error quotes neither the URL, which may hold a secret, nor an HTTP reply. */
#pragma once

#include <stdatomic.h>

#include "common/base/buffer.h"
#include "common/base/clock.h"

#define OUTBOUND_TIME_MS (20 * SECOND_MS)

/* Everything is borrowed, and only `url` is needed. */
struct outbound {
    const char *url;
    const char *ca_file; /* or NULL for the system's */
    const char *user, *password;
    int64_t time_ms;           /* zero for OUTBOUND_TIME_MS */
    struct slice body;         /* with one, a request is a POST */
    const atomic_bool *cancel; /* gives the exchange up once it is set */
};

bool url_is_loopback(const char *url);
/* HTTPS, or plain HTTP that stays on this machine. */
bool url_is_protected(const char *url);

/* Appends "name=value", encoded, after an '&' unless it is the first. */
void form_add(struct buffer *form, const char *name, const char *value);

/* True if a whole reply came, whatever its status. `headers` ends with NULL. It and `reply` may be
 * NULL. A fault on the way is ERROR_UNAVAILABLE. */
MUST_USE bool outbound_request(const struct outbound *order, const char *const *headers,
                               long *status, struct buffer *reply, struct error *err);

struct envelope {
    const char *from, *to;
    const char *access_token; /* for XOAUTH2, in place of a password; or NULL */
    bool start_tls;           /* an smtp:// server must then offer it */
};

/* True once the server has taken the message, which is the order's body. An error keeps the
 * server's words. A refusal for good (5xx) is ERROR_UNAUTHENTICATED if it is of the sign-in, and
 * otherwise ERROR_INVALID. */
MUST_USE bool outbound_mail(const struct outbound *order, const struct envelope *envelope,
                            struct error *err);
