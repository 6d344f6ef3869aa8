#include "renderer/statement.h"

static const struct paragraph {
    const char *coverage, *label, *text;
    const char *if_none; /* NULL to leave the paragraph out */
} paragraphs[] = {
    {"recomputed", "Recomputed", "Worked out again from the inputs, independently of the job.",
     "Nothing. Every value in this report comes from the job's code."},
    {"constrained", "Checked, not recomputed",
     "Held to the policy's rules, but the values come from the job's code and may be wrong.", NULL},
    {"free", "Not recomputed",
     "Only the type was checked. The job's code could write any value here.", NULL},
};

/* A column that the policy says nothing of is free. */
static bool is_covered(const json_t *coverage, const char *file, const char *column,
                       const char *level)
{
    const json_t *entry;
    size_t i;

    json_array_foreach (coverage, i, entry)
        if (json_text_is(json_object_get(entry, "column"), column) &&
            json_text_is(json_object_get(entry, "file"), file))
            return json_text_is(json_object_get(entry, "coverage"), level);
    return strcmp(level, "free") == 0;
}

static void add_columns(struct buffer *text, const json_t *coverage, const struct report *report,
                        const char *level)
{
    for (size_t t = 0; t < report->table_count; t++) {
        const struct report_table *table = &report->tables[t];
        const char *separator = text->len ? "; " : "";
        size_t before = text->len;

        for (size_t i = 0; i < table->view.columns.count; i++) {
            const struct field *field = &table->output->schema.fields[table->view.columns.at[i]];

            if (!is_covered(coverage, table->output->pattern, field->name, level))
                continue;
            buffer_printf(text, "%s%s", separator, field->title);
            separator = ", ";
        }
        if (text->len > before && report->table_count > 1)
            buffer_printf(text, " in %s",
                          table->view.title ? table->view.title : table->output->pattern);
    }
}

static bool add_paragraph(json_t *statement, const char *label, struct slice text)
{
    return json_array_append_new(
               statement, json_pack("{ss so}", "label", label, "text", spell_label(text))) == 0;
}

static bool add_withheld(json_t *statement, const struct table *table, bool is_alone)
{
    AUTO_BUFFER struct buffer text = buffer_new(SPELL_MAX_BYTES);

    if (table->withheld == WITHHELD_NONE)
        return true;
    buffer_add_text(&text, table->withheld == WITHHELD_SOME ? "Some groups were withheld"
                                                            : "Groups may have been withheld");
    if (!is_alone)
        buffer_printf(&text, " from %.*s", SLICE_ARGS(table->name));
    buffer_add_text(&text, ", since they could reveal a single contributor. The figures are the "
                           "total of the groups shown, and not of the whole input.");
    return !text.failed && add_paragraph(statement, "Withheld", buffer_slice(&text));
}

json_t *statement_make(const struct policy *policy, struct tables tables)
{
    AUTO_JSON json_t *coverage = policy_coverage(policy);
    AUTO_JSON json_t *statement = json_array();

    for (size_t i = 0; i < tables.count; i++)
        if (!add_withheld(statement, &tables.at[i], tables.count == 1))
            return NULL;
    for (const struct paragraph *p = paragraphs; p < paragraphs + COUNT(paragraphs); p++) {
        AUTO_BUFFER struct buffer text = buffer_new(SPELL_MAX_BYTES);

        add_columns(&text, coverage, &policy->report, p->coverage);
        if (text.len)
            buffer_printf(&text, ". %s", p->text);
        else if (p->if_none)
            buffer_add_text(&text, p->if_none);
        if (!coverage || text.failed ||
            (text.len && !add_paragraph(statement, p->label, buffer_slice(&text))))
            return NULL;
    }
    if (!add_paragraph(statement, "Not checked",
                       SLICE("Whether the inputs themselves are right and complete.")))
        return NULL;
    return TAKE(statement);
}
