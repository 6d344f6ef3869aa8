#include "renderer/statement.h"

enum { MAX_ENTRIES = 16, MAX_LABELS_QUOTED = 40 };

struct writing {
    const struct policy *policy;
    struct tables tables;
    struct texts *texts;
    struct buffer text; /* of the entry that is being written */
};

static void writing_free(struct writing *writing)
{
    buffer_free(&writing->text);
}

/* Ends the entry with `ending`, unless it names nothing. */
static void close_entry(struct writing *writing, struct entries *list, const char *label,
                        const char *ending)
{
    if (!writing->text.len)
        return;
    buffer_add_text(&writing->text, ending);
    writing->texts->failed |= writing->text.failed;
    list->at[list->count++] =
        (struct entry){label, texts_keep(writing->texts, buffer_slice(&writing->text))};
    buffer_clear(&writing->text);
}

static void add_item(struct writing *writing, const char *separator, const char *item)
{
    buffer_printf(&writing->text, "%s%s", writing->text.len ? separator : "", item);
}

/* The files of one pattern are all checked alike, so the first speaks for them. */
static bool repeats_output(struct tables tables, const struct table *table)
{
    return table > tables.at && table[-1].layout == table->layout;
}

static const char *name_of(const struct table *table)
{
    const struct report_table *layout = table->layout;

    if (!output_is_pattern(layout->output))
        return table->title;
    return layout->view.title ? layout->view.title : layout->output->pattern;
}

static void list_tables(struct writing *writing, bool (*belongs)(const struct table *table))
{
    struct tables tables = writing->tables;

    for (const struct table *table = tables.at; table < tables.at + tables.count; table++)
        if (!repeats_output(tables, table) && belongs(table))
            add_item(writing, ", ", texts_format(writing->texts, "“%s”", name_of(table)));
}

static void list_columns(struct writing *writing, enum coverage coverage)
{
    struct tables tables = writing->tables;

    for (const struct table *table = tables.at; table < tables.at + tables.count; table++) {
        const struct output *output = table->layout->output;
        struct columns shown = table->layout->view.columns;
        size_t before = writing->text.len;

        if (output_is_computed(output) || repeats_output(tables, table))
            continue;
        for (size_t i = 0; i < shown.count; i++)
            if (output->freedom.columns[shown.at[i]] == coverage)
                add_item(writing, writing->text.len == before ? "; " : ", ",
                         table->columns[shown.at[i]].label);
        if (writing->text.len > before && writing->policy->report.table_count > 1)
            buffer_printf(&writing->text, " in “%s”", name_of(table));
    }
}

static bool is_computed_from_inputs(const struct table *table)
{
    return output_is_computed(table->layout->output) && table_is_fixed(table);
}

static bool is_computed_from_job(const struct table *table)
{
    return output_is_computed(table->layout->output) && !table_is_fixed(table);
}

static bool has_chosen_rows(const struct table *table)
{
    return is_computed_from_job(table) ||
           table->layout->output->freedom.choices & (CHOICE_ROWS | CHOICE_NAMES);
}

static bool has_settled_rows(const struct table *table)
{
    return !has_chosen_rows(table);
}

static bool has_withheld(const struct table *table)
{
    return table->withheld == WITHHELD_SOME;
}

static bool may_have_withheld(const struct table *table)
{
    return table->withheld == WITHHELD_UNKNOWN;
}

static void warn(struct writing *writing, bool (*belongs)(const struct table *table),
                 const char *opening, struct entries *out)
{
    list_tables(writing, belongs);
    if (writing->text.len)
        out->at[out->count++] = (struct entry){
            "Withheld",
            texts_format(writing->texts,
                         "%s from %s, since they could reveal a single contributor. Each total is "
                         "the total of the groups shown, and not of the whole input.",
                         opening, buffer_text(&writing->text))};
    writing->texts->failed |= writing->text.failed;
    buffer_clear(&writing->text);
}

static void write_values(struct writing *writing, struct entries *out)
{
    list_tables(writing, is_computed_from_inputs);
    close_entry(writing, out, "Computed by Lazaret",
                ". Worked out from the inputs by the queries below. No code of the job had a part "
                "in it.");
    list_columns(writing, COVERAGE_RECOMPUTED);
    close_entry(writing, out, "Recomputed",
                ". Worked out again from the inputs, independently of the job.");
    if (!out->count)
        out->at[out->count++] = (struct entry){
            "Recomputed", "Nothing. Every value in this report comes from the job's code."};
    list_columns(writing, COVERAGE_CONSTRAINED);
    close_entry(writing, out, "Checked, not recomputed",
                ". Held to the policy's rules, but the values come from the job's code and may be "
                "wrong.");
    list_columns(writing, COVERAGE_FREE);
    close_entry(writing, out, "Not recomputed",
                ". Written by the job, and only the type was checked: its code could write any "
                "value here.");
    list_tables(writing, is_computed_from_job);
    close_entry(writing, out, "From the job's values",
                ". Lazaret ran the query, but over what the job wrote, which was not recomputed.");
}

static void write_rows(struct writing *writing, const struct report_document *document,
                       struct entries *out)
{
    list_tables(writing, has_settled_rows);
    close_entry(writing, out,
                document->warnings.count ? "Rows are complete but for those withheld"
                                         : "Rows are complete",
                ". Every row that the query or the rule gives is there, and the job chose none.");
    list_tables(writing, has_chosen_rows);
    close_entry(writing, out, "Rows chosen by the job",
                ". Its code decided which rows appear, so some may be missing.");
}

/* An agent's label could say anything of a value, so the reader is told what it stands for. */
static void list_labels(struct writing *writing)
{
    struct tables tables = writing->tables;
    size_t count = 0;

    for (const struct table *table = tables.at; table < tables.at + tables.count; table++)
        for (size_t i = 0; i < table->schema->field_count; i++) {
            const struct display *display = table->columns[i].display;

            for (const struct category *category = display->categories;
                 category < display->categories + display->category_count; category++)
                if (category->label && ++count <= MAX_LABELS_QUOTED)
                    add_item(writing, "; ",
                             texts_format(writing->texts, "“%s” stands for %s", category->label,
                                          category->value));
        }
    if (count > MAX_LABELS_QUOTED)
        buffer_printf(&writing->text, "; and %zu more", count - MAX_LABELS_QUOTED);
}

static void write_unchecked(struct writing *writing, struct entries *out)
{
    const struct report *report = &writing->policy->report;

    for (size_t i = 0; i < report->part_count; i++)
        if (report->parts[i].kind == PART_FILE)
            add_item(writing, ", ", report->parts[i].file.name);
    close_entry(writing, out, "Written by the job",
                ". Its code could put anything in its notes and pictures, which Lazaret only drew "
                "afresh.");
    if (writing->policy->plan_digest) {
        list_labels(writing);
        close_entry(writing, out, "The agent's labels", ".");
        out->at[out->count++] = (struct entry){
            "Written by the agent",
            texts_format(writing->texts,
                         "The %stext, the headings and the queries. Lazaret did not check that the "
                         "queries answer the question, or that the words are true.",
                         writing->policy->brief.title ? "" : "title, the ")};
    }
    out->at[out->count++] =
        (struct entry){"Not checked", "Whether the inputs themselves are right and complete."};
}

static void add_names(struct buffer *text, const char *before, const struct schema *schema,
                      struct columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        buffer_printf(text, "%s%s", i ? ", " : before, schema->names[columns.at[i]]);
}

static void describe_totals(struct buffer *text, const struct totals_rule *totals)
{
    const struct schema *input = &totals->from->schema;
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);

    buffer_printf(text, "totals from %s", totals->from->name);
    add_names(text, "\nsum of ", input, totals->sums.input);
    add_names(text, "\nby ", input, totals->group.input);
    for (const struct filter *filter = totals->filters;
         filter < totals->filters + totals->filter_count; filter++) {
        buffer_printf(text, "\nwhere %s is ", input->names[filter->column]);
        for (size_t i = 0; i < filter->value_count; i++) {
            buffer_add_text(text, i ? " or " : "");
            buffer_add(text, spell_cell(&input->fields[filter->column], &filter->values[i],
                                        LINE_ENDS_LF, &scratch));
        }
    }
    text->failed |= scratch.failed;
}

static void write_queries(struct writing *writing, struct entries *out)
{
    struct tables tables = writing->tables;

    for (const struct table *table = tables.at; table < tables.at + tables.count; table++) {
        const struct output *output = table->layout->output;
        bool is_retitled = table->layout->view.title;

        if (output->made_by == MADE_BY_SQL)
            buffer_add(&writing->text, slice_trim(slice_text(output->query)));
        if (output->made_by == MADE_BY_TOTALS)
            describe_totals(&writing->text, output->totals);
        close_entry(writing, out,
                    is_retitled && output->name
                        ? texts_format(writing->texts, "%s (%s)", table->title, output->name)
                        : table->title,
                    "");
    }
}

bool statement_write(const struct policy *policy, struct tables tables, struct texts *texts,
                     struct report_document *out, struct error *err)
{
    AUTO(writing_free)
    struct writing writing = {policy, tables, texts, buffer_new(SPELL_MAX_BYTES)};

    out->warnings.at = arena_alloc(texts->arena, MAX_ENTRIES, sizeof(struct entry));
    out->statement.at = arena_alloc(texts->arena, MAX_ENTRIES, sizeof(struct entry));
    out->queries.at = arena_alloc(texts->arena, tables.count, sizeof(struct entry));
    if (!out->warnings.at || !out->statement.at || !out->queries.at)
        return fail_memory(err);
    warn(&writing, has_withheld, "Some groups were withheld", &out->warnings);
    warn(&writing, may_have_withheld, "Groups may have been withheld", &out->warnings);
    write_values(&writing, &out->statement);
    write_rows(&writing, out, &out->statement);
    write_unchecked(&writing, &out->statement);
    write_queries(&writing, &out->queries);
    return true;
}
