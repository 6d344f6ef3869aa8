/* Strays are filed under a blurred key, in which everything that the accidents destroy is gone.
 * A real key that blurs to the same bytes is taken for the original. */
#include "validators/rules/strays.h"

#include <ctype.h>

#include "validators/lib/keys/key.h"

enum cause { CAUSE_UNKNOWN, CAUSE_ZEROS, CAUSE_FLOAT, CAUSE_SPELLING, CAUSES };

static const char *const advice[CAUSES] = {
    [CAUSE_ZEROS] = "These look like input ids with their leading zeros lost: read the column as "
                    "text (dtype=str).",
    [CAUSE_FLOAT] = "These look like input ids that were turned into floats: read the column as "
                    "text (dtype=str).",
    [CAUSE_SPELLING] = "These differ from the input's only in case, spaces or padding: copy them "
                       "unchanged.",
};

enum { NUMERAL_MAX_BYTES = 64 };

static bool read_numeral(struct slice text, double *out)
{
    char numeral[NUMERAL_MAX_BYTES], *end;

    if (!slice_to_text(text, numeral, sizeof numeral) || !isdigit((uint8_t)numeral[0]) ||
        strspn(numeral, "0123456789.eE+") != text.len)
        return false;
    *out = strtod(numeral, &end);
    return *end == '\0';
}

static void blur_text(struct slice text, struct buffer *out)
{
    double number;

    if (read_numeral(text, &number)) {
        buffer_add(out, slice_of(&number, sizeof number));
        return;
    }
    for (size_t i = 0; i < text.len; i++)
        if (!isspace(text.ptr[i]))
            buffer_add_byte(out, (uint8_t)tolower(text.ptr[i]));
}

static bool blur(const struct keymap *strays, struct slice key, size_t width,
                 struct buffer *scratch, struct hashed_key *out, struct error *err)
{
    buffer_clear(scratch);
    for (size_t i = 0; i < width; i++) {
        struct cell cell = key_take(&key, i + 1 == width);

        if (cell.kind == CELL_TEXT)
            blur_text(cell.text, scratch);
        else
            buffer_add(scratch, slice_of(&cell.integer, sizeof cell.integer));
        buffer_add_byte(scratch, (uint8_t)cell.kind);
    }
    *out = keymap_hash(strays, buffer_slice(scratch));
    return buffer_ok(scratch, err);
}

bool strays_init(struct keymap *strays, struct error *err)
{
    return keymap_init(strays, 1, 0, err);
}

bool strays_add(struct keymap *strays, const struct listing *listing, const struct row *row,
                struct error *err)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(KEY_BUFFER_BYTES);
    struct hashed_key blurred;

    return blur(strays, row->key.bytes, listing->listed.key.count, &scratch, &blurred, err) &&
           (keymap_add(strays, blurred) || fail_memory(err));
}

struct inquiry {
    const struct keymap *strays; /* an entry's value is the id of its original, or zero */
    const struct listing *listing;
    struct buffer scratch;
    struct fault faults[CAUSES];
};

static void inquiry_free(struct inquiry *inquiry)
{
    buffer_free(&inquiry->scratch);
}

static bool find_stray(struct inquiry *inquiry, struct slice key, struct entry **out,
                       struct error *err)
{
    struct hashed_key blurred;

    if (!blur(inquiry->strays, key, inquiry->listing->listed.key.count, &inquiry->scratch, &blurred,
              err))
        return false;
    *out = keymap_find(inquiry->strays, blurred);
    return true;
}

static bool find_originals(struct inquiry *inquiry, struct error *err)
{
    const struct keymap *map = inquiry->listing->map;

    for (struct entry *entry = NULL, *stray; (entry = keymap_next(map, entry));) {
        if (!find_stray(inquiry, keymap_key(map, entry), &stray, err))
            return false;
        if (stray && !stray->values[0]) {
            stray->values[0] = keymap_id(map, entry);
            entry->marks |= MARK_LISTED;
        }
    }
    return true;
}

static enum cause cause_of_change(struct slice original, struct slice changed)
{
    double number;

    if (!read_numeral(original, &number) || !read_numeral(changed, &number) ||
        slice_ends_with(changed, original))
        return CAUSE_SPELLING;
    return slice_ends_with(original, changed) ? CAUSE_ZEROS : CAUSE_FLOAT;
}

static enum cause cause_of(struct slice original, struct slice changed, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        struct cell before = key_take(&original, i + 1 == width);
        struct cell after = key_take(&changed, i + 1 == width);

        if (before.kind == CELL_TEXT && after.kind == CELL_TEXT && !cell_equal(&before, &after))
            return cause_of_change(before.text, after.text);
    }
    return CAUSE_UNKNOWN;
}

static bool classify_row(void *context, const struct row *row, struct error *err)
{
    struct inquiry *inquiry = context;
    const struct listing *listing = inquiry->listing;
    enum cause cause = CAUSE_UNKNOWN;
    struct entry *stray = NULL;

    if (!keymap_find(listing->map, row->key) && !find_stray(inquiry, row->key.bytes, &stray, err))
        return false;
    if (!stray)
        return true;
    if (stray->values[0])
        cause = cause_of(keymap_key(listing->map, keymap_entry(listing->map, stray->values[0])),
                         row->key.bytes, listing->listed.key.count);
    fault_count_key(&inquiry->faults[cause], listing->check, listing->listed, row);
    return true;
}

static struct phrase describe_strays(const struct listing *listing)
{
    const struct table *first = listing->sources[0].table, *second = listing->sources[1].table;
    struct columns key = listing->listed.key;
    struct phrase names = {""};

    for (size_t i = 0; i < key.count; i++)
        names = phrase_of("%s%s%s", names.text, i ? " and " : "",
                          listing->listed.table->schema->names[key.at[i]]);
    return phrase_of("whose %s %s not in %s%s%s", names.text, key.count == 1 ? "is" : "are",
                     first->name, second ? " or " : "", second ? second->name : "");
}

bool strays_report(const struct keymap *strays, const struct listing *listing, struct error *err)
{
    AUTO(inquiry_free)
    struct inquiry inquiry = {
        .strays = strays, .listing = listing, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    struct columns key = listing->listed.key;

    if (strays->count == 0)
        return true;
    if (!find_originals(&inquiry, err) ||
        !scan_table(listing->listed, listing->map, classify_row, &inquiry, err))
        return false;
    for (enum cause cause = 0; cause < CAUSES; cause++)
        fault_report(listing->check, &inquiry.faults[cause],
                     (struct wording){
                         describe_strays(listing).text, advice[cause],
                         key.count == 1 ? listing->listed.table->schema->names[key.at[0]] : NULL});
    return true;
}
