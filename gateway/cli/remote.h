/* remote.h: what the commands that call a gateway share.
 *
 * A token comes from the environment or a file, never from the command line, where other users of
 * the machine could read it. */
#pragma once

#include "cli/command.h"
#include "client/client.h"

/* clang-format off */
#define REMOTE_OPTIONS                                                                             \
    {"url", "URL", "the gateway (default: $LAZARET_URL, or http://127.0.0.1:8700)", 0},            \
    {"token-file", "FILE", "holds the token (default: the token in $LAZARET_TOKEN)", 0},           \
    {"ca-file", "FILE", "the CA that signed its certificate (default: $LAZARET_CA_FILE)", 0},      \
    OPTION_JSON
/* clang-format on */

/* It starts zeroed. */
struct remote {
    struct client client;
    struct buffer token;
};

#define AUTO_REMOTE AUTO(remote_free)
void remote_free(struct remote *remote);
MUST_USE bool remote_open(const struct arguments *args, struct remote *out, struct error *err);

struct api_path {
    char text[4096];
};

/* `before`, then `part` percent-encoded, then `after`. */
struct api_path api_path(const char *before, const char *part, const char *after);

/* One call. If it is refused with findings, they are printed. */
MUST_USE bool remote_call(const struct arguments *args, const struct api_call *call, json_t **reply,
                          struct error *err);

/* One call, whose reply is printed: see print_reply. */
MUST_USE bool remote_show(const struct arguments *args, const struct api_call *call,
                          struct error *err);

/* Every page of a list, as {KEY: [...]}. */
MUST_USE bool remote_list(const struct arguments *args, const char *path, const char *key,
                          json_t **out, struct error *err);
