#include "validators/sensitive/search.h"

#include <stdio.h>

#include "common/base/decimal.h"
#include "common/policy/policy.h"
#include "common/wire/pack.h"
#include "validators/sensitive/spellings.h"
#include "validators/sensitive/tally.h"

#define VERSION "lazaret " LAZARET_VERSION ", " REGEX_LIBRARY

/* A file's text may come in several entries, one after another. */
struct reported {
    struct slice file;
    uint64_t detectors;
};

struct search {
    const struct request *request;
    const struct policy *policy;
    struct detectors *detectors;
    struct reply *reply;
    struct reported *reported;
};

/* A number is searched as a report would show it. */
static struct slice cell_text(const struct field *field, const struct cell *cell,
                              struct decimal_text *room)
{
    if (cell->kind != CELL_INTEGER)
        return cell->kind == CELL_TEXT ? cell->text : SLICE("");
    if (field->type == FIELD_BOOLEAN)
        return slice_text(cell->integer ? "true" : "false");
    *room = decimal_format(cell->integer, field->has_scale ? field->scale : 0);
    return slice_text(room->text);
}

static bool learn_cell(struct detectors *detectors, const struct field *field,
                       const struct cell *cell, const char *what, struct error *err)
{
    struct decimal_text room;
    struct slice text;

    if (!detectors_fold(detectors, cell_text(field, cell, &room), &text, err) ||
        !values_add(&detectors->values, text, what, err))
        return false;
    if (field_is_amount(field))
        return spellings_add_amount(&detectors->values, text, what, err);
    return field->type != FIELD_DATE || spellings_add_date(&detectors->values, text, what, err);
}

static bool learn_column(const struct search *search, const struct input *input, size_t column,
                         struct error *err)
{
    const struct field *field = &input->schema.fields[column];
    AUTO_FREE struct cell *cells = calloc(input->schema.field_count, sizeof *cells);
    char file[NAME_MAX_BYTES + sizeof "input:"], text[256];
    struct slice bytes;
    struct rows rows;
    uint64_t line;

    snprintf(file, sizeof file, "input:%s", input->name);
    snprintf(text, sizeof text, "a value of %s.%.100s, which is marked neverRelease", input->name,
             field->name);
    const char *what = arena_copy(&search->detectors->arena, slice_text(text));

    if (!cells || !what)
        return fail_memory(err);
    if (!request_map(search->request, file, &bytes, err) ||
        !rows_open(bytes, input->schema.kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, cells))
        if (!learn_cell(search->detectors, field, &cells[column], what, err))
            return false;
    return rows_finished(&rows, err);
}

static bool learn_inputs(const struct search *search, struct error *err)
{
    for (size_t i = 0; i < search->policy->input_count; i++) {
        const struct input *input = &search->policy->inputs[i];

        for (size_t column = 0; column < input->schema.field_count; column++)
            if (input->schema.fields[column].never_release &&
                !learn_column(search, input, column, err))
                return false;
    }
    return values_finish(&search->detectors->values, err);
}

struct column {
    uint64_t detectors;
    struct tally tally;
};

/* Without patterns or inputs to compare with, only a card can be written in digits alone. */
static bool is_harmless_number(const struct search *search, const struct cell *cell)
{
    const int64_t smallest_card = INT64_C(1000000000000);

    return cell->kind == CELL_INTEGER && cell->integer > -smallest_card &&
           cell->integer < smallest_card && !search->detectors->values.count &&
           !search->policy->sensitive.pattern_count;
}

static bool search_rows(const struct search *search, const struct schema *schema,
                        struct slice bytes, struct column *columns, struct error *err)
{
    AUTO_FREE struct cell *cells = calloc(schema->field_count, sizeof *cells);
    struct rows rows;
    uint64_t line;

    if (!cells)
        return fail_memory(err);
    if (!rows_open(bytes, schema->kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, cells)) {
        for (size_t i = 0; i < schema->field_count; i++) {
            struct decimal_text room;

            if (cells[i].kind == CELL_MISSING || is_harmless_number(search, &cells[i]))
                continue;
            struct sink sink = tally_sink(&columns[i].tally);

            columns[i].tally.line = line;
            if (!detectors_search(search->detectors, columns[i].detectors,
                                  cell_text(&schema->fields[i], &cells[i], &room), &sink, err))
                return false;
        }
    }
    return rows_finished(&rows, err);
}

static bool search_table(const struct search *search, struct pack_entry table, struct error *err)
{
    const struct sensitive_rules *rules = &search->policy->sensitive;
    const struct output *output = policy_output(search->policy, table.name);

    if (!output || output->kind != OUTPUT_TABLE)
        return fail(err, "a typed table is not one that the policy declares");
    const struct schema *schema = &output->schema;
    AUTO_FREE struct column *columns = calloc(schema->field_count, sizeof *columns);

    if (!columns)
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++) {
        columns[i].detectors = rules->detectors;
        columns[i].tally.is_cell = true;
    }
    for (size_t i = 0; i < rules->exemption_count; i++)
        if (&search->policy->outputs[rules->exemptions[i].output] == output)
            columns[rules->exemptions[i].field].detectors &= ~rules->exemptions[i].detectors;
    if (!search_rows(search, schema, table.bytes, columns, err))
        return false;
    for (size_t i = 0; i < schema->field_count; i++)
        if (!tally_report(&columns[i].tally, search->detectors, table.name, schema->fields[i].name,
                          "this column", search->reply, err))
            return false;
    return true;
}

static bool search_piece(const struct search *search, struct slice file, struct slice text,
                         uint64_t first_line, const char *place, struct error *err)
{
    struct tally tally = {.line = first_line};
    struct sink sink = tally_sink(&tally);
    struct reported *reported = search->reported;

    if (!slice_equal(reported->file, file))
        *reported = (struct reported){file, 0};
    if (!detectors_search(search->detectors,
                          search->policy->sensitive.detectors & ~reported->detectors, text, &sink,
                          err))
        return false;
    reported->detectors |= tally.seen;
    return tally_report(&tally, search->detectors, file, NULL, place, search->reply, err);
}

static bool search_text(const struct search *search, struct pack_entry entry, struct error *err)
{
    return search_piece(search, entry.name, entry.bytes, 1, "the file's text", err);
}

static bool search_name(const struct search *search, struct pack_entry entry, struct error *err)
{
    return search_piece(search, entry.name, entry.name, 0, "the file's name", err);
}

static bool search_packs(const struct search *search, struct error *err)
{
    static const struct {
        const char *name;
        bool (*search)(const struct search *search, struct pack_entry entry, struct error *err);
        bool is_optional;
    } packs[] = {
        {"snapshot", search_name, false},
        {"tables", search_table, false},
        {"text", search_text, false},
        {"pdf-text", search_text, true},
    };

    for (size_t i = 0; i < COUNT(packs); i++) {
        struct pack_entry entry;
        struct slice pack;

        if (packs[i].is_optional && !request_has_file(search->request, packs[i].name))
            continue;
        if (!request_pack(search->request, packs[i].name, &pack, err))
            return false;
        *search->reported = (struct reported){.detectors = 0};
        while (pack_next(&pack, &entry))
            if (!packs[i].search(search, entry, err))
                return false;
    }
    return true;
}

static struct name_list name_detectors(const struct sensitive_rules *rules, uint64_t set)
{
    const char *names[SENSITIVE_MAX_DETECTORS + 1] = {0};

    for (size_t i = 0, count = 0; rules->names[i]; i++)
        if (set & DETECTOR_BIT(i))
            names[count++] = rules->names[i];
    return names_join(names);
}

static void record_exemptions(const struct policy *policy, struct reply *reply)
{
    const struct sensitive_rules *rules = &policy->sensitive;
    uint64_t off = (DETECTOR_BIT(DETECTOR_PATTERNS) - 1) & ~rules->detectors;

    if (off)
        reply_notice(reply, SLICE(""), "the policy turns off these sensitive-data detectors: %s",
                     name_detectors(rules, off).text);
    for (size_t i = 0; i < rules->exemption_count; i++) {
        const struct exemption *exemption = &rules->exemptions[i];
        const struct output *output = &policy->outputs[exemption->output];

        reply_notice(reply, slice_text(output->pattern),
                     "the column %s is exempt from the sensitive-data search (%s): %s",
                     output->schema.fields[exemption->field].name,
                     name_detectors(rules, exemption->detectors).text, exemption->reason);
    }
}

bool sensitive_search(void *state, const struct request *request, struct reply *reply,
                      struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_DETECTORS struct detectors detectors = {0};
    struct search search = {request, &policy, &detectors, reply,
                            &(struct reported){.detectors = 0}};

    (void)state;
    if (!policy_from_json(request->policy, &policy, err) ||
        !detectors_open(&detectors, &policy.sensitive, err) || !learn_inputs(&search, err) ||
        !search_packs(&search, err))
        return false;
    record_exemptions(&policy, reply);
    reply_check(reply, CHECK_SENSITIVE, VERSION);
    return true;
}

bool sensitive_lint(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_DETECTORS struct detectors detectors = {0};

    (void)state;
    if (!policy_from_json(request->policy, &policy, err))
        return false;
    if (!detectors_open(&detectors, &policy.sensitive, err)) {
        if (err->kind != ERROR_INVALID)
            return false;
        reply_finding(reply, &(struct finding){.rule = CHECK_POLICY}, "%s", err->text);
    }
    reply_check(reply, CHECK_POLICY, VERSION);
    return true;
}
