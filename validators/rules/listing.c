#include "validators/rules/listing.h"

#include <inttypes.h>

#include "validators/rules/strays.h"

struct wrong_column {
    struct fault fault;
    uint64_t negated; /* how many of them have only the wrong sign */
};

struct audit {
    const struct listing *listing;
    struct cell *expected;
    struct wrong_column *wrong;
    struct fault repeated, barred[LISTING_MAX_BARS];
    struct keymap strays;
};

static void audit_free(struct audit *audit)
{
    free(audit->expected);
    free(audit->wrong);
    keymap_free(&audit->strays);
}

static enum presence presence_of(const struct listing *listing, const struct entry *entry)
{
    return listing->presence && entry ? listing->presence(listing->context, entry)
                                      : PRESENCE_OPTIONAL;
}

static void note_wrong_cell(struct audit *audit, const struct row *row, size_t column)
{
    const struct listing *listing = audit->listing;
    const struct field *field = &listing->listed.table->schema->fields[column];
    const struct cell *found = &row->cells[column], *expected = &audit->expected[column];
    struct wrong_column *wrong = &audit->wrong[column];

    wrong->negated += found->kind == CELL_INTEGER && expected->kind == CELL_INTEGER &&
                      (uint64_t)found->integer + (uint64_t)expected->integer == 0;
    if (!fault_count(&wrong->fault, row->file, row->line) || listing->check->evidence->is_discreet)
        return;
    struct phrase key = quote_key(listing->check, listing->listed, row->key.bytes);

    wrong->fault.example =
        phrase_of("%s%s%s where the inputs give %s", key.text, key.text[0] ? " has " : "",
                  quote_cell(listing->check, field, found).text,
                  quote_cell(listing->check, field, expected).text);
}

static void compare_cells(struct audit *audit, const struct row *row, const struct entry *entry)
{
    const struct listing *listing = audit->listing;
    size_t width = listing->listed.table->schema->field_count;

    memcpy(audit->expected, row->cells, width * sizeof *row->cells);
    listing->expect(listing->context, entry, audit->expected);
    for (size_t column = 0; column < width; column++)
        if (!cell_equal(&row->cells[column], &audit->expected[column]))
            note_wrong_cell(audit, row, column);
}

static bool has_empty_key(const struct row *row, struct columns key)
{
    for (size_t i = 0; i < key.count; i++)
        if (row->cells[key.at[i]].kind != CELL_MISSING)
            return false;
    return true;
}

static bool audit_row(void *context, const struct row *row, struct error *err)
{
    struct audit *audit = context;
    const struct listing *listing = audit->listing;
    struct entry *entry = keymap_find(listing->map, row->key);
    enum presence presence = presence_of(listing, entry);

    if (listing->allows_empty_keys && has_empty_key(row, listing->listed.key))
        return true;
    if (!entry && !listing->allows_strays)
        return strays_add(&audit->strays, listing, row, err);
    if (presence >= PRESENCE_BARRED)
        fault_count_key(&audit->barred[presence - PRESENCE_BARRED], listing->check, listing->listed,
                        row);
    else if (entry && entry->marks & MARK_LISTED && !listing->keys_repeat)
        fault_count_key(&audit->repeated, listing->check, listing->listed, row);
    else if (listing->expect)
        compare_cells(audit, row, entry);
    if (entry)
        entry->marks |= MARK_LISTED;
    return true;
}

static void report_rows(const struct audit *audit)
{
    const struct listing *listing = audit->listing;
    const struct schema *schema = listing->listed.table->schema;

    fault_report(listing->check, &audit->repeated,
                 (struct wording){.what = "with the key of an earlier row",
                                  .advice = "List each key once."});
    for (size_t i = 0; i < LISTING_MAX_BARS; i++)
        fault_report(listing->check, &audit->barred[i], listing->bars[i]);
    for (size_t column = 0; column < schema->field_count; column++) {
        const struct wrong_column *wrong = &audit->wrong[column];
        const char *name = schema->names[column];

        fault_report(listing->check, &wrong->fault,
                     (struct wording){
                         phrase_of("with a wrong %s", name).text,
                         wrong->negated == wrong->fault.count ? "Only the sign is wrong." : NULL,
                         name});
    }
}

static bool describe_omitted(const struct listing *listing, struct slice key, struct phrase *out,
                             struct error *err)
{
    struct position at = {0};

    *out = quote_key(listing->check, listing->listed, key);
    for (size_t i = 0; i < SIDE_COUNT && listing->sources[i].table && key.len && !at.line; i++)
        if (!scan_locate(listing->sources[i], key, &at, err))
            return false;
    if (at.line)
        *out = phrase_of("%s%s row %" PRIu64 " of %.*s", out->text,
                         out->text[0] ? ", from" : "the one for", at.line, SLICE_ARGS(at.file));
    return true;
}

static bool report_omitted(const struct listing *listing, struct error *err)
{
    const struct keymap *map = listing->map;
    struct fault omitted = {0};

    for (const struct entry *entry = NULL; (entry = keymap_next(map, entry));)
        if (!(entry->marks & MARK_LISTED) && presence_of(listing, entry) == PRESENCE_REQUIRED &&
            fault_count(&omitted, slice_text(listing->listed.table->name), 0) &&
            !describe_omitted(listing, keymap_key(map, entry), &omitted.example, err))
            return false;
    fault_report(listing->check, &omitted, (struct wording){.what = "left out"});
    return true;
}

bool listing_check(const struct listing *listing, struct error *err)
{
    size_t width = listing->listed.table->schema->field_count;
    AUTO(audit_free)
    struct audit audit = {.listing = listing,
                          .expected = calloc(width, sizeof *audit.expected),
                          .wrong = calloc(width, sizeof *audit.wrong)};

    if (!audit.expected || !audit.wrong)
        return fail_memory(err);
    if (!strays_init(&audit.strays, err) ||
        !scan_table(listing->listed, listing->map, audit_row, &audit, err) ||
        !strays_report(&audit.strays, listing, err))
        return false;
    report_rows(&audit);
    return report_omitted(listing, err);
}
