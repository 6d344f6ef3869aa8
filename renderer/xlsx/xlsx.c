/* report.xlsx: a sheet with the summary, then the rows of each table. */
#include "renderer/xlsx/sheets.h"

bool xlsx_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BOOK struct book book = {0};

    if (!book_open(&book, rendering, err) || !summary_sheet_write(&book, err))
        return false;
    for (size_t i = 0; i < rendering->tables.count; i++)
        if (!row_sheets_write(&book, i, err))
            return false;
    if (book.cut_cells)
        reply_notice(rendering->reply, SLICE("report.xlsx"),
                     "Text too long for Excel is cut short, and marked so, in %zu of its cells. %s",
                     book.cut_cells, full_data_hint(rendering));
    return book_close(&book, SLICE("report.xlsx"), err);
}
