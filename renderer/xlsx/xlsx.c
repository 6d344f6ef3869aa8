/* report.xlsx: a sheet with the document, then the rows of each table. */
#include "renderer/xlsx/sheets.h"

bool xlsx_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BOOK struct book book = {0};
    struct spot first;

    if (!book_open(&book, rendering, err) || !book_add_sheet(&book, SLICE("Summary"), &first, err))
        return false;
    for (size_t i = 0; i < rendering->document.listing_count; i++)
        if (!row_sheets_write(&book, &rendering->document.listings[i].block.grid, err))
            return false;
    if (!document_sheet_write(&book, first, err))
        return false;
    if (book.cut_cells)
        reply_notice(rendering->reply, SLICE("report.xlsx"),
                     "Text too long for Excel is cut short, and marked so, in %zu of its cells. %s",
                     book.cut_cells, full_data_hint(rendering->policy));
    return book_close(&book, SLICE("report.xlsx"), err);
}
