/* `totals`: groups the input's rows, and decides which groups are safe to show. */
#include "validators/lib/keys/key.h"
#include "validators/rules/kinds.h"
#include "validators/rules/listing.h"

/* A group's values. Its sums follow, and then its largest contributions, largest first. */
enum { GROUP_ROWS, GROUP_CONTRIBUTORS, GROUP_MAGNITUDE, GROUP_SUMS };
/* The values of one contributor to one group. */
enum { SHARE_GROUP, SHARE_AMOUNT, SHARE_VALUES };
enum { BAR_SMALL, BAR_DOMINATED };

struct grouping {
    const struct totals_rule *rule;
    struct keymap groups, shares;
    struct buffer scratch;
    bool overflowed;
};

static void grouping_free(struct grouping *grouping)
{
    keymap_free(&grouping->groups);
    keymap_free(&grouping->shares);
    buffer_free(&grouping->scratch);
}

static void add(struct grouping *grouping, int64_t *total, int64_t amount)
{
    grouping->overflowed |= __builtin_add_overflow(*total, amount, total);
}

static size_t largest_at(const struct totals_rule *rule)
{
    return GROUP_SUMS + rule->sums.input.count;
}

/* Contributions count by their size, so that a refund cannot hide a large payment. */
static void contribute(struct grouping *grouping, struct entry *group, int64_t amount)
{
    int64_t *largest = &group->values[largest_at(grouping->rule)];
    int64_t size = amount;

    if (amount < 0)
        grouping->overflowed |= __builtin_sub_overflow(0, amount, &size);
    add(grouping, &group->values[GROUP_MAGNITUDE], size);
    for (size_t i = 0; i < grouping->rule->dominance.top; i++)
        if (size > largest[i]) {
            int64_t displaced = largest[i];

            largest[i] = size;
            size = displaced;
        }
}

/* Rows that name no contributor are pooled as one, which does not add to the group's size. */
static bool add_share(struct grouping *grouping, const struct row *row, struct entry *group,
                      int64_t amount, struct error *err)
{
    const size_t *column = &grouping->rule->contributor;
    int64_t id = keymap_id(&grouping->groups, group);

    buffer_clear(&grouping->scratch);
    buffer_add(&grouping->scratch, slice_of(&id, sizeof id));
    key_encode(row->cells, (struct columns){column, 1}, &grouping->scratch);
    if (!buffer_ok(&grouping->scratch, err))
        return false;
    struct entry *share = keymap_add(
        &grouping->shares, keymap_hash(&grouping->shares, buffer_slice(&grouping->scratch)));

    if (!share)
        return fail_memory(err);
    if (!share->values[SHARE_GROUP] && row->cells[*column].kind != CELL_MISSING)
        group->values[GROUP_CONTRIBUTORS]++;
    share->values[SHARE_GROUP] = id;
    add(grouping, &share->values[SHARE_AMOUNT], amount);
    return true;
}

/* A missing cell's integer is zero. */
static bool add_row(void *context, const struct row *row, struct error *err)
{
    struct grouping *grouping = context;
    const struct totals_rule *rule = grouping->rule;

    if (rule->filter_count && !totals_keeps_row(rule, row->cells))
        return true;
    struct entry *group = keymap_add(&grouping->groups, row->key);
    int64_t amount =
        rule->dominance.column == NO_COLUMN ? 0 : row->cells[rule->dominance.column].integer;

    if (!group)
        return fail_memory(err);
    group->values[GROUP_ROWS]++;
    for (size_t i = 0; i < rule->sums.input.count; i++)
        add(grouping, &group->values[GROUP_SUMS + i], row->cells[rule->sums.input.at[i]].integer);
    if (rule->contributor != NO_COLUMN)
        return add_share(grouping, row, group, amount, err);
    group->values[GROUP_CONTRIBUTORS]++;
    if (amount)
        contribute(grouping, group, amount);
    return true;
}

static bool group_rows(struct grouping *grouping, struct keyed_table input, struct error *err)
{
    const struct totals_rule *rule = grouping->rule;

    if (!keymap_init(&grouping->groups, largest_at(rule) + rule->dominance.top, 0, err) ||
        !keymap_init(&grouping->shares, SHARE_VALUES, 0, err))
        return false;
    /* A grand total has its row even when the input has none. */
    if (input.key.count == 0 && !keymap_intern(&grouping->groups, SLICE("")))
        return fail_memory(err);
    if (!scan_table(input, &grouping->groups, add_row, grouping, err))
        return false;
    for (const struct entry *share = NULL; (share = keymap_next(&grouping->shares, share));)
        contribute(grouping, keymap_entry(&grouping->groups, share->values[SHARE_GROUP]),
                   share->values[SHARE_AMOUNT]);
    return true;
}

static bool is_dominated(const struct totals_rule *rule, const struct entry *group)
{
    __int128 top = 0;

    for (size_t i = 0; i < rule->dominance.top; i++)
        top += group->values[largest_at(rule) + i];
    return top * 100 > (__int128)group->values[GROUP_MAGNITUDE] * rule->dominance.max_percent;
}

static enum presence presence(const void *context, const struct entry *group)
{
    const struct totals_rule *rule = ((const struct grouping *)context)->rule;

    if ((uint64_t)group->values[GROUP_CONTRIBUTORS] < rule->minimum_size)
        return PRESENCE_BARRED + BAR_SMALL;
    if (is_dominated(rule, group))
        return PRESENCE_BARRED + BAR_DOMINATED;
    return rule->complete ? PRESENCE_REQUIRED : PRESENCE_OPTIONAL;
}

static void expect(const void *context, const struct entry *group, struct cell *row)
{
    const struct totals_rule *rule = ((const struct grouping *)context)->rule;

    if (rule->count != NO_COLUMN)
        row[rule->count] =
            (struct cell){.kind = CELL_INTEGER, .integer = group->values[GROUP_ROWS]};
    for (size_t i = 0; i < rule->sums.output.count; i++)
        row[rule->sums.output.at[i]] =
            (struct cell){.kind = CELL_INTEGER, .integer = group->values[GROUP_SUMS + i]};
}

/* The report must say that its figures leave groups out. It learns only whether there are any. */
static bool note_withheld(const struct grouping *grouping, const struct output *output,
                          struct reply *reply, struct error *err)
{
    const struct keymap *groups = &grouping->groups;

    if (!json_object_get(reply->data, "withheld"))
        reply_data(reply, "withheld", json_object());
    json_t *withheld = json_object_get(reply->data, "withheld");
    bool is_any = json_get_bool(withheld, output->pattern);

    for (const struct entry *group = NULL; !is_any && (group = keymap_next(groups, group));)
        is_any = !(group->marks & MARK_LISTED) && presence(grouping, group) >= PRESENCE_BARRED;
    return json_put(withheld, output->pattern, json_boolean(is_any), err);
}

bool totals_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    const struct totals_rule *totals = &rule->totals;
    AUTO(grouping_free)
    struct grouping grouping = {.rule = totals, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    struct phrase small =
        phrase_of("for a group of fewer than %u contributors", (unsigned)totals->minimum_size);
    struct phrase dominated =
        phrase_of("for a group where the top %u of its contributors make up more than %u%%",
                  (unsigned)totals->dominance.top, (unsigned)totals->dominance.max_percent);
    struct listing listing = {
        .check = check,
        .listed = {evidence_output(check->evidence, rule->output), totals->group.output},
        .sources = {{evidence_input(check->evidence, totals->from), totals->group.input}},
        .map = &grouping.groups,
        .context = &grouping,
        .presence = presence,
        .bars = {[BAR_SMALL] = {.what = small.text, .advice = "Leave such groups out."},
                 [BAR_DOMINATED] = {.what = dominated.text, .advice = "Leave such groups out."}},
        .expect = expect,
    };

    if (!group_rows(&grouping, listing.sources[0], err))
        return false;
    if (grouping.overflowed)
        rule_check_abandon(check, slice_text(totals->from->name), 0, REASON_OVERFLOW);
    return grouping.overflowed || (listing_check(&listing, err) &&
                                   note_withheld(&grouping, rule->output, check->reply, err));
}

static int by_key(const void *left, const void *right, void *context)
{
    const struct grouping *grouping = context;
    const struct keymap *groups = &grouping->groups;
    struct slice a = keymap_key(groups, keymap_entry(groups, *(const int64_t *)left));
    struct slice b = keymap_key(groups, keymap_entry(groups, *(const int64_t *)right));
    int order = 0;

    for (size_t rest = grouping->rule->group.input.count; rest && !order; rest--) {
        struct cell first = key_take(&a, rest == 1), second = key_take(&b, rest == 1);

        order = cell_compare(&first, &second);
    }
    return order;
}

/* In the order of their keys, since the order in which groups first appear tells of single rows. */
static bool write_groups(struct grouping *grouping, struct rows_writer *out, struct error *err)
{
    const struct keymap *groups = &grouping->groups;
    AUTO_ARENA struct arena arena = {0};
    int64_t *shown = arena_alloc(&arena, groups->count, sizeof *shown);
    AUTO_FREE struct cell *row = calloc(out->width, sizeof *row);
    size_t count = 0;

    if (!shown || !row)
        return fail_memory(err);
    for (const struct entry *group = NULL; (group = keymap_next(groups, group));)
        if (presence(grouping, group) < PRESENCE_BARRED)
            shown[count++] = keymap_id(groups, group);
    qsort_r(shown, count, sizeof *shown, by_key, grouping);
    for (size_t i = 0; i < count; i++) {
        const struct entry *group = keymap_entry(groups, shown[i]);

        key_decode(keymap_key(groups, group), grouping->rule->group.output, row);
        expect(grouping, group, row);
        rows_add(out, i + 1, row);
    }
    return true;
}

/* Whether a filter left a group out would tell that a protected group exists, for any key that a
 * plan cares to try. So the answer comes from the whole input, split by the filters' columns too.
 */
static bool note_withheld_anywhere(const struct rule_check *check, const struct output *output,
                                   struct error *err)
{
    struct totals_rule whole = *output->totals;
    struct columns group = whole.group.input;
    AUTO_FREE size_t *columns = calloc(group.count + whole.filter_count, sizeof *columns);
    AUTO(grouping_free)
    struct grouping grouping = {.rule = &whole, .scratch = buffer_new(KEY_BUFFER_BYTES)};

    if (!columns)
        return fail_memory(err);
    for (size_t i = 0; i < group.count + whole.filter_count; i++)
        columns[i] = i < group.count ? group.at[i] : whole.filters[i - group.count].column;
    struct keyed_table input = {evidence_input(check->evidence, whole.from),
                                {columns, group.count + whole.filter_count}};

    whole.filter_count = 0;
    return group_rows(&grouping, input, err) && note_withheld(&grouping, output, check->reply, err);
}

bool totals_make(const struct rule_check *check, const struct output *output,
                 struct rows_writer *out, struct error *err)
{
    const struct totals_rule *totals = output->totals;
    AUTO(grouping_free)
    struct grouping grouping = {.rule = totals, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    struct keyed_table input = {evidence_input(check->evidence, totals->from), totals->group.input};

    return group_rows(&grouping, input, err) &&
           (!grouping.overflowed || fail_as(err, ERROR_BAD_INPUT, REASON_OVERFLOW)) &&
           write_groups(&grouping, out, err) &&
           note_withheld(&grouping, output, check->reply, err) &&
           (!totals->from->aggregate_only || !totals->filter_count ||
            note_withheld_anywhere(check, output, err));
}
