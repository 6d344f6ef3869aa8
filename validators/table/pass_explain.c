/* What to tell a person about each kind of row. */
#include "validators/table/pass.h"

#define OR_SKIP "If it is no data, name it in the input's `skipRows`."

static const char *const texts[ROW_KIND_COUNT] = {
    [ROW_TITLE] = "Skipped above the header",
    [ROW_BLANK] = "Skipped as blank",
    [ROW_RULED] = "Skipped as a ruled line",
    [ROW_NAMED] = "Skipped, as `skipRows` says",
    [ROW_UNDECLARED_ONLY] = "Skipped, with no value in any of the policy's columns",
    [ROW_HEADER_AGAIN] = "Skipped as a repeat of the header",
    [ROW_FOOTNOTE] = "Skipped as a note below the table",
    [ROW_KEPT] = "Kept as data, as `keepRows` says",
    [ROW_MERGED] = "Read with the value of a cell that is merged from above",
    [ROW_SHORT] = "Read with fewer cells than the header",
    [ROW_PADDED] = "Read without the empty cells past the header's last",
    [ROW_NO_KEY] = "there are values but the key is blank. Fill in the key. " OR_SKIP,
    [ROW_CUT] = "the row ends before the policy's columns do. If the file is cut off, export it "
                "again. " OR_SKIP,
    [ROW_STRAY_NOTE] = "only the first cell is filled, and more data follows. " OR_SKIP,
    [ROW_LONG] = "there are more cells than the header has. Put quotes around a cell that holds "
                 "the delimiter, or set `delimiter` on the input.",
    [ROW_SHIFTED] = "there are more cells than in other rows, and an amount seems to be split at "
                    "a comma. Put quotes around it.",
};

static void explain_fault(const struct pass *pass, enum row_kind kind,
                          const struct findings *findings)
{
    const struct input *input = pass->input;
    const struct row_list *list = &pass->sheet->lists[kind];
    const char *column = kind == ROW_NO_KEY ? input->schema.fields[input->key.at[0]].name : NULL;
    AUTO_JSON json_t *choices = NULL;

    if (kind <= ROW_STRAY_NOTE)
        row_list_offer(list, "skipRows", "Leave out", &choices);
    struct findings offering = findings_offering(findings, choices);

    findings_add(&offering, list->tally.line, column, list->tally.count, "%s: %s",
                 tally_cases(&list->tally).text, texts[kind]);
}

static void explain_rows(const struct pass *pass, const struct findings *findings)
{
    const struct row_list *lists = pass->sheet->lists;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (!lists[kind].tally.count ||
            (kind == ROW_SHIFTED && lists[ROW_PADDED].tally.count == pass->sheet->data_rows))
            continue;
        if (kind < ROW_NO_KEY)
            reply_notice(findings->reply, findings->file, "%s: %s.", texts[kind],
                         tally_cases(&lists[kind].tally).text);
        else
            explain_fault(pass, kind, findings);
    }
}

static void explain_currencies(const struct currencies *currencies, struct column *column,
                               const struct findings *findings)
{
    if (currencies->is_unsaid)
        column->faults[CAUSE_CURRENCY] = currencies->others;
    else if (currencies->others.count)
        reply_notice(findings->reply, findings->file,
                     "%s is in several currencies, and another field says which. Nothing is "
                     "converted.",
                     column->field->name);
}

bool pass_explain(struct pass *pass, const struct findings *findings, struct error *err)
{
    bool is_partial = pass->table.faulty;

    for (size_t i = 0; i < pass->table.width; i++) {
        struct column *column = &pass->table.columns[i];

        if (inference_settle(&pass->columns[i].inference, column))
            inference_explain(&pass->columns[i].inference, column->field, findings);
        else
            is_partial = true;
        explain_currencies(&pass->columns[i].currencies, column, findings);
    }
    explain_rows(pass, findings);
    totals_explain(&pass->sheet->totals, is_partial, findings);
    return table_explain(&pass->table, findings, err);
}
