/* `copy`: a row's fields are those of the input row with its key. */
#include "validators/lib/keys/key.h"
#include "validators/rules/kinds.h"
#include "validators/rules/listing.h"

/* Rows of the input that share this key disagree, so a job could pick among them. */
#define MARK_AMBIGUOUS UINT32_C(1)

struct originals {
    const struct copy_rule *rule;
    struct keymap map; /* an entry's value is the id of its fields in `tuples` */
    struct keymap tuples;
    struct buffer scratch;
};

static void originals_free(struct originals *originals)
{
    keymap_free(&originals->map);
    keymap_free(&originals->tuples);
    buffer_free(&originals->scratch);
}

static bool add_row(void *context, const struct row *row, struct error *err)
{
    struct originals *originals = context;
    struct entry *entry = keymap_add(&originals->map, row->key);

    if (!entry)
        return fail_memory(err);
    buffer_clear(&originals->scratch);
    key_encode(row->cells, originals->rule->fields.input, &originals->scratch);
    if (!buffer_ok(&originals->scratch, err))
        return false;
    int64_t tuple = keymap_intern(&originals->tuples, buffer_slice(&originals->scratch));

    if (!tuple)
        return fail_memory(err);
    if (entry->values[0] && entry->values[0] != tuple)
        entry->marks |= MARK_AMBIGUOUS;
    entry->values[0] = tuple;
    return true;
}

static enum presence presence(const void *context, const struct entry *entry)
{
    (void)context;
    return entry->marks & MARK_AMBIGUOUS ? PRESENCE_BARRED : PRESENCE_OPTIONAL;
}

static void expect(const void *context, const struct entry *entry, struct cell *row)
{
    const struct originals *originals = context;
    const struct keymap *tuples = &originals->tuples;
    struct slice all_missing = SLICE("");

    key_decode(entry ? keymap_key(tuples, keymap_entry(tuples, entry->values[0])) : all_missing,
               originals->rule->fields.output, row);
}

bool copy_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    const struct copy_rule *copy = &rule->copy;
    const struct table *output = evidence_output(check->evidence, rule->output);
    const struct table *input = evidence_input(check->evidence, copy->from);
    AUTO(originals_free)
    struct originals originals = {.rule = copy, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    struct listing listing = {
        .check = check,
        .listed = {output, copy->key.output},
        .sources = {{input, copy->key.input}},
        .map = &originals.map,
        .keys_repeat = true,
        .allows_strays = copy->empty_if_absent,
        .context = &originals,
        .presence = presence,
        .bars = {{.what = "whose key has several different rows in the input",
                  .advice = "Correct the export, or give the rule a key that picks one row."}},
        .expect = expect,
    };

    if (copy->key.output.count == 0)
        return membership_check(check, (struct keyed_table){output, copy->fields.output},
                                (struct keyed_table){input, copy->fields.input}, false, err);
    return keymap_init(&originals.map, 1, input->row_count, err) &&
           keymap_init(&originals.tuples, 0, 0, err) &&
           scan_table(listing.sources[0], &originals.map, add_row, &originals, err) &&
           listing_check(&listing, err);
}
