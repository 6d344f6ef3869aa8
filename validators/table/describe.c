/* The operation `describe`: the columns of a file that has no schema.
 *
 * With a policy, it finds the fields of an input under `inputs: any`. The agent is told their
 * names, so a first row that may be data is never taken for them. Without one, it describes a
 * sample for the draft of a policy. */
#include <inttypes.h>

#include "common/base/names.h"
#include "common/base/scan.h"
#include "common/base/utf8.h"
#include "common/policy/staged.h"
#include "validators/table/guess.h"
#include "validators/table/header_parts.h"
#include "validators/table/keys.h"
#include "validators/table/operations.h"
#include "validators/table/row_set.h"
#include "validators/table/survey.h"

enum { UNIQUE_CELLS = 4000000, MAX_HEADING = 200, FIRST_YEAR = 1900, LAST_YEAR = 2100 };

struct found_column {
    struct slice heading;
    const char *name;
    json_t *given; /* a person's settings for it, or NULL */
    struct guess guess;
    struct conclusion conclusion;
    struct keys seen;
    bool repeats, holds_heading;
};

struct description {
    const struct input *input;
    json_t *settings;
    bool is_draft, is_reader;
    struct findings findings;
    struct survey survey;
    struct record upper; /* of a header in two rows */
    struct header header;
    struct found_column *columns;
    size_t width;
    uint64_t rows;
    json_t *names; /* those taken so far, in lower case */
    struct arena arena;
    struct flaw flaw;
    bool failed;
    struct error *err;
};

static void description_free(struct description *description)
{
    for (size_t i = 0; i < description->width; i++) {
        guess_free(&description->columns[i].guess);
        keys_free(&description->columns[i].seen);
    }
    header_free(&description->header);
    survey_free(&description->survey);
    json_release(&description->names);
    arena_free(&description->arena);
}

/* SQL takes two names for one if only the case of their ASCII letters differs. */
static bool take_name(json_t *names, struct slice name)
{
    AUTO_BUFFER struct buffer key = buffer_new(KIB);

    for (size_t i = 0; i < name.len; i++)
        buffer_add_byte(&key, is_letter(name.ptr[i]) ? name.ptr[i] | 0x20 : name.ptr[i]);
    return !json_object_get(names, buffer_text(&key)) &&
           (json_object_set_nocheck(names, buffer_text(&key), json_true()), true);
}

/* The heading on one line; column_N for a blank one; and NAME_2 for a repeat. */
static const char *name_column(struct description *description, struct slice heading, size_t at)
{
    AUTO_BUFFER struct buffer name = buffer_new(KIB);
    bool after_gap = false;
    uint32_t code;

    for (heading = utf8_head(heading, MAX_HEADING); utf8_take(&heading, &code);) {
        bool is_gap = code == ' ' || code == 0xA0 || unicode_is_control(code) ||
                      unicode_is_bidi_control(code);

        if (!is_gap && after_gap && name.len)
            buffer_add_byte(&name, ' ');
        if (!is_gap)
            utf8_add(&name, code);
        after_gap = is_gap;
    }
    if (!name.len)
        buffer_printf(&name, "column_%zu", at + 1);
    for (size_t stem = name.len, count = 2; !take_name(description->names, buffer_slice(&name));) {
        name.len = stem;
        buffer_printf(&name, "_%zu", count++);
    }
    return arena_copy(&description->arena, buffer_slice(&name));
}

static const char *setting(const struct description *description, const json_t *given,
                           const char *key)
{
    return json_get_text(json_object_get(given, key) ? given : description->settings, key);
}

static bool open_column(struct description *description, size_t at, struct error *err)
{
    static const size_t first = 0;
    struct found_column *column = &description->columns[at];

    column->heading = cell_trim(record_cell(&description->header.record, at));
    if (!(column->name = name_column(description, column->heading, at)))
        return fail_memory(err);
    column->given = json_object_get(json_object_get(description->settings, "fields"), column->name);
    json_t *words = json_object_get(column->given, "missingValues");
    const char **missing =
        arena_alloc(&description->arena, json_array_size(words) + 2, sizeof *missing);

    if (!missing)
        return fail_memory(err);
    missing[0] = json_is_string(words) ? json_string_value(words) : "";
    for (size_t i = 0; i < json_array_size(words); i++)
        missing[i + 1] = json_string_value(json_array_get(words, i));
    column->guess = (struct guess){
        .given = {.name = column->name,
                  .missing_values = missing,
                  .format = json_get_text(column->given, "format"),
                  .decimal_char = setting(description, column->given, "decimalChar"),
                  .group_char = json_get_text(column->given, "groupChar")},
        .date_format = json_get_text(description->settings, "dateFormat"),
        .is_strict = description->is_draft,
    };
    if (!guess_open(&column->guess, &description->arena, err))
        return fail_as(err, ERROR_BAD_INPUT, "the settings of %s: %s.", column->name, err->text);
    return keys_open((struct columns){&first, 1}, &column->seen, err);
}

static bool open_columns(struct description *description, const struct record *first,
                         struct error *err)
{
    size_t width =
        first->count > description->survey.width ? first->count : description->survey.width;

    const struct record *upper = &description->upper;

    description->names = json_object();
    description->columns = arena_alloc(&description->arena, width, sizeof *description->columns);
    if (!description->names || !description->columns ||
        (!description->input->no_header &&
         !header_set_rows(&description->header, upper->count ? upper : NULL, first)))
        return fail_memory(err);
    while (description->width < width)
        if (!open_column(description, description->width++, err))
            return false;
    return true;
}

static bool is_data(const struct description *description, const struct record *record)
{
    bool is_header = description->header.lower.count > 0;

    for (size_t i = 0; i < description->width && is_header; i++)
        is_header = slice_equal(cell_trim(record_cell(record, i)),
                                cell_trim(record_cell(&description->header.lower, i)));
    return !is_header && record_used_width(record) > 0 && !record_is_rule(record) &&
           !row_set_has(&description->input->skip_rows, record);
}

static bool add_row(struct description *description, const struct record *record)
{
    bool is_first = description->width > 1;

    description->rows++;
    for (size_t i = 0; i < description->width; i++) {
        struct found_column *column = &description->columns[i];
        struct cell cell = {CELL_TEXT, .text = guess_add(&column->guess, record, i, is_first)};
        uint64_t earlier = 0;

        if (!cell.text.len)
            continue;
        is_first = false;
        column->holds_heading |= slice_equal(cell.text, column->heading);
        if (description->is_draft && !column->repeats &&
            description->rows * description->width <= UNIQUE_CELLS &&
            !keys_add(&column->seen, &cell, record->line, &earlier))
            return fail_memory(description->err);
        column->repeats |= earlier > 0;
    }
    return true;
}

static bool on_record(void *context, const struct record *record)
{
    struct description *description = context;

    if (record->line < description->survey.first_line)
        return true;
    if (record_has_any_bad_bytes(record)) {
        description->flaw = (struct flaw){FLAW_ENCODING, record->line};
        return false;
    }
    if (record->line < description->survey.header_line) {
        description->failed = !record_copy(record, &description->arena, &description->upper) &&
                              !fail_memory(description->err);
        return !description->failed;
    }
    description->failed =
        (!description->columns && !open_columns(description, record, description->err)) ||
        (is_data(description, record) && !add_row(description, record));
    return !description->failed;
}

static int year_of(const struct description *description, size_t at)
{
    uint64_t year;

    return at < description->width && slice_to_u64(description->columns[at].heading, &year) &&
                   year >= FIRST_YEAR && year <= LAST_YEAR
               ? (int)year
               : 0;
}

/* A number or a date is no heading, unless it names the period of a column of figures. */
static bool is_headed_by_value(const struct description *description, size_t at)
{
    const struct found_column *column = &description->columns[at];
    enum field_type kind = guess_kind(column->heading);
    int year = year_of(description, at);
    bool is_period =
        kind == FIELD_DATE || (year && (abs(year_of(description, at + 1) - year) == 1 ||
                                        abs(year_of(description, at - 1) - year) == 1));

    return kind != FIELD_STRING && !(is_period && value_is_numeric(column->conclusion.type));
}

/* Words above numbers or dates show a header. Where all is text, nothing does, and only someone
 * who may see the rows is told what the first one holds. */
static const char *doubt_header(const struct description *description)
{
    bool is_shown = false, is_suspect = false;

    for (size_t at = 0; at < description->width; at++) {
        const struct found_column *column = &description->columns[at];
        const struct attempt *doubt = column->conclusion.doubt;

        if (is_headed_by_value(description, at))
            return "holds a number or a date, so it may be a row and not the header";
        is_shown |= !guess_is_null_word(column->heading) && !column->holds_heading &&
                    (doubt ? !doubt->misfits.count
                           : column->conclusion.type != FIELD_STRING &&
                                 column->conclusion.type != FIELD_BOOLEAN && column->guess.values &&
                                 !json_object_get(column->given, "type"));
        is_suspect |=
            column->holds_heading || slice_find(column->heading, SLICE("@")) != SLICE_NOWHERE;
    }
    if (is_shown)
        return NULL;
    if (is_suspect || !description->is_reader)
        return "is like the rows below it, so it may be one of them and not the header";
    reply_notice(description->findings.reply, description->findings.file,
                 "Line %" PRIu64 " is taken for the header, though the rows are text like it. If "
                 "it is one of them, set `header` to false.",
                 description->survey.first_line);
    return NULL;
}

static void check_header(const struct description *description)
{
    const struct input *input = description->input;
    uint64_t line = description->survey.first_line;
    const char *doubt = input->no_header || input->header_line ? NULL : doubt_header(description);
    AUTO_JSON json_t *choices = NULL;

    if (!doubt)
        return;
    choices_add(&choices, "header", NULL, json_false(), "The file has no header");
    choices_add(&choices, "header", NULL, json_integer((json_int_t)line),
                "Line %" PRIu64 " is the header", line);
    struct findings findings = findings_offering(&description->findings, choices);

    findings_add(&findings, line, NULL, 1,
                 "line %" PRIu64 " %s. The agent is told the headings: set `header` to their line, "
                 "or to false if there are none.",
                 line, doubt);
}

static void check_settings(const struct description *description)
{
    const char *name;
    json_t *given;

    json_object_foreach (json_object_get(description->settings, "fields"), name, given) {
        const char *type = json_get_text(given, "type");
        bool is_known = false;

        for (size_t at = 0; at < description->width; at++)
            is_known |= description->columns[at].given == given;
        if (!is_known)
            findings_add(&description->findings, 0, NULL, 1,
                         "a setting names the column %s, and the file has none of that name.",
                         name);
        else if (json_object_get(given, "column"))
            findings_add(&description->findings, 0, name, 1,
                         "%s was found in the file, so it takes no `column`.", name);
        else if (json_object_get(given, "type") && names_find(field_type_names, type) < 0)
            findings_add(&description->findings, 0, name, 1, "the `type` of %s must be one of: %s.",
                         name, names_join(field_type_names).text);
    }
}

/* Each of several sheets has its own layout, so their columns go by name. */
static bool has_one_layout(const struct input *input)
{
    return !input->sheets || !input->sheets[0] || !input->sheets[1];
}

static json_t *describe_column(const struct description *description, size_t at)
{
    const struct found_column *column = &description->columns[at];
    const struct conclusion *found = &column->conclusion;
    uint64_t values = column->guess.values;

    return json_pack("{so ss so* ss so* so sb sb sb sb}", "heading",
                     json_visible(column->heading, MAX_HEADING), "name", column->name, "column",
                     has_one_layout(description->input) ? json_integer((json_int_t)at + 1) : NULL,
                     "type", field_type_names[found->type], "scale",
                     found->has_scale ? json_integer(found->scale) : NULL, "missing",
                     guess_missing_values(&column->guess, found->type), "is_empty",
                     !values && !json_object_get(column->given, "type"), "is_tentative",
                     found->is_tentative, "required",
                     description->rows && values == description->rows, "unique",
                     values && !column->repeats);
}

static bool add_columns(const struct description *description, struct error *err)
{
    AUTO_JSON json_t *columns = json_array();

    for (size_t at = 0; at < description->width; at++) {
        const struct found_column *column = &description->columns[at];

        if (!column->heading.len && !column->guess.values)
            continue;
        guess_explain(&column->guess, &column->conclusion, column->name, &description->findings);
        if (!json_push(columns, describe_column(description, at), err))
            return false;
    }
    reply_data(description->findings.reply, "columns", TAKE(columns));
    reply_data(description->findings.reply, "rows", json_integer((json_int_t)description->rows));
    return true;
}

/* Staging is told where the table is, so that it cannot find another. */
static void add_layout(const struct description *description, const struct export *export)
{
    struct reply *reply = description->findings.reply;
    const struct input *input = description->input;
    size_t view = description->survey.view;
    const char *sheet = export_sheet(export, view);

    export_explain(export, view, &description->findings);
    if (!input->no_header && has_one_layout(input))
        reply_data(reply, "header", json_integer((json_int_t)description->survey.header_line));
    if (sheet && !input->sheets)
        reply_data(reply, "sheet", json_string(sheet));
    else if (!sheet && export->view_count > 1)
        reply_data(reply, "delimiter", json_sprintf("%c", export->delimiters[view]));
}

static bool describe(struct description *description, struct export *export, struct error *err)
{
    const struct survey *survey = &description->survey;
    struct flaw flaw;

    if (!survey_export(export, description->input, &description->survey, err))
        return false;
    if (survey->choices && !description->is_draft) {
        struct findings findings = findings_offering(&description->findings, survey->choices);

        findings_add(&findings, 0, NULL, 1, "several sheets hold a table. Set `sheet`.");
        return true;
    }
    if (!export_read(export, survey->view, on_record, description, &flaw, err) ||
        description->failed)
        return false;
    if (description->flaw.kind || flaw.kind) {
        findings_add_flaw(&description->findings, flaw.kind ? flaw : description->flaw,
                          export->limits);
        return true;
    }
    if (!survey->width || !description->width)
        return fail_as(err, ERROR_BAD_INPUT, "the file has no header.");
    for (struct found_column *column = description->columns;
         column < description->columns + description->width; column++) {
        const char *type = json_get_text(column->given, "type");

        column->conclusion =
            guess_conclude(&column->guess, type ? names_find(field_type_names, type) : -1);
    }
    if (!description->is_draft)
        check_header(description);
    if (!json_array_size(description->findings.reply->findings))
        check_settings(description);
    add_layout(description, export);
    return add_columns(description, err);
}

bool table_describe(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    static const struct input no_settings;
    AUTO_POLICY struct policy policy = {0};
    AUTO_EXPORT struct export export = {.limits = &request->limits};
    AUTO(description_free)
    struct description description = {
        .input = &no_settings,
        .settings = json_object_get(request->args, "settings"),
        .is_draft = !request->policy,
        .is_reader = json_get_bool(request->args, "is_reader"),
        .findings = {.reply = reply, .rule = CHECK_INPUT},
        .err = err,
    };
    int fd;

    (void)state;
    if (request->policy && !request_input(request, &policy, &description.input, err))
        return false;
    return export_settings_read(description.input, &export.settings, err) &&
           request_file(request, "export", &fd, err) &&
           export_conclude(export_open(fd, &export, err) && describe(&description, &export, err),
                           &description.findings, err);
}
