/* state.h: what the commands that work on a state folder share. Whoever can open the folder is the
 * operator. They can run while the service does. */
#pragma once

#include "cli/print.h"
#include "state/node/gateway.h"
#include "state/store/db.h"

/* clang-format off */
#define OPTION_STATE {"state", "DIR", "the state folder", OPTION_REQUIRED}
#define OPTION_TENANT {"tenant", "NAME", "the tenant (default: the only one besides operator)", 0}
#define OPTION_LISTEN {"listen", "HOST:PORT", "where to listen; port 0 picks a free one", 0}
/* clang-format on */

/* A transaction on the state folder. It starts zeroed. */
struct console {
    struct gateway gateway;
    struct db *db;
    char tenant[NAME_MAX_BYTES + 1]; /* after console_open_tenant */
};

#define AUTO_CONSOLE AUTO(console_close)
void console_close(struct console *console);
MUST_USE bool console_open(const struct arguments *args, struct console *out, struct error *err);
MUST_USE bool console_open_tenant(const struct arguments *args, struct console *out,
                                  struct error *err);

/* Prints {KEY: rows}, with its times as text. Takes `rows` over. */
MUST_USE bool print_rows(const struct arguments *args, const char *key, json_t *rows,
                         struct error *err);
