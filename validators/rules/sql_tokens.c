#include "validators/rules/sql_tokens.h"

#include <ctype.h>

#include "common/base/names.h"
#include "common/base/scan.h"

static bool is_word_byte(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '$' || byte > INT8_MAX;
}

static void skip_past(struct slice *rest, struct slice end)
{
    size_t at = slice_find(*rest, end);

    *rest = slice_skip(*rest, at == SLICE_NOWHERE ? rest->len : at + end.len);
}

static void skip_blanks(struct slice *rest)
{
    while (rest->len) {
        if (slice_strip_prefix(rest, SLICE("--")))
            skip_past(rest, SLICE("\n"));
        else if (slice_strip_prefix(rest, SLICE("/*")))
            skip_past(rest, SLICE("*/"));
        else if (isspace(rest->ptr[0]))
            *rest = slice_skip(*rest, 1);
        else if (!slice_strip_prefix(rest, SLICE("\uFEFF")))
            return;
    }
}

/* A quote stands for itself when it is doubled. */
static void skip_quoted(struct slice *rest)
{
    struct slice quote = slice_head(*rest, 1);

    while (slice_strip_prefix(rest, quote))
        skip_past(rest, quote);
}

static void skip_number(struct slice *rest)
{
    bool is_hex = slice_equal_nocase(slice_head(*rest, 2), SLICE("0x"));
    uint8_t last = 0;

    for (; rest->len; *rest = slice_skip(*rest, 1)) {
        uint8_t byte = rest->ptr[0];
        bool is_exponent_sign = (byte == '+' || byte == '-') && tolower(last) == 'e' && !is_hex;

        if (!is_word_byte(byte) && byte != '.' && !is_exponent_sign)
            return;
        last = byte;
    }
}

static void skip_sign(struct slice *rest)
{
    for (const char *const *sign =
             NAMES("->>", "->", "||", "<=", ">=", "<>", "<<", ">>", "==", "!=");
         *sign; sign++)
        if (slice_strip_prefix(rest, slice_text(*sign)))
            return;
    *rest = slice_skip(*rest, 1);
}

static enum token_kind skip_token(struct slice *rest)
{
    uint8_t first = rest->ptr[0], second = rest->len > 1 ? rest->ptr[1] : 0;

    if (tolower(first) == 'x' && second == '\'') {
        *rest = slice_skip(*rest, 1);
        first = second;
    }
    if (first == '\'' || first == '"' || first == '`') {
        skip_quoted(rest);
        return first == '\'' ? TOKEN_STRING : TOKEN_QUOTED_NAME;
    }
    if (first == '[') {
        skip_past(rest, SLICE("]"));
        return TOKEN_QUOTED_NAME;
    }
    if (isdigit(first) || (first == '.' && isdigit(second))) {
        skip_number(rest);
        return TOKEN_NUMBER;
    }
    if (scan_while(rest, is_word_byte).len)
        return TOKEN_WORD;
    skip_sign(rest);
    return TOKEN_SIGN;
}

/* While a parenthesis is open, its `close` links to the one around it. */
static void pair_parentheses(struct token *tokens, size_t end)
{
    size_t open = end;

    for (size_t at = 0; at <= end; at++) {
        if (token_is(&tokens[at], "(")) {
            tokens[at].close = open;
            open = at;
        }
        for (bool closes = token_is(&tokens[at], ")"); (closes || at == end) && open != end;
             closes = false) {
            size_t outer = tokens[open].close;

            tokens[open].close = at;
            open = outer;
        }
    }
}

bool tokens_read(struct slice query, struct buffer *out, struct error *err)
{
    struct token token;

    do {
        skip_blanks(&query);
        struct slice start = query;

        token = (struct token){.kind = query.len ? skip_token(&query) : TOKEN_END};
        token.text = slice_head(start, start.len - query.len);
        buffer_add(out, slice_of(&token, sizeof token));
    } while (token.kind != TOKEN_END);
    if (!buffer_ok(out, err))
        return false;
    pair_parentheses((struct token *)out->ptr, out->len / sizeof token - 1);
    return true;
}

bool token_is(const struct token *token, const char *text)
{
    return slice_equal_nocase(token->text, slice_text(text));
}

bool token_among(const struct token *token, const char *const *texts)
{
    for (; *texts; texts++)
        if (token_is(token, *texts))
            return true;
    return false;
}

struct slice token_name(const struct token *token)
{
    bool is_quoted = token->kind == TOKEN_QUOTED_NAME || token->kind == TOKEN_STRING;

    return is_quoted ? slice_skip(slice_head(token->text, token->text.len - 1), 1) : token->text;
}
