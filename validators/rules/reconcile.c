/* `reconcile`: joins the two inputs in one hash table, which then says what each row must be. */
#include "validators/rules/kinds.h"
#include "validators/rules/listing.h"

/* An entry has a value for each compared column and side. Text is held as its id in `texts`. Its
 * marks say which sides have the key, and which values are not missing. */
static inline size_t value_index(size_t compared, enum side side)
{
    return compared * SIDE_COUNT + side;
}

static inline uint32_t side_mark(enum side side)
{
    return UINT32_C(1) << side;
}

static inline uint32_t value_mark(size_t index)
{
    return UINT32_C(1) << (SIDE_COUNT + index);
}

_Static_assert(SIDE_COUNT + SIDE_COUNT * RULE_MAX_VALUES < 32, "the marks must fit");

struct join {
    const struct rule_check *check;
    const struct reconcile_rule *rule;
    struct keymap map, texts;
    enum side side;    /* being read */
    bool is_abandoned; /* the inputs leave the rule with no answer */
};

static void join_free(struct join *join)
{
    keymap_free(&join->map);
    keymap_free(&join->texts);
}

static struct keyed_table source_of(const struct join *join, enum side side)
{
    return (struct keyed_table){evidence_input(join->check->evidence, join->rule->inputs[side]),
                                join->rule->input_keys[side]};
}

static const struct field *field_of(const struct reconcile_rule *rule, size_t compared)
{
    return &rule->inputs[SIDE_LEFT]->schema.fields[rule->compared[compared].source[SIDE_LEFT]];
}

RARE static void abandon(struct join *join, const struct row *row, const char *reason)
{
    if (join->is_abandoned)
        return;
    struct phrase key = quote_key(join->check, source_of(join, join->side), row->key.bytes);

    rule_check_abandon(join->check, row->file, row->line,
                       phrase_of("%s%s%s", key.text, key.text[0] ? ": " : "", reason).text);
    join->is_abandoned = true;
}

RARE static void abandon_unsummable(struct join *join, const struct row *row,
                                    const struct field *field)
{
    abandon(
        join, row,
        phrase_of("the input repeats this key with another %s, which cannot be summed", field->name)
            .text);
}

static bool add_value(struct join *join, const struct row *row, size_t compared,
                      struct entry *entry, struct error *err)
{
    const struct cell *cell = &row->cells[join->rule->compared[compared].source[join->side]];
    size_t index = value_index(compared, join->side);
    int64_t *held = &entry->values[index];

    if (cell->kind == CELL_MISSING)
        return true;
    int64_t value =
        cell->kind == CELL_TEXT ? keymap_intern(&join->texts, cell->text) : cell->integer;

    if (cell->kind == CELL_TEXT && !value)
        return fail_memory(err);
    if (!(entry->marks & value_mark(index)))
        *held = value;
    else if (!field_is_amount(field_of(join->rule, compared)) && *held != value)
        abandon_unsummable(join, row, field_of(join->rule, compared));
    else if (field_is_amount(field_of(join->rule, compared)) &&
             __builtin_add_overflow(*held, value, held))
        abandon(join, row, REASON_OVERFLOW);
    entry->marks |= value_mark(index);
    return true;
}

static bool add_row(void *context, const struct row *row, struct error *err)
{
    struct join *join = context;
    struct entry *entry = keymap_add(&join->map, row->key);

    if (!entry)
        return fail_memory(err);
    if (entry->marks & side_mark(join->side) && !join->rule->sums_repeats)
        abandon(
            join, row,
            "the input repeats this key. Correct the export, or if the amounts belong together, "
            "set repeatedKeys: sum in the policy");
    entry->marks |= side_mark(join->side);
    for (size_t i = 0; i < join->rule->compared_count; i++)
        if (!add_value(join, row, i, entry, err))
            return false;
    return true;
}

static bool values_agree(const struct entry *entry, size_t compared, int64_t tolerance)
{
    size_t left = value_index(compared, SIDE_LEFT), right = value_index(compared, SIDE_RIGHT);
    int64_t gap;

    return !(entry->marks & value_mark(left)) == !(entry->marks & value_mark(right)) &&
           !__builtin_sub_overflow(entry->values[left], entry->values[right], &gap) &&
           gap <= tolerance && gap >= -tolerance;
}

static enum match match_of(const struct reconcile_rule *rule, const struct entry *entry)
{
    if (!(entry->marks & side_mark(SIDE_LEFT)))
        return MATCH_NO_LEFT;
    if (!(entry->marks & side_mark(SIDE_RIGHT)))
        return MATCH_NO_RIGHT;
    for (size_t i = 0; i < rule->compared_count; i++)
        if (!values_agree(entry, i, rule->compared[i].tolerance))
            return MATCH_DIFFERS;
    return MATCH_EQUAL;
}

static enum presence presence(const void *context, const struct entry *entry)
{
    const struct reconcile_rule *rule = ((const struct join *)context)->rule;

    return rule->lists_matches || match_of(rule, entry) != MATCH_EQUAL ? PRESENCE_REQUIRED
                                                                       : PRESENCE_BARRED;
}

static struct cell value_cell(const struct join *join, const struct entry *entry, size_t compared,
                              enum side side)
{
    size_t index = value_index(compared, side);
    int64_t value = entry->values[index];

    if (!(entry->marks & value_mark(index)))
        return (struct cell){.kind = CELL_MISSING};
    if (field_cell_kind(field_of(join->rule, compared)) == CELL_INTEGER)
        return (struct cell){.kind = CELL_INTEGER, .integer = value};
    return (struct cell){.kind = CELL_TEXT,
                         .text = keymap_key(&join->texts, keymap_entry(&join->texts, value))};
}

/* A missing value counts as zero. A difference that overflows becomes text, which no cell of a
 * numeric column can equal. */
static struct cell difference_cell(const struct entry *entry, size_t compared)
{
    struct cell cell = {.kind = CELL_INTEGER};

    if (__builtin_sub_overflow(entry->values[value_index(compared, SIDE_LEFT)],
                               entry->values[value_index(compared, SIDE_RIGHT)], &cell.integer))
        return (struct cell){.kind = CELL_TEXT, .text = SLICE("more than 64 bits can hold")};
    return cell;
}

static void expect(const void *context, const struct entry *entry, struct cell *row)
{
    const struct join *join = context;
    const struct reconcile_rule *rule = join->rule;

    if (rule->status != NO_COLUMN)
        row[rule->status] = (struct cell){
            .kind = CELL_TEXT, .text = slice_text(rule->statuses[match_of(rule, entry)])};
    for (size_t i = 0; i < rule->compared_count; i++) {
        const struct compared *compared = &rule->compared[i];

        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (compared->shown[side] != NO_COLUMN)
                row[compared->shown[side]] = value_cell(join, entry, i, side);
        if (compared->difference != NO_COLUMN)
            row[compared->difference] = difference_cell(entry, i);
    }
}

bool reconcile_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    AUTO(join_free) struct join join = {.check = check, .rule = &rule->reconcile};
    struct listing listing = {
        .check = check,
        .listed = {evidence_output(check->evidence, rule->output), rule->reconcile.key},
        .sources = {source_of(&join, SIDE_LEFT), source_of(&join, SIDE_RIGHT)},
        .map = &join.map,
        .context = &join,
        .presence = presence,
        .bars = {{.what = "on which the inputs agree",
                  .advice = "List only mismatches, and add and compare amounts as exact decimals, "
                            "never as floats."}},
        .expect = expect,
    };
    uint64_t left_rows = listing.sources[SIDE_LEFT].table->row_count;
    uint64_t right_rows = listing.sources[SIDE_RIGHT].table->row_count;
    uint64_t keys = left_rows > right_rows ? left_rows : right_rows;

    if (!keymap_init(&join.map, rule->reconcile.compared_count * SIDE_COUNT, keys, err) ||
        !keymap_init(&join.texts, 0, 0, err))
        return false;
    size_t rounds = scan_rounds(&join.map, keys, &check->evidence->limits);

    for (join.side = 0; join.side < SIDE_COUNT; join.side++)
        if (!scan_in_rounds(listing.sources[join.side], &join.map, rounds, add_row, &join, err))
            return false;
    return join.is_abandoned || listing_check(&listing, err);
}
