/* sensitive.h: a policy's `sensitiveData`: what must not appear in any output.
 *
 * Patterns stay text here. The `sensitive` worker compiles them, so the gateway needs no PCRE2. */
#pragma once

#include "common/policy/node.h"
#include "common/wire/reply.h"

/* The owner's patterns are detectors too: pattern i has the number DETECTOR_PATTERNS + i. */
enum detector {
    DETECTOR_CARD,
    DETECTOR_IBAN,
    DETECTOR_PRIVATE_KEY,
    DETECTOR_CREDENTIAL,
    DETECTOR_NEVER_RELEASE, /* on whenever an input has such a column */
    DETECTOR_PATTERNS,
};

enum {
    SENSITIVE_MAX_PATTERNS = 50,
    SENSITIVE_MAX_DETECTORS = DETECTOR_PATTERNS + SENSITIVE_MAX_PATTERNS,
    SENSITIVE_MAX_EXEMPTIONS = 100,
};

/* A set of detectors is a uint64_t of these. */
#define DETECTOR_BIT(detector) (UINT64_C(1) << (detector))

struct sensitive_pattern {
    const char *pattern; /* PCRE2 */
    enum action action;
};

struct exemption {
    size_t output, field; /* positions in the policy, and in that output's schema */
    uint64_t detectors;
    const char *reason;
};

struct sensitive_rules {
    uint64_t detectors;
    enum action action;       /* for every detector but the patterns */
    const char *const *names; /* of the detectors, by number; ends with NULL */
    const struct sensitive_pattern *patterns;
    size_t pattern_count;
    const struct exemption *exemptions;
    size_t exemption_count;
};

struct output;

/* An absent `node` gives the defaults. Text borrows from the document, the rest from `arena`. */
MUST_USE bool sensitive_parse(struct node node, const struct output *outputs, size_t output_count,
                              struct arena *arena, struct sensitive_rules *out, struct error *err);
