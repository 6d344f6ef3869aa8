#include "renderer/pdf/fonts.h"
#include "renderer/render.h"

int main(void)
{
    static const char *const readable[] = {FONTS_FOLDER, NULL};
    static const struct operation operations[] = {
        {"render", render_reports},
        {"page", render_page},
        {"picked", render_picked},
        {"picture", render_picture},
        {0},
    };
    /* libxlsxwriter writes only to a path, and pango looks for fonts in threads. */
    static const struct worker worker = {
        .confinement = {.grants = GRANT_TMP | GRANT_THREADS, .readable = readable},
        .prepare = render_prepare,
        .operations = operations,
    };

    return worker_main(&worker);
}
