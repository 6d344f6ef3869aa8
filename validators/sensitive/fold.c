#include "validators/sensitive/fold.h"

#include <utf8proc.h>

#include "common/base/utf8.h"
#include "common/wire/text.h"

/* utf8proc sorts combining marks in quadratic time, so it is given short pieces. */
enum { PIECE_BYTES = 128, MAX_PIECE_BYTES = 2 * PIECE_BYTES, MAX_GROWTH = 8 };
enum { FIRST_ACCENT = 0x300, LAST_ACCENT = 0x36F };

#define FOLDING                                                                                    \
    (UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | UTF8PROC_LUMP)

static size_t ascii_prefix(struct slice text)
{
    size_t len = 0;

    for (uint64_t word; text.len - len >= sizeof word; len += sizeof word) {
        memcpy(&word, text.ptr + len, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (len < text.len && text.ptr[len] < 0x80)
        len++;
    return len;
}

/* Unicode gives each script's digits ten places in a row, from zero. */
static int32_t digit_value(int32_t code)
{
    int32_t before = 0;

    while (utf8proc_category(code - before - 1) == UTF8PROC_CATEGORY_ND)
        before++;
    return before % 10;
}

/* NFKC would spell out a footnote's number or a sign such as (TM), and so join it to its word. */
static bool stands_apart(const utf8proc_property_t *property)
{
    bool is_sign =
        property->category == UTF8PROC_CATEGORY_SO || property->category == UTF8PROC_CATEGORY_SK;

    return property->decomp_type == UTF8PROC_DECOMP_TYPE_SUPER ||
           property->decomp_type == UTF8PROC_DECOMP_TYPE_SUB ||
           property->decomp_type == UTF8PROC_DECOMP_TYPE_FRACTION ||
           (property->decomp_type && is_sign);
}

static int32_t before_normalising(int32_t code, void *seams)
{
    const utf8proc_property_t *property = utf8proc_get_property(code);

    if (property->category == UTF8PROC_CATEGORY_ND)
        return '0' + digit_value(code);
    if (code == TEXT_SEAM_CODE && *(enum seams *)seams == SEAMS_APART)
        return '\t';
    return stands_apart(property) ? ' ' : code;
}

/* Well-formed text that ends where a letter and its marks do. Empty at a malformed byte. */
static struct slice next_piece(struct slice text)
{
    struct slice rest = text;
    uint32_t last = 0, code;
    size_t len = 0;

    while (len < MAX_PIECE_BYTES && utf8_take(&rest, &code)) {
        if (len && (code < 0x80 || len >= PIECE_BYTES) &&
            utf8proc_grapheme_break((int32_t)last, (int32_t)code))
            break;
        last = code;
        len = text.len - rest.len;
    }
    return slice_head(text, len);
}

struct room {
    int32_t codes[MAX_PIECE_BYTES * MAX_GROWTH];
};

static struct slice normalise(struct slice piece, enum seams seams, struct room *room)
{
    utf8proc_ssize_t most = COUNT(room->codes) - 1;
    utf8proc_ssize_t len =
        utf8proc_decompose_custom(piece.ptr, (utf8proc_ssize_t)piece.len, room->codes, most,
                                  FOLDING, before_normalising, &seams);

    len = len < 0 || len > most ? -1 : utf8proc_reencode(room->codes, len, FOLDING);
    return len < 0 ? piece : slice_of(room->codes, (size_t)len);
}

struct slice fold_text(struct slice text, enum seams seams, struct buffer *storage)
{
    size_t copied = 0; /* the text before this is in `storage` */
    struct room room;

    buffer_clear(storage);
    for (size_t at = 0, ascii; at + (ascii = ascii_prefix(slice_skip(text, at))) < text.len;) {
        /* The last ASCII letter may be what a mark belongs to. */
        at += ascii ? ascii - 1 : 0;
        struct slice piece = next_piece(slice_skip(text, at));
        struct slice folded = piece.len ? normalise(piece, seams, &room) : SLICE("\ufffd");
        size_t end = at + (piece.len ? piece.len : 1);

        if (!slice_equal(folded, piece)) {
            buffer_add(storage, slice_skip(slice_head(text, at), copied));
            buffer_add(storage, folded);
            copied = end;
        }
        at = end;
    }
    if (!copied)
        return text;
    buffer_add(storage, slice_skip(text, copied));
    return buffer_slice(storage);
}

void fold_accents(struct slice text, struct buffer *out)
{
    for (uint32_t code; utf8_take(&text, &code);) {
        int32_t parts[MAX_GROWTH];
        utf8proc_ssize_t count =
            utf8proc_decompose_char((int32_t)code, parts, COUNT(parts), UTF8PROC_DECOMPOSE, NULL);
        bool has_accent = count > 1 && parts[1] >= FIRST_ACCENT && parts[1] <= LAST_ACCENT;

        utf8_add(out, has_accent ? (uint32_t)parts[0] : code);
    }
}

bool starts_right_to_left(struct slice text)
{
    uint32_t code;
    int direction = utf8_take(&text, &code) ? utf8proc_get_property((int32_t)code)->bidi_class : 0;

    return direction == UTF8PROC_BIDI_CLASS_R || direction == UTF8PROC_BIDI_CLASS_AL;
}
