#include "validators/content/decode.h"

#include "common/base/charset.h"
#include "common/base/utf8.h"
#include "validators/content/words.h"
#include "validators/lib/archive/member.h"

enum { DECLARATION_REACH = KIB };

/* Those that a file may declare. Browsers read Latin-1 as Windows-1252, which extends it. */
static const struct declarable {
    const char *const *labels;
    const char *encoding;
} declarable[] = {
    {NAMES("windows-1252", "cp1252", "iso-8859-1", "latin1"), "CP1252"},
    {NAMES("windows-1250", "cp1250"), "CP1250"},
    {NAMES("windows-1251", "cp1251"), "CP1251"},
    {NAMES("iso-8859-15"), "ISO-8859-15"},
};

static const char *code_problem(uint32_t code)
{
    if (code == 0x1b || code == 0x9b)
        return "a terminal escape. Turn colours off";
    if (code == 0)
        return "a NUL byte, so it is not text (UTF-16 needs its byte order mark)";
    if (unicode_is_control(code) && !is_one_of((uint8_t)code, SPACES))
        return "a control character";
    return unicode_is_bidi_control(code) ? "a bidirectional override, which disguises text" : NULL;
}

const char *text_problem(struct slice text, size_t *position)
{
    for (size_t i = 0; i < text.len; i++) {
        if ((text.ptr[i] >= ' ' && text.ptr[i] < 0x7f) || text.ptr[i] == '\n')
            continue;
        struct slice rest = slice_skip(text, i);
        uint32_t code;
        const char *problem = utf8_take(&rest, &code) ? code_problem(code) : NULL;

        if (problem) {
            *position = i;
            return problem;
        }
    }
    return NULL;
}

bool screen_text(struct slice text, size_t start, size_t end, struct error *err)
{
    size_t position;
    const char *problem = text_problem(slice_skip(slice_head(text, end), start), &position);

    return !problem || refuse(err, "line %zu has %s", line_at(text, start + position), problem);
}

/* The value of `key` in the first tag that starts with `tag` and has one. */
static struct slice declared_label(struct slice head, const char *tag, const char *key)
{
    for (struct slice inside; head.len;) {
        slice_split(&head, '>', &inside);
        inside = after_last(inside, '<');
        if (!starts_with(inside, tag))
            continue;
        while (inside.len && !starts_with(inside, key))
            inside = slice_skip(inside, 1);
        inside = slice_skip(inside, strlen(key));
        inside = slice_skip(inside, leading(inside, SPACES "=\"'").len);
        if (inside.len)
            return leading(inside, LETTERS DIGITS "-");
    }
    return SLICE("");
}

static const char *declared_encoding(struct slice bytes, struct slice type)
{
    struct slice head = slice_head(bytes, DECLARATION_REACH), label = SLICE("");

    if (is_word(type, "html"))
        label = declared_label(head, "meta", "charset");
    else if (is_any(type, NAMES("xml", "svg")))
        label = declared_label(head, "?xml", "encoding");
    for (size_t i = 0; i < COUNT(declarable); i++)
        if (is_any(label, declarable[i].labels))
            return declarable[i].encoding;
    return NULL;
}

static bool check_utf8(struct slice text, struct error *err)
{
    size_t valid = utf8_valid_prefix(text);

    return valid == text.len ||
           refuse(err, "line %zu is not UTF-8, so it cannot be searched. Write the file as UTF-8",
                  line_at(text, valid));
}

bool decode_unscreened(struct slice bytes, const char *type, struct buffer *storage,
                       struct slice *text, struct error *err)
{
    const char *marked = charset_of_mark(&bytes);
    const char *encoding = marked ? marked : declared_encoding(bytes, slice_text(type));

    *text = bytes;
    if (!encoding || strcmp(encoding, "UTF-8") == 0)
        return check_utf8(bytes, err);
    *storage = buffer_new(3 * bytes.len + 1);
    if (!charset_convert(bytes, encoding, storage))
        return refuse(err, "it is not well-formed %s. Write it as UTF-8", encoding);
    *text = buffer_slice(storage);
    if (!buffer_ok(storage, err))
        return false;
    /* A reader who mends that would see words that the search never did. */
    return marked || text->len == bytes.len || !utf8_valid(bytes) ||
           refuse(err, "it declares %s, but is written in UTF-8. Declare UTF-8", encoding);
}

bool decode_text(struct slice bytes, struct buffer *storage, struct slice *text, struct error *err)
{
    return decode_unscreened(bytes, NULL, storage, text, err) &&
           screen_text(*text, 0, text->len, err);
}

bool decode_utf8(struct slice bytes, struct slice *text, struct error *err)
{
    slice_strip_prefix(&bytes, SLICE("\xef\xbb\xbf"));
    *text = bytes;
    return check_utf8(bytes, err) && screen_text(bytes, 0, bytes.len, err);
}
