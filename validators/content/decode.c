#include "validators/content/decode.h"

#include "common/base/utf8.h"
#include "validators/content/words.h"
#include "validators/lib/archive/member.h"

#define UTF8_MARK SLICE("\xef\xbb\xbf")

/* Where Windows-1252 differs from Latin-1: 0x80 to 0x9f. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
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

static bool screen(struct slice text, struct error *err)
{
    size_t position;
    const char *problem = text_problem(text, &position);

    return !problem || refuse(err, "line %zu has %s", line_at(text, position), problem);
}

static bool is_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit <= 0xdfff;
}

/* False if the two are not a pair. */
static bool join_surrogates(uint32_t high, uint32_t low, uint32_t *code)
{
    if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10)
        return false;
    *code = 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
    return true;
}

static bool from_utf16(struct slice bytes, bool (*take)(struct slice *, size_t, uint64_t *),
                       struct buffer *out, struct error *err)
{
    uint64_t unit, low;

    while (take(&bytes, 2, &unit)) {
        uint32_t code = (uint32_t)unit;

        if (is_surrogate(code) &&
            !(take(&bytes, 2, &low) && join_surrogates(code, (uint32_t)low, &code)))
            return refuse(err, "it is not well-formed UTF-16");
        utf8_add(out, code);
    }
    return bytes.len == 0 || refuse(err, "it ends in the middle of a UTF-16 character");
}

static void from_single_bytes(struct slice bytes, struct buffer *out)
{
    for (size_t i = 0; i < bytes.len; i++)
        utf8_add(out, bytes.ptr[i] >> 5 == 4 ? windows_1252[bytes.ptr[i] & 0x1f] : bytes.ptr[i]);
}

bool decode_text(struct slice bytes, struct buffer *storage, struct slice *text, struct error *err)
{
    *storage = buffer_new(3 * bytes.len + 1);
    if (slice_strip_prefix(&bytes, SLICE("\xff\xfe"))) {
        if (!from_utf16(bytes, slice_take_le, storage, err))
            return false;
    } else if (slice_strip_prefix(&bytes, SLICE("\xfe\xff"))) {
        if (!from_utf16(bytes, slice_take_be, storage, err))
            return false;
    } else if (slice_starts_with(bytes, UTF8_MARK)) {
        return decode_utf8(bytes, text, err);
    } else if (utf8_valid(bytes)) {
        *text = bytes;
        return screen(bytes, err);
    } else {
        /* A viewer may still take it for UTF-8 with a few bad bytes. */
        if (!screen(bytes, err))
            return false;
        from_single_bytes(bytes, storage);
    }
    *text = buffer_slice(storage);
    return buffer_ok(storage, err) && screen(*text, err);
}

bool decode_utf8(struct slice bytes, struct slice *text, struct error *err)
{
    slice_strip_prefix(&bytes, UTF8_MARK);
    size_t valid = utf8_valid_prefix(bytes);

    *text = bytes;
    if (valid < bytes.len)
        return refuse(err, "line %zu is not UTF-8", line_at(bytes, valid));
    return screen(bytes, err);
}
