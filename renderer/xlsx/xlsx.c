/* report.xlsx: a sheet with the document, then the rows of each table. */
#include "renderer/naming.h"
#include "renderer/xlsx/sheets.h"

/* A cell's markup is held twice before it is compressed. */
enum { DRAFT_BYTES_PER_CELL = 160 };

bool xlsx_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BOOK struct book book = {0};
    struct report_name name = naming_report(rendering->policy, ".xlsx");
    uint64_t most = rendering->limits->worker_file_bytes / DRAFT_BYTES_PER_CELL;
    struct spot first;

    if (book_cells(rendering) > most) {
        reply_finding(rendering->reply,
                      &(struct finding){.rule = CHECK_RENDER, .file = slice_text(name.text)},
                      "a workbook holds at most %s cells (set by the limit workerFileBytes). Write "
                      "fewer rows, or take xlsx out of the policy's formats",
                      units_format(UNIT_COUNT, most).text);
        return true;
    }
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
