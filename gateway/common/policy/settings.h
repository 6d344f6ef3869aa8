/* settings.h: what the person with a file says about how to read it.
 *
 *     {encoding, delimiter, sheet, header, skipRows, keepRows, decimalChar, dateFormat,
 *      fields: {NAME: {column, decimalChar, groupChar, format, missingValues, type, example}}}
 *
 * The keys are the policy's own, and are laid over its input for that one file. None can change a
 * constraint or a protection. `type` and `example` are for columns that were found in the file. */
#pragma once

#include "common/policy/policy.h"

#define SETTING_FILE_KEYS                                                                          \
    "encoding", "delimiter", "sheet", "header", "skipRows", "keepRows", "decimalChar", "dateFormat"
extern const char *const setting_file_keys[], *const setting_field_keys[]; /* each ends with NULL */

/* ERROR_INVALID unless the settings have that shape, and leave the owner's choice of sheet and
 * columns alone. `input` is NULL if its fields are not known yet. */
MUST_USE bool settings_check(json_t *settings, const struct input *input, struct error *err);

/* Lays `more` over `settings`. Lists of rows and of missing values add up. */
MUST_USE bool settings_merge(json_t *settings, json_t *more, struct error *err);

/* A policy for the table worker to read one file by: it has this input alone, with the settings
 * laid over it and without its computed fields. `input` is NULL to leave the fields out of it.
 * `*out` must start zeroed, and needs policy_free whatever the result. */
MUST_USE bool settings_policy(const struct policy *policy, const struct input *input,
                              const char *name, json_t *settings, struct policy *out,
                              struct error *err);

/* One setting as people type it: INPUT[#FILE]:[FIELD.]KEY=VALUE. */
struct assignment {
    char input[NAME_MAX_BYTES + 1];
    size_t file; /* from 1; or 0 for each of the input's files */
    json_t *settings;
};

#define AUTO_ASSIGNMENT AUTO(assignment_free)

static inline void assignment_free(struct assignment *assignment)
{
    json_release(&assignment->settings);
}

MUST_USE bool assignment_parse(const char *text, struct assignment *out, struct error *err);

/* The part after the colon, as settings. */
MUST_USE bool setting_parse(const char *text, json_t **out, struct error *err);

/* Appends to `texts` what one would type for `key: value`, each after `prefix`. `field` may be
 * NULL. */
MUST_USE bool assignments_spell(const char *prefix, const char *field, const char *key,
                                json_t *value, json_t *texts, struct error *err);
/* The same for all of `settings`. */
MUST_USE bool settings_spell(const char *prefix, json_t *settings, json_t *texts,
                             struct error *err);
