/* CSS, cut into tokens as CSS Syntax Level 3 does, so that no escape or comment hides a URL. */
#include "common/base/utf8.h"
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/web/web.h"
#include "validators/content/words.h"

enum { TOKEN_BYTES = 256 }; /* enough to tell what a name or URL is */

#define NAME_BYTES LETTERS DIGITS "-_\\"
/* In these a bare string is a URL. */
#define URL_FUNCTIONS NAMES("url", "src", "image", "image-set", "-webkit-image-set")
/* These, and a sheet's own functions, can put a string there from anywhere. */
#define SUBSTITUTIONS NAMES("var", "env", "attr", "inherit")

struct tokenizer {
    struct spot spot;
    struct slice rest;
    struct buffer token;
    size_t depth;     /* of parentheses */
    size_t url_depth; /* that of the outermost open URL function, or zero */
    enum { RULE_OTHER, RULE_IMPORT, RULE_NAMESPACE } rule;
};

static bool next_is(const struct tokenizer *t, const char *set)
{
    return t->rest.len && is_one_of(t->rest.ptr[0], set);
}

static void advance(struct tokenizer *t, size_t len)
{
    t->spot.line += line_at(t->rest, len) - 1;
    t->rest = slice_skip(t->rest, len);
}

static void advance_one(struct tokenizer *t)
{
    advance(t, slice_starts_with(t->rest, SLICE("\r\n")) ? 2 : 1);
}

/* A browser drops the blanks before a URL, so they must not use up the token's room. */
static bool is_kept(const struct tokenizer *t, uint32_t code)
{
    return t->token.len ? t->token.len < TOKEN_BYTES : code > ' ';
}

/* Adds one byte or one escape to the token. */
static void take_character(struct tokenizer *t)
{
    bool is_escape = slice_strip_prefix(&t->rest, SLICE("\\"));
    struct slice hex = leading(slice_head(t->rest, is_escape ? 6 : 0), DIGITS "abcdefABCDEF");
    char digits[8];

    if (hex.len && slice_to_text(hex, digits, sizeof digits)) {
        uint32_t code = (uint32_t)strtoul(digits, NULL, 16);

        code = code && code < 0x80 ? code : 0xfffd;
        if (is_kept(t, code))
            utf8_add(&t->token, code);
        advance(t, hex.len);
        if (next_is(t, SPACES))
            advance_one(t);
        return;
    }
    if (t->rest.len && is_kept(t, t->rest.ptr[0]) && !(is_escape && next_is(t, "\r\n\f")))
        buffer_add(&t->token, slice_head(t->rest, 1));
    advance_one(t);
}

static struct slice take_until(struct tokenizer *t, const char *stops)
{
    buffer_clear(&t->token);
    while (t->rest.len && !next_is(t, stops))
        take_character(t);
    advance(t, 1);
    return buffer_slice(&t->token);
}

static bool name_follows(const struct tokenizer *t)
{
    if (next_is(t, "\\"))
        return t->rest.len > 1 && !is_one_of(t->rest.ptr[1], "\r\n\f");
    return t->rest.len && (t->rest.ptr[0] >= 0x80 || next_is(t, NAME_BYTES));
}

static struct slice take_name(struct tokenizer *t)
{
    buffer_clear(&t->token);
    while (name_follows(t))
        take_character(t);
    return buffer_slice(&t->token);
}

static void found_url(const struct tokenizer *t, struct slice url)
{
    if (t->rule != RULE_NAMESPACE)
        web_url(t->spot, FEATURE_EXTERNAL_REFERENCE, url);
}

static void read_string(struct tokenizer *t)
{
    const char *stops = next_is(t, "'") ? "'\r\n\f" : "\"\r\n\f";

    advance(t, 1);
    struct slice text = take_until(t, stops);

    if (t->url_depth || t->rule == RULE_IMPORT)
        found_url(t, text);
}

static void read_name(struct tokenizer *t)
{
    struct slice name = take_name(t);

    if (!slice_strip_prefix(&t->rest, SLICE("("))) {
        advance(t, leading(t->rest, SPACES).len);
        if (next_is(t, ":") && is_any(name, NAMES("behavior", "-ms-behavior", "-moz-binding")))
            spot_feature(t->spot, FEATURE_SCRIPT, "the CSS property ", name);
        return;
    }
    advance(t, leading(t->rest, SPACES).len);
    if (is_word(name, "url") && !next_is(t, "'\"")) {
        found_url(t, take_until(t, ")"));
        return;
    }
    t->depth++;
    if (is_word(name, "expression"))
        spot_feature(t->spot, FEATURE_SCRIPT, "a CSS ", name);
    if (t->url_depth && (is_any(name, SUBSTITUTIONS) || starts_with(name, "--")))
        spot_feature(t->spot, FEATURE_EXTERNAL_REFERENCE, "a URL that comes from ", name);
    if (!t->url_depth && is_any(name, URL_FUNCTIONS))
        t->url_depth = t->depth;
}

static void read_punctuation(struct tokenizer *t)
{
    uint8_t mark = t->rest.ptr[0];

    advance(t, 1);
    if (mark == '@' || mark == '#') {
        struct slice name = take_name(t);

        if (mark == '@' && is_any(name, NAMES("import", "namespace")))
            t->rule = is_word(name, "import") ? RULE_IMPORT : RULE_NAMESPACE;
    } else if (is_one_of(mark, ";{}:")) {
        t->rule = RULE_OTHER;
    } else if (mark == '(') {
        t->depth++;
    } else if (mark == ')' && t->depth && t->depth-- == t->url_depth) {
        t->url_depth = 0;
    }
}

void web_css(struct spot spot, struct slice css)
{
    struct tokenizer t = {.spot = spot, .rest = css, .token = buffer_new(2 * TOKEN_BYTES)};

    while (t.rest.len && !t.token.failed) {
        if (slice_strip_prefix(&t.rest, SLICE("/*"))) {
            advance(&t, slice_find(t.rest, SLICE("*/")));
            advance(&t, 2);
        } else if (next_is(&t, "'\"")) {
            read_string(&t);
        } else if (name_follows(&t)) {
            read_name(&t);
        } else {
            read_punctuation(&t);
        }
    }
    if (t.token.failed)
        spot.subject->survey->reply->failed = true;
    buffer_free(&t.token);
}

bool read_css(const struct subject *subject, struct error *err)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct slice text;

    if (!decode_text(subject->bytes, &storage, &text, err))
        return false;
    subject_text(subject, text);
    web_css((struct spot){subject, 1}, text);
    return true;
}
