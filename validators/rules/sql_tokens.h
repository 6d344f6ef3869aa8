/* sql_tokens.h: a query cut into SQLite's tokens, less its comments and white space.
 *
 * The text is hostile. SQLite has compiled it already, so nothing here looks for faults: any bytes
 * give some tokens. */
#pragma once

#include "common/base/buffer.h"

#define TOKENS_MAX_BYTES (256 * MIB)

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SIGN, /* an operator, or punctuation */
};

struct token {
    enum token_kind kind;
    struct slice text; /* as written; borrows */
    size_t close;      /* for "(": the position of its ")", or of the end */
};

/* Appends an array of tokens, of which the last is TOKEN_END. */
MUST_USE bool tokens_read(struct slice query, struct buffer *out, struct error *err);

/* Whether it is this word, in any case, or this sign. */
bool token_is(const struct token *token, const char *text);
bool token_among(const struct token *token, const char *const *texts);

/* Without its quotes. */
struct slice token_name(const struct token *token);
