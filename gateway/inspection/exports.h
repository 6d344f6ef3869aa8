/* exports.h: the files that are to become a policy's inputs. Several with one name are one input.
 */
#pragma once

#include "common/policy/policy.h"

enum { EXPORTS_MAX = 100 };
#define EXPORTS_TOO_MANY "the inputs may have at most %d files in all"

struct export_file {
    char input[NAME_MAX_BYTES + 1];
    int fd;                /* -1 until it is opened */
    const char *source;    /* borrowed: the path or the upload's id that a person typed; or NULL */
    const char *file_name; /* borrowed: what it is called, without its folder */
    bool is_readable;      /* whoever orders the report may see its rows */
    bool is_settled_by_holder; /* whoever gave the settings uploaded it, or has it on their disk */
    json_t *settings;          /* a person's, or NULL: see common/policy/settings.h */
    json_t *layout;            /* the same keys, as found under `inputs: any`; or NULL */
    size_t number;             /* among its input's files, from 1; or 0 for an only file */
};

/* It starts zeroed, and owns all that its files hold. The files stand in the order of their inputs'
 * names, as a policy's inputs do, and then as they were added. */
struct exports {
    struct export_file files[EXPORTS_MAX];
    size_t count;
};

#define AUTO_EXPORTS AUTO(exports_free)
void exports_free(struct exports *exports);

/* Adds a file for the caller to open. `*out` holds until the next one is added. */
MUST_USE bool exports_add(struct exports *exports, const char *input, struct export_file **out,
                          struct error *err);

/* Gives a setting, as people type it, to the files that it names. */
MUST_USE bool exports_set(struct exports *exports, const char *assignment, struct error *err);

/* An order for the service, of files whose `source` is an upload's id: see flow/inputs/files.h. */
json_t *exports_order(const struct exports *exports);

/* From a list of files, each with its input's `name`: {name: the file's `key`}, with a list for an
 * input of several. */
json_t *files_by_input(const json_t *files, const char *key);

/* How many files, from the one at `first`, belong to the same input. */
size_t exports_of_input(const struct exports *exports, size_t first);

/* ERROR_INVALID unless each of the policy's inputs has a file, and no file is for another. */
MUST_USE bool exports_check_names(const struct exports *exports, const struct policy *policy,
                                  struct error *err);

/* ERROR_BAD_INPUT if one input has the same bytes twice, so that every amount would count twice, or
 * if one file is given as two inputs, and would be compared with itself. Two sides may agree to the
 * byte, so across inputs the files must also be one by their name or on the disk. */
MUST_USE bool exports_check_distinct(const struct exports *exports, struct error *err);

/* "ledger", or "ledger#2": how settings and messages name the file. */
struct export_name {
    char text[NAME_MAX_BYTES + 24];
};

struct export_name export_name(const struct export_file *file);
