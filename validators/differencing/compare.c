#include "validators/differencing/compare.h"

#include <inttypes.h>

#include "common/base/decimal.h"
#include "validators/differencing/record.h"
#include "validators/differencing/subtract.h"
#include "validators/lib/keys/key.h"

enum { LABEL_BYTES = 60 };

/* The cases of one new table against one other table make one finding. */
struct pair {
    struct disclosure first;
    size_t own, other; /* groups of the first case: a new one, and the one that it meets */
    uint64_t count;
};

struct comparison {
    struct policy policy;
    struct totals_table tables[MAX_TABLES];
    size_t table_count;
    struct shown shown;
    struct pair pairs[DIFFERENCING_MAX_PAIRS];
    size_t pair_count;
};

static void comparison_free(struct comparison *comparison)
{
    while (comparison->table_count)
        keymap_free(&comparison->tables[--comparison->table_count].groups);
    shown_free(&comparison->shown);
    policy_free(&comparison->policy);
}

static bool record_all(const struct request *request, struct comparison *comparison,
                       struct error *err)
{
    const struct policy *policy = &comparison->policy;
    struct writer out;
    int fd;

    if (!request_file(request, "groups", &fd, err))
        return false;
    writer_init(&out, fd);
    for (const struct output *output = policy->outputs;
         output < policy->outputs + policy->output_count; output++)
        for (size_t i = 0; output_totals(output, i); i++) {
            struct totals_table *table = &comparison->tables[comparison->table_count++];

            *table = (struct totals_table){output, .totals = output_totals(output, i),
                                           .index = table - comparison->tables};
            if (!record_groups(request, policy, table, &out, err))
                return false;
        }
    return writer_flush(&out, err);
}

static bool note_disclosure(void *context, const struct disclosure *found, struct error *err)
{
    struct comparison *comparison = context;
    const struct shown *shown = &comparison->shown;
    bool is_part_own = !shown_table_of(shown, found->part)->job.len;
    struct pair met = {*found, is_part_own ? found->part : found->whole,
                       is_part_own ? found->whole : found->part, 0};
    struct pair *pair = comparison->pairs;

    (void)err;
    /* Groups that both name their contributors were compared by them, which is surer. */
    if (shown->by_amount && shown_group(shown, found->whole)->has_contributors ==
                                shown_group(shown, found->part)->has_contributors)
        return true;
    while (pair < comparison->pairs + comparison->pair_count &&
           (shown_table_of(shown, pair->own) != shown_table_of(shown, met.own) ||
            shown_table_of(shown, pair->other) != shown_table_of(shown, met.other)))
        pair++;
    if (pair == comparison->pairs + DIFFERENCING_MAX_PAIRS)
        return true;
    if (pair == comparison->pairs + comparison->pair_count)
        comparison->pairs[comparison->pair_count++] = met;
    pair->count++;
    return true;
}

/* Such as `department "Parks"`. These values are in the table that is to be released. */
static void add_label(const struct comparison *comparison, size_t group, struct buffer *out)
{
    int64_t number = shown_group(&comparison->shown, group)->number;
    const struct totals_table *table = &comparison->tables[number % MAX_TABLES];
    struct columns columns = table->totals->group.output;
    struct slice key =
        keymap_key(&table->groups, keymap_entry(&table->groups, number / MAX_TABLES));

    buffer_add_text(out, columns.count ? "" : "the grand total");
    for (size_t i = 0; i < columns.count; i++) {
        const struct field *field = &table->output->schema.fields[columns.at[i]];
        struct cell cell = key_take(&key, i + 1 == columns.count);
        struct decimal_text digits = decimal_format(cell.integer, field->scale);

        buffer_printf(out, "%s%s \"", i ? ", " : "", field->name);
        buffer_add(out, cell.kind == CELL_INTEGER ? slice_text(digits.text)
                                                  : slice_head(cell.text, LABEL_BYTES));
        buffer_add_byte(out, '"');
    }
}

static bool report_pair(const struct comparison *comparison, const struct pair *pair,
                        struct reply *reply, json_t *list, struct error *err)
{
    const struct shown_table *own = shown_table_of(&comparison->shown, pair->own);
    const struct shown_table *other = shown_table_of(&comparison->shown, pair->other);
    AUTO_BUFFER struct buffer words = buffer_new(MIB);

    buffer_add_text(&words, "the figures for ");
    add_label(comparison, pair->own, &words);
    buffer_add_text(&words,
                    pair->first.part_count > 1 ? " and others, set against " : ", set against ");
    buffer_add(&words, other->name);
    buffer_add_text(&words, other->job.len ? " of " : " in this report");
    buffer_add(&words, other->job);
    if (other->job.len)
        buffer_add_text(&words, ", which a recipient has or is waiting for");
    reply_finding(
        reply, &(struct finding){CHECK_DIFFERENCING, ACTION_HOLD, own->name, .count = pair->count},
        "%s, give by subtraction those of %" PRIu64 " contributor%s, where a group needs "
        "%" PRIu64 ".",
        buffer_text(&words), pair->first.contributors, pair->first.contributors == 1 ? "" : "s",
        pair->first.minimum);
    return !other->job.len || json_push(list, json_visible(other->job, NAME_MAX_BYTES), err);
}

static bool search(struct comparison *comparison, struct slice history, struct slice groups,
                   struct reply *reply, json_t *jobs, struct error *err)
{
    comparison->pair_count = 0;
    if (!shown_load(history, groups, &comparison->shown, err) ||
        !subtract_groups(&comparison->shown, note_disclosure, comparison, err))
        return false;
    for (size_t i = 0; i < comparison->pair_count; i++)
        if (!report_pair(comparison, &comparison->pairs[i], reply, jobs, err))
            return false;
    return true;
}

bool differencing_compare(void *state, const struct request *request, struct reply *reply,
                          struct error *err)
{
    AUTO(comparison_free) struct comparison comparison = {0};
    AUTO_JSON json_t *jobs = json_array();
    struct slice history = {0}, groups;

    (void)state;
    reply_check(reply, CHECK_DIFFERENCING, "differencing 1");
    if (!policy_from_json(request->policy, &comparison.policy, err) ||
        !record_all(request, &comparison, err))
        return false;
    if (!json_get_bool(request->args, "must_compare"))
        return true;
    if ((request_has_file(request, "history") &&
         !request_pack(request, "history", &history, err)) ||
        !request_pack(request, "groups", &groups, err) ||
        !search(&comparison, history, groups, reply, jobs, err))
        return false;
    if (comparison.shown.has_named && comparison.shown.has_unnamed) {
        shown_free(&comparison.shown);
        comparison.shown = (struct shown){.by_amount = true};
        if (!search(&comparison, history, groups, reply, jobs, err))
            return false;
    }
    reply_data(reply, "jobs", TAKE(jobs));
    return true;
}
