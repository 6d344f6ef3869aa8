/* The operation `describe`: the columns of a sample file, for the first draft of a policy.
 *
 * With no names to look for, the header is the first row that is about as full as the fullest.
 * Each column is then read as several types at once, and gets the first that fits every value. */
#include "common/base/decimal.h"
#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/table/header.h"
#include "validators/table/inference.h"
#include "validators/table/keys.h"
#include "validators/table/operations.h"
#include "validators/table/spelling.h"
#include "validators/table/totals.h"

enum { SAMPLE_ROWS = 50, UNIQUE_CELLS = 4000000, MAX_HEADING = 200, LONGEST_COUNT = 12 };

static const enum field_type candidates[] = {FIELD_NUMBER, FIELD_BOOLEAN, FIELD_DATE,
                                             FIELD_DATETIME, FIELD_TIME};

struct attempt {
    struct field field;
    struct column column;
    struct inference inference;
    bool failed;
};

struct profile {
    struct attempt attempts[COUNT(candidates)];
    struct keys seen;
    uint64_t values;
    size_t scale;
    bool has_point, repeats;
};

/* The first rows of one view. */
struct sample {
    size_t view, count;
    size_t widths[SAMPLE_ROWS]; /* filled cells */
    uint64_t lines[SAMPLE_ROWS];
    uint64_t header_line;
    size_t score;
};

struct survey {
    uint64_t header_line, rows;
    struct record header;
    struct profile *profiles;
    size_t width;
    struct arena arena;
    struct flaw flaw;
    bool failed;
};

static bool on_sample(void *context, const struct record *record)
{
    struct sample *sample = context;
    size_t filled = 0;

    for (size_t i = 0; i < record->count; i++)
        filled += cell_trim(record->cells[i]).len > 0;
    if (filled) {
        sample->lines[sample->count] = record->line;
        sample->widths[sample->count++] = filled;
    }
    return sample->count < SAMPLE_ROWS;
}

/* The right delimiter gives a wide header, and no row wider than it. */
static void judge_sample(struct sample *sample, size_t first)
{
    size_t widest = 0, at = first;

    for (size_t i = first; i < sample->count; i++)
        widest = sample->widths[i] > widest ? sample->widths[i] : widest;
    while (at < sample->count && sample->widths[at] + (widest > 3) < widest)
        at++;
    if (at >= sample->count)
        return;
    sample->header_line = sample->lines[at];
    sample->score =
        (sample->count - at) * (sample->widths[at] > 1 ? SAMPLE_ROWS : 1) * SAMPLE_ROWS +
        sample->widths[at];
}

static bool choose_view(struct export *export, struct sample *best, struct error *err)
{
    *best = (struct sample){0};
    for (size_t view = 0; view < export->view_count; view++) {
        struct sample sample = {.view = view};
        struct flaw flaw;

        if (!export_read(export, view, on_sample, &sample, &flaw, err))
            return false;
        judge_sample(&sample, export->has_sep_line);
        if (sample.score > best->score)
            *best = sample;
    }
    return true;
}

static bool open_profile(struct profile *profile, struct arena *arena)
{
    static const char *const missing[] = {"", NULL};
    static const size_t first = 0;
    struct error ignored;

    for (size_t i = 0; i < COUNT(candidates); i++) {
        struct attempt *attempt = &profile->attempts[i];

        attempt->field = (struct field){.type = candidates[i], .missing_values = missing};
        attempt->inference = inference_begin(&attempt->field, ALL_READINGS);
        if (!column_open(&attempt->field, arena, &attempt->column, &ignored))
            return false;
    }
    return keys_open((struct columns){&first, 1}, &profile->seen, &ignored);
}

static bool open_survey(struct survey *survey, const struct record *header)
{
    size_t width = record_used_width(header);

    if (!record_copy(header, &survey->arena, &survey->header) ||
        !(survey->profiles = arena_alloc(&survey->arena, width, sizeof *survey->profiles)))
        return false;
    while (survey->width < width)
        if (!open_profile(&survey->profiles[survey->width++], &survey->arena))
            return false;
    return true;
}

static void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->width; i++) {
        keys_free(&survey->profiles[i].seen);
        for (size_t t = 0; t < COUNT(candidates); t++)
            column_free(&survey->profiles[i].attempts[t].column);
    }
    arena_free(&survey->arena);
}

/* False if it looks like an identifier, which a number would damage: 00417, or a long one. */
static bool note_number(struct profile *profile, struct slice text, bool native)
{
    struct attempt *attempt = &profile->attempts[0];
    struct slice rest = text, digits = scan_while(&rest, is_digit);
    struct readings readings;

    if (rest.len == 0 && digits.len > 1 && (digits.ptr[0] == '0' || digits.len > LONGEST_COUNT))
        return false;
    respell(&attempt->field, text, native ? READING_POINT : attempt->inference.open, &readings);
    rest = readings.valid && !readings.differ ? spelling_text(&readings.first) : SLICE("");
    if (slice_split(&rest, '.', &digits)) {
        profile->has_point = true;
        profile->scale = rest.len > profile->scale ? rest.len : profile->scale;
    }
    return true;
}

static void try_value(struct profile *profile, struct slice text, bool native, uint64_t line)
{
    for (size_t i = 0; i < COUNT(candidates); i++) {
        struct attempt *attempt = &profile->attempts[i];
        struct cell cell;

        attempt->failed =
            attempt->failed ||
            inference_read(&attempt->inference, &attempt->column, text, native, line, &cell) ||
            attempt->inference.habits & HABIT_TIME_DROPPED ||
            (candidates[i] == FIELD_NUMBER && !note_number(profile, text, native));
    }
}

static bool on_record(void *context, const struct record *record)
{
    struct survey *survey = context;

    if (record->line >= survey->header_line && record_has_any_bad_bytes(record)) {
        survey->flaw = (struct flaw){FLAW_ENCODING, record->line};
        return false;
    }
    if (record->line == survey->header_line)
        survey->failed = !open_survey(survey, record);
    if (record->line <= survey->header_line || !record_used_width(record) ||
        totals_label(cell_trim(record->cells[0])) == LABEL_TOTAL)
        return !survey->failed;
    survey->rows++;
    for (size_t i = 0; i < survey->width; i++) {
        struct profile *profile = &survey->profiles[i];
        struct slice text =
            inference_unwrap(&profile->attempts[0].inference, record_cell(record, i));
        uint64_t earlier = 0;

        if (!text.len)
            continue;
        profile->values++;
        try_value(profile, text, record_is_native(record, i), record->line);
        if (!survey->failed && !profile->repeats && survey->rows * survey->width <= UNIQUE_CELLS)
            survey->failed |= !keys_add(&profile->seen, &(struct cell){CELL_TEXT, 0, text},
                                        record->line, &earlier);
        profile->repeats |= earlier > 0;
    }
    return !survey->failed;
}

static json_t *describe_column(const struct survey *survey, size_t at)
{
    const struct profile *profile = &survey->profiles[at];
    enum field_type type = FIELD_STRING;

    for (size_t i = COUNT(candidates); i-- > 0 && profile->values;)
        if (!profile->attempts[i].failed)
            type = candidates[i];
    if (type == FIELD_NUMBER && !profile->has_point &&
        !profile->attempts[0].inference.ambiguous.count)
        type = FIELD_INTEGER;
    bool scaled = type == FIELD_NUMBER && profile->has_point && profile->scale <= DECIMAL_MAX_SCALE;

    return json_pack("{so ss so? sb sb}", "heading",
                     json_visible(cell_trim(survey->header.cells[at]), MAX_HEADING), "type",
                     field_type_names[type], "scale",
                     scaled ? json_integer((json_int_t)profile->scale) : NULL, "required",
                     survey->rows && profile->values == survey->rows, "unique",
                     profile->values && !profile->repeats);
}

static bool add_description(const struct survey *survey, struct reply *reply, struct error *err)
{
    AUTO_JSON json_t *columns = json_array();

    for (size_t at = 0; at < survey->width; at++)
        if (!json_push(columns, describe_column(survey, at), err))
            return false;
    reply_data(reply, "columns", TAKE(columns));
    reply_data(reply, "rows", json_integer((json_int_t)survey->rows));
    return true;
}

static bool describe(struct export *export, const struct findings *findings, struct error *err)
{
    AUTO(survey_free) struct survey survey = {0};
    struct sample sample;
    struct flaw flaw;

    if (!choose_view(export, &sample, err))
        return false;
    survey.header_line = sample.header_line;
    if (!export_read(export, sample.view, on_record, &survey, &flaw, err))
        return false;
    if (survey.failed)
        return fail_memory(err);
    if (survey.flaw.kind)
        flaw = survey.flaw;
    if (!flaw.kind && !survey.width)
        return fail_as(err, ERROR_BAD_INPUT, "the file has no header.");
    findings_add_flaw(findings, flaw, export->limits);
    export_explain(export, sample.view, findings);
    return add_description(&survey, findings->reply, err);
}

bool table_describe(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    AUTO_EXPORT struct export export = {.limits = &request->limits};
    struct findings findings = {.reply = reply, .rule = CHECK_INPUT};
    int fd;

    (void)state;
    return request_file(request, "export", &fd, err) &&
           export_conclude(export_open(fd, &export, err) && describe(&export, &findings, err),
                           &findings, err);
}
