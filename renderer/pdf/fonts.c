#include <cairo-pdf.h>
#include <fontconfig/fontconfig.h>
#include <sys/stat.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/base/embed.h"
#include "renderer/pdf/type.h"

#define FAMILIES                                                                                   \
    "Noto Sans,Noto Sans Arabic,Noto Sans Hebrew,DejaVu Sans,WenQuanYi Micro Hei,Symbola"
#define THREADS_PATIENCE_MS (10 * SECOND_MS)

extern const struct embedded_file report_font_settings[];

static const char *const descriptions[FACE_COUNT] = {
    [FACE_BODY] = FAMILIES " 8.5",
    [FACE_BOLD] = FAMILIES " Bold 8.5",
    [FACE_SMALL] = FAMILIES " 6.8",
    [FACE_SMALL_BOLD] = FAMILIES " Bold 6.8",
    [FACE_CODE] = CODE_FAMILIES "," FAMILIES " 7.5",
    [FACE_PROSE] = FAMILIES " 10",
    [FACE_CAPTION] = FAMILIES " Bold 10",
    [FACE_HEADING] = FAMILIES " Bold 13",
    [FACE_TITLE] = FAMILIES " Bold 18",
};

/* GLib's own writer would ask whether stderr is a socket, for which the filter kills a worker. */
static GLogWriterOutput drop_message(GLogLevelFlags level, const GLogField *fields, gsize count,
                                     void *context)
{
    (void)level, (void)fields, (void)count, (void)context;
    return G_LOG_WRITER_HANDLED;
}

static bool find_fonts(void)
{
    FcConfig *config = FcConfigCreate();

    if (!config || !FcConfigParseAndLoadFromMemory(config, report_font_settings->bytes.ptr, true) ||
        !FcConfigBuildFonts(config) || !FcConfigSetCurrent(config))
        return false;
    const FcFontSet *found = FcConfigGetFonts(config, FcSetSystem);

    return found && found->nfont > 0;
}

/* One unit is one point, and nothing is fitted to pixels. */
static PangoContext *new_context(void)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();

    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_cairo_context_set_resolution(context, 72);
    pango_context_set_round_glyph_positions(context, false);
    pango_context_set_language(context, pango_language_from_string("en"));
    return context;
}

/* Whatever is looked up here, no child has to look up again. */
static void warm_up(struct fonts *fonts)
{
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(NULL, NULL, 100, 100);
    cairo_t *cairo = cairo_create(surface);
    char sample['~' - ' ' + 2] = {0};

    for (size_t i = 0; i + 1 < sizeof sample; i++)
        sample[i] = (char)(' ' + i);
    for (enum face face = 0; face < FACE_COUNT; face++) {
        AUTO_LINES struct lines lines = lines_set(fonts, slice_text(sample), face, 10000);

        lines_draw(&lines, 0, cairo, 0, 0);
    }
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
}

/* pango's threads end by themselves, but it offers no way to join them. A folder has two links
 * more than it has folders in it. */
static bool outlive_threads(struct error *err)
{
    int64_t deadline = clock_monotonic() + THREADS_PATIENCE_MS;
    struct stat tasks;

    while (stat("/proc/self/task", &tasks) == 0) {
        if (tasks.st_nlink <= 3)
            return true;
        if (!clock_until(deadline))
            return fail(err, "pango left a thread running, so the renderer cannot fork safely");
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return fail_errno(err, "count the renderer's threads");
}

bool fonts_load(struct fonts **out, struct error *err)
{
    struct fonts *fonts = *out = calloc(1, sizeof *fonts);

    if (!fonts)
        return fail_memory(err);
    if (!find_fonts())
        return true;
    g_log_set_writer_func(drop_message, NULL, NULL);
    for (size_t i = 0; i < FACE_COUNT; i++)
        fonts->faces[i] = pango_font_description_from_string(descriptions[i]);
    /* A hyphen that was not in the data would be read as part of an id. */
    fonts->attributes = pango_attr_list_new();
    pango_attr_list_insert(fonts->attributes, pango_attr_insert_hyphens_new(false));
    pango_attr_list_insert(fonts->attributes, pango_attr_font_features_new("liga=0,tnum=1"));
    /* From 1.51 a font map keeps a thread for as long as it lives, so each child makes its own. */
    if (pango_version() >= PANGO_VERSION_ENCODE(1, 51, 0))
        return true;
    fonts->context = new_context();
    warm_up(fonts);
    return outlive_threads(err);
}

bool fonts_check(struct fonts *fonts, struct error *err)
{
    if (fonts->attributes && !fonts->context)
        fonts->context = new_context();
    return fonts->context ||
           fail_as(err, ERROR_UNAVAILABLE,
                   "there are no fonts in " FONTS_FOLDER ". Install fonts-noto-core");
}
