/* Choosing among the views of an export. */
#include <inttypes.h>

#include "validators/lib/archive/member.h"
#include "validators/table/header_parts.h"

bool header_is_alike(const struct header *a, const struct header *b)
{
    for (size_t at = 0; at < a->record.count || at < b->record.count; at++)
        if (!slice_equal(cell_trim(record_cell(&a->record, at)),
                         cell_trim(record_cell(&b->record, at))))
            return false;
    return true;
}

struct views {
    struct export *export;
    const struct schema *schema;
    struct search *all;
    size_t count; /* searched so far */
};

static void views_free(struct views *views)
{
    while (views->count)
        search_free(&views->all[--views->count]);
    free(views->all);
}

/* A wrong delimiter leaves the header in fewer cells than the right one. */
static bool is_better(const struct search *a, const struct search *b)
{
    if (a->found != b->found)
        return a->found > b->found;
    if (a->is_by_place != b->is_by_place)
        return b->is_by_place;
    return a->fits != b->fits ? a->fits > b->fits : a->best.record.count > b->best.record.count;
}

static bool reads_bad_heading(const struct views *views, const struct header *header)
{
    for (size_t i = 0; i < views->schema->field_count; i++)
        if (record_has_bad_bytes(&header->record, header->positions[i]) &&
            !views->schema->fields[i].column)
            return true;
    return views->export->settings.input->all_columns && record_has_any_bad_bytes(&header->record);
}

/* Why a view has no header, if the file is at fault and not the policy's names. */
static struct flaw flaw_of(const struct search *search)
{
    if (search->bad_bytes.kind &&
        (!search->found || record_has_any_bad_bytes(&search->best.record)))
        return search->bad_bytes;
    return search->best.flaw;
}

static bool refuse_unplaced(const struct views *views, struct search *search, struct header *out,
                            struct error *err)
{
    const struct input *input = views->export->settings.input;

    if (input->header_line && !search->best.lower.count)
        return refuse(err, "`header` is %" PRIu64 ", but no row starts on that line.",
                      input->header_line);
    if (!search->is_complete)
        return refuse(err, "no row has as many cells as the fields' `column` needs. Check that "
                           "this is the right file, or set `delimiter` on the input.");
    uint64_t line = search->best.record.line;

    choices_add(&out->choices, "header", NULL, json_false(), "The file has no header");
    choices_add(&out->choices, "header", NULL, json_integer((json_int_t)line),
                "Line %" PRIu64 " is the header", line);
    return refuse(err,
                  "line %" PRIu64 " would be the header, but reads like data. Set `header` on the "
                  "input to the header's line, or to false if there is none.",
                  line);
}

/* Moves the search's header to `*into`. A flaw or a refusal's choices go to `*out`. */
static bool adopt(const struct views *views, struct search *search, struct header *into,
                  struct header *out, struct error *err)
{
    if (!search->is_complete && (out->flaw = flaw_of(search)).kind)
        return true;
    if (search->is_by_place && (!search->is_complete || search->header_fits))
        return refuse_unplaced(views, search, out, err);
    *into = search->best;
    search->best = (struct header){0};
    into->flaw = (struct flaw){0};
    if (!header_place(into, views->schema, err))
        return false;
    if (reads_bad_heading(views, into))
        out->flaw = (struct flaw){FLAW_ENCODING, into->record.line};
    return true;
}

static json_t *delimiter_setting(uint8_t delimiter)
{
    return delimiter == '\t' ? json_string("tab") : json_sprintf("%c", delimiter);
}

/* With no names to go by, the commas of 10,50 split a row as evenly as the semicolons do. */
static bool require_one_delimiter(const struct views *views, const struct search *chosen,
                                  struct header *out, struct error *err)
{
    bool has_unsplit = false;

    for (const struct search *each = views->all; each < views->all + views->count; each++) {
        bool is_split = each->best.record.count > 1;

        if (!chosen->is_by_place || 2 * each->fits <= chosen->fits || (!is_split && has_unsplit))
            continue;
        has_unsplit |= !is_split;
        json_t *value = delimiter_setting(each->best.delimiter);

        choices_add(&out->choices, "delimiter", NULL, value, "Cells end at %s",
                    value ? json_string_value(value) : "");
    }
    if (json_array_size(out->choices) > 1)
        return refuse(err,
                      "the rows can be split in more than one way. Set `delimiter` on the input.");
    json_release(&out->choices);
    return true;
}

/* Whether a sheet without the header may still hold rows of the table. */
static bool is_rival(const struct views *views, const struct search *search,
                     const struct header *chosen, bool *out, struct error *err)
{
    size_t fields = views->schema->field_count;

    *out = search->is_complete ||
           (search->found && search->has_rows_below &&
            (2 * search->found > fields || record_used_width(&search->best.record) >= fields));
    return *out ||
           search_rows_like(views->export, search->best.view, views->schema, chosen, out, err);
}

static bool require_one_sheet(const struct views *views, struct header *out, struct error *err)
{
    const char *chosen = export_sheet(views->export, out->view), *rival = NULL;
    AUTO_JSON json_t *all = json_array();

    for (size_t view = 0; view < views->count; view++) {
        const char *name = export_sheet(views->export, view);
        bool is_one = view == out->view;

        if (!is_one && !is_rival(views, &views->all[view], out, &is_one, err))
            return false;
        if (!is_one)
            continue;
        rival = rival || view == out->view ? rival : name;
        json_array_append_new(all, json_string(name));
        choices_add(&out->choices, "sheet", NULL, json_string(name), "Only %s", name);
    }
    choices_add(&out->choices, "sheet", NULL, json_incref(all), "All %zu together",
                json_array_size(all));
    if (!rival)
        json_release(&out->choices);
    return !rival || refuse(err,
                            "the sheet \"%s\" has the columns, and \"%s\" may hold more of the "
                            "same. Set `sheet` on the input to one, or to a list of all that are "
                            "to be read.",
                            chosen, rival);
}

static bool adopt_every_sheet(const struct views *views, struct header *out, struct error *err)
{
    struct header *last = out;

    for (size_t view = 0; view < views->count && !out->flaw.kind; view++) {
        if (view && !(last = last->next = calloc(1, sizeof *last)))
            return fail_memory(err);
        if (!adopt(views, &views->all[view], last, out, err))
            return fail_within(err, "Sheet \"%s\"", export_sheet(views->export, view));
    }
    return true;
}

static bool choose(struct views *views, struct header *out, struct error *err)
{
    struct export *export = views->export;
    struct search *chosen = views->all;
    bool has_sheets = export_sheet(export, 0);

    while (views->count < export->view_count) {
        struct search *search = &views->all[views->count++];

        if (!search_view(export, views->count - 1, views->schema, search, err))
            return false;
        if (is_better(search, chosen))
            chosen = search;
        if (!has_sheets && search->is_complete && !search->is_by_place && search->found > 1)
            break;
    }
    if (has_sheets && export->sheet_names && views->count > 1)
        return adopt_every_sheet(views, out, err);
    if (!has_sheets && !require_one_delimiter(views, chosen, out, err))
        return false;
    return adopt(views, chosen, out, out, err) &&
           (!has_sheets || out->flaw.kind || require_one_sheet(views, out, err));
}

bool header_find(struct export *export, const struct schema *schema, struct header *out,
                 struct error *err)
{
    AUTO(views_free)
    struct views views = {export, schema, .all = calloc(export->view_count, sizeof *views.all)};

    if (!views.all)
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];

        if (export->settings.input->no_header && !field->column)
            return refuse(err, "with `header: false`, %s needs a `column`.", field->name);
        if (field->column > export->limits->table_columns)
            return refuse(err, "the `column` of %s is past the limit tableColumns.", field->name);
    }
    bool is_found = choose(&views, out, err);

    if (out->flaw.kind)
        out->positions = NULL;
    return is_found;
}
