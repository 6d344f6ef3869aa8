/* settings.h: the keys of one backend, or of the blob store, in the configuration, read by a table.
 *
 * A backend's are read again for each step of a pull, so a credential's file can be replaced while
 * the service runs, and the gateway keeps none of them for longer than the step. */
#pragma once

#include "state/node/config.h"

enum setting_kind {
    SETTING_TEXT,
    SETTING_PATH, /* made absolute */
    SETTING_FILE, /* gives the file's contents */
    SETTING_BOOL,
    SETTING_COUNT,
    SETTING_DURATION,  /* gives milliseconds */
    SETTING_LIST,      /* of text */
    SETTING_VARIABLES, /* text, by the name of an environment variable */
    SETTING_FILES,     /* files' contents, by the same */
};

struct setting {
    const char *key;
    enum setting_kind kind;
    bool is_required;
    const char *fallback; /* as it would be written, or NULL */
    const char *name;     /* in the result, if not the key */
};

/* `tables` ends with NULL, and each table with a NULL key. A key in none of them is an error. */
MUST_USE bool settings_read(const struct config *config, struct node backend,
                            const struct setting *const *tables, json_t **out, struct error *err);
