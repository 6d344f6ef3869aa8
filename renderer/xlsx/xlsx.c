/* report.xlsx: a sheet with the document, then the rows of each table. */
#include "renderer/naming.h"
#include "renderer/xlsx/sheets.h"

bool xlsx_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BOOK struct book book = {0};
    struct report_name name = naming_report(rendering->policy, ".xlsx");
    struct spot first;

    if (!book_open(&book, rendering, err) || !book_add_sheet(&book, SLICE("Summary"), &first, err))
        return false;
    for (size_t i = 0; i < rendering->document.listing_count; i++)
        if (!row_sheets_write(&book, &rendering->document.listings[i].block.grid, err))
            return false;
    if (!document_sheet_write(&book, first, err))
        return false;
    if (book.cut_cells)
        reply_notice(rendering->reply, slice_text(name.text),
                     "Text too long for Excel is cut short, and marked so, in %zu of its cells. %s",
                     book.cut_cells, full_data_hint(rendering->policy));
    return book_close(&book, slice_text(name.text), err);
}
