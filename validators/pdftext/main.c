#include "common/base/names.h"
#include "validators/lib/canvas/canvas.h"
#include "validators/pdftext/extract.h"

int main(void)
{
    static const struct operation operations[] = {
        {"extract", pdftext_extract}, {"pixels", pdftext_draw}, {0}};

    /* The tables that turn Chinese, Japanese and Korean character codes into Unicode, and
     * the fonts that a PDF names and does not embed. */
    return worker_main(
        &(struct worker){.confinement.readable = NAMES("/usr/share/poppler", CANVAS_FONTS),
                         .prepare = pdftext_prepare,
                         .operations = operations});
}
