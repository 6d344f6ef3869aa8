/* What to tell a person about each kind of row. */
#include "validators/table/pass.h"

static const char *const texts[ROW_KIND_COUNT] = {
    [ROW_TITLE] = "Skipped above the header",
    [ROW_BLANK] = "Skipped as blank",
    [ROW_UNDECLARED_ONLY] = "Skipped, with no value in any of the policy's columns",
    [ROW_HEADER_AGAIN] = "Skipped as a repeat of the header",
    [ROW_TOTALS] = "Skipped as a totals row that equals the sum above it",
    [ROW_FOOTNOTE] = "Skipped as a note below the table",
    [ROW_NAMED_TOTAL] = "Kept as data, since it is named like a total but is not the sum above it",
    [ROW_SHORT] = "Read with fewer cells than the header",
    [ROW_PADDED] = "Read without the empty cells past the header's last",
    [ROW_NO_KEY] = "there are values but the key is blank, and it is not a last row that equals "
                   "the sum above it. Fill in the key, or remove the row.",
    [ROW_WRONG_TOTAL] = "the last row is named as a total, but is not the sum of the rows above "
                        "it. Rows may be missing: export the file again, or remove that row.",
    [ROW_SUBTOTAL] = "this is a subtotal, which would be counted twice. Export the file without "
                     "subtotals.",
    [ROW_CUT] = "the row ends before the policy's columns do. The file may be cut off, or this is "
                "a note: export it again, or remove the row.",
    [ROW_LONG] = "there are more cells than the header has. Put quotes around a cell that holds "
                 "the delimiter, or set `delimiter` on the input.",
    [ROW_SHIFTED] = "there are more cells than in other rows, and an amount seems to be split at "
                    "a comma. Put quotes around it.",
    [ROW_STRAY_NOTE] = "only the first cell is filled, and more data follows. Complete the row, "
                       "or remove it.",
};

static void explain_rows(const struct pass *pass, const struct findings *findings)
{
    const struct input *input = pass->input;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct tally *tally = &pass->tallies[kind];
        const char *column = kind == ROW_NO_KEY ? input->schema.fields[pass->label].name : NULL;

        if (!tally->count ||
            (kind == ROW_SHIFTED && pass->tallies[ROW_PADDED].count == pass->data_rows))
            continue;
        if (kind < ROW_NO_KEY)
            reply_notice(findings->reply, findings->file, "%s: %s.", texts[kind],
                         tally_cases(tally).text);
        else
            findings_add(findings, tally->line, column, tally->count, "%s: %s",
                         tally_cases(tally).text, texts[kind]);
    }
}

bool pass_explain(struct pass *pass, const struct findings *findings, struct error *err)
{
    for (size_t i = 0; i < pass->table.width; i++) {
        struct column *column = &pass->table.columns[i];

        if (inference_settle(&pass->columns[i].inference, column))
            inference_explain(&pass->columns[i].inference, column->field, findings);
    }
    explain_rows(pass, findings);
    return table_explain(&pass->table, findings, err);
}
