/* remote.h: what the commands that call a gateway share.
 *
 * A token comes from the environment or a file, never from the command line, where other users of
 * the machine could read it. */
#pragma once

#include "cli/client/client.h"
#include "cli/print.h"
#include "common/base/names.h"

/* clang-format off */
#define REMOTE_OPTIONS                                                                             \
    {"url", "URL", "the gateway (default: $LAZARET_URL, or http://127.0.0.1:8700)", 0},            \
    {"token-file", "FILE", "holds the token (default: $LAZARET_TOKEN)", OPTION_READ},           \
    {"ca-file", "FILE", "the CA that signed its certificate (default: $LAZARET_CA_FILE)", 0},      \
    OPTION_JSON
#define OPTION_REASON {"reason", "TEXT", "why, for the audit log", OPTION_REQUIRED}
#define OPTION_TO {"to", "DIR", "where to save them (default: here)", 0}
/* clang-format on */

/* Borrows from `args` and the environment. */
MUST_USE bool remote_client(const struct arguments *args, struct client *out, struct error *err);

/* Opens a file or a pipe, for a call's `body_file`. */
MUST_USE bool remote_open_upload(const char *path, int *fd, struct error *err);

/* Uploads an open file as an input. */
MUST_USE bool remote_upload(const struct arguments *args, int fd, const char *name, json_t **input,
                            struct error *err);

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

/* The same for a change that may have to wait for a second owner, which it then says. */
MUST_USE bool remote_change(const struct arguments *args, const struct api_call *call,
                            json_t **reply, struct error *err);

/* Posts `body`, which it takes over, with those of `options` that were given as further members,
 * and prints the reply. */
MUST_USE bool remote_post(const struct arguments *args, const char *path, json_t *body,
                          const char *const *options, struct error *err);

/* Every page of a list, as {KEY: [...]}. */
MUST_USE bool remote_list(const struct arguments *args, const char *path, const char *key,
                          json_t **out, struct error *err);
MUST_USE bool remote_show_list(const struct arguments *args, const char *path, const char *key,
                               struct error *err);

/* Downloads [{name, digest, url}] to where OPTION_TO says, and prints their paths. */
MUST_USE bool remote_save(const struct arguments *args, const json_t *files, struct error *err);
