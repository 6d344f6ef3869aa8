/* walk.h: hostile JSON (RFC 8259), handed on value by value in memory that does not grow.
 *
 * jansson holds the whole tree, turns every number into a double or an int64, and forgets where a
 * value stood. Rules need each number digit for digit, and findings need the line. */
#pragma once

#include "common/base/buffer.h"

enum value_type {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_ARRAY,
    VALUE_OBJECT,
};

/* It borrows from the text. Strings have lost their quotes, but not yet their escapes. */
struct json_token {
    enum value_type type;
    bool has_key; /* it is a member of an object */
    struct slice key;
    struct slice text; /* of a scalar */
};

struct json_walk {
    struct slice rest; /* whether it is UTF-8 is the caller's to check */
    uint64_t line;     /* where `rest` starts */
    uint64_t max_depth;
    /* Each value is opened and then closed, with all that it holds in between. */
    bool (*open)(void *context, const struct json_token *token, struct error *err);
    bool (*close)(void *context, struct error *err);
    void *context;
};

/* Takes one value. A fault is ERROR_BAD_INPUT, or ERROR_TOO_LARGE past `max_depth`, and its text
 * quotes nothing. */
MUST_USE bool json_walk_value(struct json_walk *walk, struct error *err);

/* Drops white space, and says whether anything follows. */
bool json_walk_has_more(struct json_walk *walk);

/* Refuses the text with "line N needs WHAT". */
bool json_walk_needs(const struct json_walk *walk, const char *what, struct error *err);

/* Takes the next characters of a token's string: a run with no escape, or one escape, which is
 * decoded into `room`. Half of a surrogate pair gives U+FFFD, and false. */
bool json_take_characters(struct slice *string, struct buffer *room, struct slice *out);
