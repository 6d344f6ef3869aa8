/* client.h: the gateway's handle on the launcher.
 *
 * The launcher is a separate single-threaded program that holds no key. It starts every worker,
 * kills each at its deadline and reaps it. When the gateway exits, so does the launcher, and
 * everything that it started. */
#pragma once

#include "common/spawn/helper.h"
#include "common/wire/spawn.h"

struct launcher;

/* `signatures` is where the scanner finds its database: a folder, "test", or NULL for the
 * system's with the test set as the fallback. It is borrowed. */
MUST_USE bool launcher_start(const char *signatures, struct launcher **out, struct error *err);
MUST_USE bool launcher_start_with(struct helper_setup setup, struct launcher **out,
                                  struct error *err);
/* A second one like `model`, whose scanner cannot work. */
MUST_USE bool launcher_start_without_signatures(const struct launcher *model, struct launcher **out,
                                                struct error *err);
void launcher_stop(struct launcher *launcher);

/* Replaces a launcher that has died, or that does not answer, which ends all that it ran. It may
 * take some seconds, and is false if it had to. */
MUST_USE bool launcher_check(struct launcher *launcher, struct error *err);

/* Safe to call from any thread. */
MUST_USE bool launcher_spawn(struct launcher *launcher, const struct spawn *spawn,
                             struct error *err);
