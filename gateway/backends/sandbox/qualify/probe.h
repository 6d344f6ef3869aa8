/* probe.h: what every probe works with.
 *
 * A probe runs a part of probe.py as a job that misbehaves on purpose, and records what was seen
 * inside the sandbox and outside it. Its markers are random, and it holds no real data. */
#pragma once

#include "backends/sandbox/run.h"
#include "common/base/embed.h"
#include "common/crypto/random.h"

#define RESULT_PASS "pass"
#define RESULT_FAIL "fail"
#define RESULT_ABSENT "absent" /* the host has no such thing to keep the job from */

extern const struct embedded_file qualify_files[];

struct probe {
    const struct sandbox *sandbox;
    struct profile profile; /* roomy budgets, which a probe may lower */
    int cancel;
    const char *name;
    const char *folder;     /* on the host and open to anyone, so only the sandbox can hide it */
    const char *credential; /* a file in that folder, which holds the marker */
    struct id marker;
    json_t *checks;
};

/* False if the probe could not finish, which counts as a failed check under the probe's name. */
typedef bool probe_fn(struct probe *probe, struct error *err);
probe_fn probe_network, probe_host, probe_neighbour, probe_background, probe_stop, probe_budget,
    probe_release;

/* Runs every probe, side by side, and gives their checks in a fixed order. */
MUST_USE bool probes_run(const struct sandbox *sandbox, const struct profile *profile, int cancel,
                         json_t **checks, struct error *err);

/* Starts the function `part` of probe.py. It is given `details`, which may be NULL, and `inputs`, a
 * list of files that may be NULL. */
MUST_USE bool probe_start(const struct probe *probe, const char *part, json_t *details,
                          const struct named_fd *inputs, struct run *run, struct error *err);

/* Runs a part that must succeed, and gives what it reported: {check: {held, saw}}. */
MUST_USE bool probe_ask(const struct probe *probe, const char *part, json_t *details, json_t **out,
                        struct error *err);

/* Finishes the run, and fails unless it ended with that cause. */
MUST_USE bool probe_expect(const struct probe *probe, struct run *run, const char *cause,
                           struct error *err);

/* Whether the run's stdout or stderr, `file`, holds the marker. */
bool probe_finds_marker(const struct probe *probe, int file);

/* One side's account of a check. */
struct observation {
    bool held;
    const char *saw;
};

/* What the job said of a check. Silence does not hold. */
struct observation observation_of(const json_t *report, const char *name);
/* `yes` if it held, and otherwise `no`. */
struct observation observation(bool held, const char *yes, const char *no);

MUST_USE bool probe_record(struct probe *probe, const char *name, struct observation inside,
                           struct observation outside, struct error *err);
MUST_USE bool probe_record_absent(struct probe *probe, const char *name, const char *why,
                                  struct error *err);
