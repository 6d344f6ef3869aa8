/* bench.h: what the kinds of damage share. Private to this folder. */
#pragma once

#include "cli/policy_tools/mutate.h"

enum { BENCH_MAX_LEAKS = 32 };

/* A value from an input, for trying to smuggle it out. */
struct leak {
    const char *damage; /* "put in a value of INPUT.COLUMN" */
    const char *text;
};

struct bench {
    const struct case_run *case_run;
    const char *case_name;
    struct damage_report *report;
    struct slice pack; /* the passing snapshot */
    struct leak leaks[BENCH_MAX_LEAKS];
    size_t leak_count;
    struct arena arena;
};

#define AUTO_BENCH AUTO(bench_free)
MUST_USE bool bench_open(struct bench *bench, struct error *err);
void bench_free(struct bench *bench);

struct damage {
    const char *file;
    const char *column; /* or a path in a document, or NULL */
    const char *what;
};

/* Inspects the snapshot with `bytes` as the file, or without it for NULL. Records the result. */
MUST_USE bool bench_try(struct bench *bench, struct damage damage, const struct slice *bytes,
                        struct error *err);

/* Fails unless the snapshot passes with `bytes` as the file. Were an undamaged rewrite rejected,
 * every damaged one would be too, and a weak policy would look strong. */
MUST_USE bool bench_control(struct bench *bench, const char *file, struct slice bytes,
                            struct error *err);

/* Has a worker read the snapshot and write the file `writes`, and maps that into `*out`. */
MUST_USE bool bench_call(struct bench *bench, struct order order, const char *writes,
                         struct slice *out, struct error *err);

/* One way to change a value. It appends the new text, or nothing where it does not apply. */
struct alteration {
    const char *what;
    void (*apply)(struct slice text, struct buffer *out);
};

extern const struct alteration alterations[]; /* ends with a NULL `what` */
bool looks_like_number(struct slice text);

MUST_USE bool mutate_table(struct bench *bench, const struct output *output, const char *file,
                           struct error *err);
MUST_USE bool mutate_document(struct bench *bench, const struct output *output, const char *file,
                              struct error *err);
