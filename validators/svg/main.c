#include "common/base/names.h"
#include "validators/lib/canvas/canvas.h"
#include "validators/svg/draw.h"

int main(void)
{
    static const struct operation operations[] = {{"pixels", svg_draw}, {0}};

    /* pango looks for fonts in threads, and librsvg runs its filters in them. */
    return worker_main(
        &(struct worker){.confinement = {.grants = GRANT_THREADS, .readable = NAMES(CANVAS_FONTS)},
                         .prepare = svg_prepare,
                         .operations = operations});
}
