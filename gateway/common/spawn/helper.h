/* helper.h: a program that serves the gateway for as long as it runs, and is replaced if it dies.
 *
 * A confined server can start no program, and one that it did start would inherit its confinement.
 * So it asks the restarter, which it started beforehand and which alone knows where the keys are.
 */
#pragma once

#include <pthread.h>

#include "common/spawn/process.h"

/* Everything is borrowed for the helper's life, and may be left zero. */
struct helper_setup {
    const char *signatures; /* see launcher_start */
    const char *keys;       /* the folder that the signer opens, and that workers are kept from */
    bool may_rotate;        /* the signer replaces the keys when asked */
    bool has_no_signatures; /* the scanner fails, for a probe that needs it to */
    /* Starts the helper with its own `signatures` and `keys`, and never with `may_rotate`. */
    struct helper *restarter;
};

struct helper {
    const char *name;
    struct helper_setup setup;
    pthread_mutex_t lock; /* over `process` */
    struct process process;
};

/* Starts nothing yet. */
MUST_USE bool helper_new(const char *name, struct helper_setup setup, struct helper **out,
                         struct error *err);
/* Hangs up, and waits until it is gone. */
void helper_free(struct helper **helper);

/* Kills what may be left of the last process, and starts another. Whoever shares the helper between
 * threads holds its lock. */
MUST_USE bool helper_start(struct helper *helper, struct error *err);
