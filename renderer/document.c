#include "renderer/document.h"

#include "common/wire/pack.h"
#include "common/wire/preview.h"
#include "renderer/blocks.h"
#include "renderer/statement.h"

/* A table's summary, chart, pivot and rows. */
enum { BLOCKS_OF_A_TABLE = 4 };

/* What the blocks so far do with one table. */
struct placing {
    bool is_placed, has_extras;
};

struct composer {
    const struct policy *policy;
    struct tables tables;
    struct block_maker maker;
    struct report_document *document;
    struct block *blocks;
    struct placing *placings;
    struct draft draft;
    bool has_mark[MARK_JOBS + 1];
    bool has_brief; /* as its first block */
};

static void composer_free(struct composer *composer)
{
    draft_free(&composer->draft);
}

const char *full_data_hint(const struct policy *policy)
{
    if (names_find(policy->release.formats, "csv") >= 0)
        return "The CSV report has all of it.";
    if (names_find(policy->release.formats, "html") >= 0)
        return "The HTML report has all of it.";
    return "For all of it, ask the data owner to add csv to the policy's formats.";
}

static struct block *next_block(struct composer *composer)
{
    return &composer->blocks[composer->document->block_count++];
}

/* NULL for an optional table that the job did not write. */
static const struct table *table_of(const struct composer *composer, const struct report_part *part)
{
    for (size_t i = 0; i < composer->tables.count; i++)
        if (composer->tables.at[i].layout == part->table)
            return &composer->tables.at[i];
    return NULL;
}

static struct value find_cell(const struct table *table, const struct report_figure *figure)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);

    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);

        if (!figure->row ||
            slice_is(spell_cell(table->schema->fields, cells, LINE_ENDS_KEPT, &scratch),
                     figure->row))
            return value_of(&table->columns[figure->column], &cells[figure->column]);
    }
    return (struct value){0};
}

static const char *figure_text(const struct composer *composer, const struct table *table,
                               const struct report_figure *figure)
{
    struct texts *texts = composer->maker.texts;

    if (figure->kind == FIGURE_COUNT)
        return texts_format(texts, "%s", spell_sum(table->row_count, 0).text);
    struct column column = table->columns[figure->column];
    struct display unlabelled = *column.display;
    struct value value = figure->kind == FIGURE_CELL ? find_cell(table, figure) : value_number(0);

    for (size_t row = 0; figure->kind == FIGURE_SUM && row < table->row_count; row++) {
        struct value addend = value_of(&column, &table_row(table, row)[figure->column]);

        value_add(&value, &addend);
    }
    /* An agent's label is its own words, which must never wear a figure's mark. */
    unlabelled.category_count = 0;
    if (composer->policy->plan_digest)
        column.display = &unlabelled;
    return value.kind == VALUE_EMPTY ? "(no value)" : value_brief(&column, &value, texts);
}

static void add_figure(struct composer *composer, const struct report_part *part)
{
    const struct table *table = table_of(composer, part);
    enum mark mark = table && table_is_fixed(table) ? MARK_COMPUTED : MARK_JOBS;

    composer->has_mark[mark] = true;
    draft_add_figure(&composer->draft,
                     table ? figure_text(composer, table, &part->figure) : "(no value)", mark);
}

/* The requester's text is never Markdown, and wears no figure's mark. */
static void add_given(struct composer *composer, struct slice text)
{
    draft_add_figure(&composer->draft, texts_keep(composer->maker.texts, text), MARK_NONE);
}

static bool add_brief(struct composer *composer, struct error *err)
{
    const struct brief *brief = &composer->policy->brief;
    const json_t *values = json_object_get(brief->written, "parameters");
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct slice rest = slice_text(brief->question), line;
    struct block block = {BLOCK_PROSE, "What was asked", "In the requester's words", .note = ""};

    while (rest.len) {
        slice_split(&rest, '\n', &line);
        if (line.len)
            add_given(composer, line);
        draft_add_words(&composer->draft, SLICE("\n\n"));
    }
    for (size_t i = 0; values && i < brief->parameters.field_count; i++) {
        const struct field *field = &brief->parameters.fields[i];

        draft_add_words(&composer->draft, SLICE("- "));
        add_given(composer, spell_name(slice_text(field->title), &scratch));
        draft_add_words(&composer->draft, SLICE(": "));
        add_given(composer, slice_text(json_get_text(values, field->name)));
        draft_add_words(&composer->draft, SLICE("\n"));
    }
    if (!buffer_ok(&scratch, err) ||
        !draft_finish(&composer->draft, composer->maker.texts, &block.prose, err))
        return false;
    composer->has_brief = block.prose.count > 0;
    if (composer->has_brief)
        *next_block(composer) = block;
    return true;
}

static bool end_prose(struct composer *composer, struct error *err)
{
    struct block block = {BLOCK_PROSE, .note = ""};

    if (!draft_finish(&composer->draft, composer->maker.texts, &block.prose, err))
        return false;
    /* With no heading of its own, it would pass for more of the requester's words. */
    if (composer->has_brief && composer->document->block_count == 1) {
        block.title = "The answer";
        block.origin =
            composer->policy->plan_digest ? "In the agent's words" : "In the policy's words";
    }
    if (block.prose.count)
        *next_block(composer) = block;
    return true;
}

/* What the table's section under `report` asks for, the first time that the table is shown. */
static bool add_extras(struct composer *composer, const struct table *table, bool needs_summary,
                       struct error *err)
{
    const struct report_table *layout = table->layout;
    struct placing *placing = &composer->placings[table - composer->tables.at];
    struct block *summary = NULL;

    if (placing->has_extras)
        return true;
    placing->has_extras = true;
    if (needs_summary || layout->summary_by != NO_COLUMN) {
        summary = next_block(composer);
        if (!block_of_summary(composer->maker, table, summary, err))
            return false;
    }
    return (!layout->chart || !table->row_count ||
            block_of_chart(composer->maker, table, layout->chart, summary ? &summary->grid : NULL,
                           next_block(composer), err)) &&
           (!layout->pivot ||
            block_of_pivot(composer->maker, table, layout->pivot, next_block(composer), err));
}

static bool add_view(struct composer *composer, const struct table *table,
                     const struct report_view *view, struct error *err)
{
    bool is_whole;

    if (!block_of_view(composer->maker, table, view, next_block(composer), &is_whole, err))
        return false;
    composer->document->listings[table - composer->tables.at].is_shown |= is_whole;
    return true;
}

static bool read_picture(struct slice png, struct picture *out, struct error *err)
{
    enum { SIZE_OFFSET = 16 };
    struct slice header = slice_skip(png, SIZE_OFFSET);
    uint64_t width, height;

    if (!slice_take_be(&header, 4, &width) || !slice_take_be(&header, 4, &height) || !width ||
        !height || width > PICTURE_MAX_SIDE || height > PICTURE_MAX_SIDE)
        return fail(err, "it was handed a picture that it did not draw");
    *out = (struct picture){png, (unsigned)width, (unsigned)height};
    return true;
}

/* An optional file that the job did not write leaves no trace. */
static bool add_file(struct composer *composer, const struct report_file *file, struct error *err)
{
    bool is_picture = file->kind == INCLUDED_PICTURE;
    const char *title = is_picture ? "A picture from the job" : "Notes from the job";
    struct pack_entry entry;

    if (!end_prose(composer, err))
        return false;
    if (!pack_find(composer->tables.pack, slice_text(file->name), &entry))
        return true;
    struct block *block = next_block(composer);

    *block = (struct block){
        is_picture ? BLOCK_PICTURE : BLOCK_PROSE,
        texts_keep(composer->maker.texts, slice_text(file->title ? file->title : title)),
        is_picture ? "Drawn by the job, not checked" : "Written by the job, not checked", true,
        .note = ""};
    if (is_picture)
        return read_picture(entry.bytes, &block->picture, err);
    draft_add_words(&composer->draft, entry.bytes);
    return draft_finish(&composer->draft, composer->maker.texts, &block->prose, err);
}

static bool add_placed(struct composer *composer, const struct report_part *part, struct error *err)
{
    const struct table *table = table_of(composer, part);

    if (!end_prose(composer, err))
        return false;
    if (!table) {
        composer->has_mark[MARK_JOBS] = true;
        draft_add_figure(&composer->draft, "(The job left this table out.)", MARK_JOBS);
        return end_prose(composer, err);
    }
    if (part->kind == PART_CHART)
        return block_of_chart(composer->maker, table, &part->chart, NULL, next_block(composer),
                              err);
    composer->placings[table - composer->tables.at].is_placed = true;
    if (!add_extras(composer, table, false, err))
        return false;
    return part->kind == PART_PIVOT
               ? block_of_pivot(composer->maker, table, &part->pivot, next_block(composer), err)
               : add_view(composer, table, &part->view, err);
}

static bool add_text(struct composer *composer, struct error *err)
{
    const struct report *report = &composer->policy->report;

    for (const struct report_part *part = report->parts; part < report->parts + report->part_count;
         part++)
        if (part->kind == PART_WORDS)
            draft_add_words(&composer->draft, part->words);
        else if (part->kind == PART_FIGURE && part->figure.kind == FIGURE_PARAMETER)
            add_given(composer, slice_text(part->figure.value));
        else if (part->kind == PART_FIGURE)
            add_figure(composer, part);
        else if (!(part->kind == PART_FILE ? add_file(composer, &part->file, err)
                                           : add_placed(composer, part, err)))
            return false;
    return end_prose(composer, err);
}

/* With no text, one of `outputs` gets a summary, and its rows come after the statement. */
static bool add_unplaced(struct composer *composer, const struct table *table, struct error *err)
{
    const struct report_table *layout = table->layout;
    const struct report_view *view = &layout->view;
    bool is_summarised = !composer->policy->report.part_count && !layout->output->name;
    bool has_options = view->subtotal_by != NO_COLUMN || view->shares.count || view->limit;

    return add_extras(composer, table, is_summarised, err) &&
           (((is_summarised || layout->pivot) && !has_options) ||
            add_view(composer, table, view, err));
}

static bool list_rows(struct composer *composer, struct error *err)
{
    struct report_document *document = composer->document;
    struct texts *texts = composer->maker.texts;
    size_t listed = 0;

    for (size_t i = 0; i < document->listing_count; i++)
        listed += !document->listings[i].is_shown;
    for (size_t i = 0; i < document->listing_count; i++) {
        const struct table *table = &composer->tables.at[i];
        struct listing *listing = &document->listings[i];

        listing->block =
            block_of(BLOCK_GRID, table, texts_format(texts, "Rows: %s", table->title), texts);
        listing->printed_rows =
            listing->is_shown ? table->row_count : table_printable_rows(table, listed);
        if (listing->printed_rows < table->row_count)
            listing->print_note = texts_format(
                texts, "it shows the first %s of the %s rows of %s. Totals count every row. %s",
                spell_sum(listing->printed_rows, 0).text, spell_sum(table->row_count, 0).text,
                table->title, full_data_hint(composer->policy));
        if (!grid_of_rows(table, texts->arena, &listing->block.grid, err))
            return false;
    }
    return true;
}

static bool write_legend(struct composer *composer, struct error *err)
{
    struct draft *draft = &composer->draft;
    bool has_figures = composer->has_mark[MARK_COMPUTED] || composer->has_mark[MARK_JOBS];

    if (composer->has_mark[MARK_COMPUTED]) {
        draft_add_figure(draft, "Figures marked like this", MARK_COMPUTED);
        draft_add_words(draft, SLICE(" were computed by Lazaret. "));
    }
    if (composer->has_mark[MARK_JOBS]) {
        draft_add_figure(draft, "Figures underlined like this", MARK_JOBS);
        draft_add_words(draft, SLICE(" come from the job's code, and were not recomputed. "));
    }
    if (composer->policy->plan_digest && composer->policy->report.part_count)
        draft_add_words(draft, has_figures ? SLICE("All other words and numbers in the text are "
                                                   "the agent's own, and were not checked.")
                                           : SLICE("The text is in the agent's own words, which "
                                                   "were not checked."));
    else if (has_figures)
        draft_add_words(draft, SLICE("The words around them are the policy's."));
    return draft_finish(draft, composer->maker.texts, &composer->document->legend, err);
}

static void write_opening(const struct policy *policy, struct texts *texts,
                          struct report_document *out)
{
    out->title = texts_keep(texts, slice_text(policy->report.title));
    out->subtitle = texts_format(
        texts,
        policy->plan_digest ? "Made by Lazaret from an agent's plan, under the policy %s."
                            : "Made by Lazaret from rows that were checked against the policy %s.",
        policy->name);
}

static size_t count_sharers(const struct report *report, struct tables tables)
{
    size_t count = tables.count;

    for (size_t i = 0; i < report->part_count; i++)
        count += report->parts[i].kind == PART_TABLE || report->parts[i].kind == PART_PIVOT;
    return count ? count : 1;
}

bool document_compose(const struct policy *policy, enum classification classification,
                      struct tables tables, struct texts *texts, struct report_document *out,
                      struct error *err)
{
    size_t room = 1 + 2 * policy->report.part_count + BLOCKS_OF_A_TABLE * tables.count;
    AUTO(composer_free)
    struct composer composer = {policy,
                                tables,
                                {texts, count_sharers(&policy->report, tables)},
                                out,
                                arena_alloc(texts->arena, room, sizeof *composer.blocks),
                                arena_alloc(texts->arena, tables.count, sizeof *composer.placings),
                                .draft = draft_new()};

    *out = (struct report_document){
        .classification = classification_names[classification],
        .blocks = composer.blocks,
        .listings = arena_alloc(texts->arena, tables.count, sizeof *out->listings),
        .listing_count = tables.count,
    };
    if (!composer.blocks || !composer.placings || !out->listings)
        return fail_memory(err);
    write_opening(policy, texts, out);
    if (!add_brief(&composer, err) || !add_text(&composer, err))
        return false;
    for (size_t i = 0; i < tables.count; i++)
        if (!composer.placings[i].is_placed && !add_unplaced(&composer, &tables.at[i], err))
            return false;
    return list_rows(&composer, err) && write_legend(&composer, err) &&
           statement_write(policy, tables, texts, out, err) && (!texts->failed || fail_memory(err));
}
