/* report.pdf: for reading and printing. It is cut short, and says so, where nobody would print. */
#include "renderer/naming.h"
#include "renderer/pdf/columns.h"
#include "renderer/pdf/drawing.h"

enum { PROSE_WIDTH = 540, LIST_INDENT = 18, PANEL_INDENT = 12, LABEL_WIDTH = 118 };

/* Only Lazaret's own words stand on a tint. */
static const struct setting panel = {COLOR_INK, PANEL_INDENT, COLOR_TINT, COLOR_ACCENT};
static const struct setting warning = {COLOR_WARNING, PANEL_INDENT, COLOR_WARNING_TINT,
                                       COLOR_WARNING};

static void draw_panel(struct pages *pages, const struct run *runs, size_t count,
                       struct setting setting)
{
    AUTO_LINES struct lines lines = lines_set_runs(pages->fonts, runs, count, FACE_BODY,
                                                   page_width(pages->landscape) - 2 * PANEL_INDENT);

    pages_skip(pages, 8);
    pages_make_room(pages, 3 * face_leading(FACE_BODY));
    pages_pad(pages, setting, 5);
    pages_lines(pages, &lines, setting);
    pages_pad(pages, setting, 5);
}

static void draw_warning(struct pages *pages, const char *label, const char *text)
{
    struct run runs[] = {{label, .is_bold = true}, {": ", .is_bold = true}, {.text = text}};

    draw_panel(pages, runs, COUNT(runs), warning);
}

#define CUT_SHORT "This PDF is cut short"

static void draw_opening(struct pages *pages)
{
    const struct report_document *document = &pages->rendering->document;

    pages_paragraph(pages, document->title, FACE_TITLE, PLAIN(COLOR_ACCENT));
    pages->y += 2;
    pages_paragraph(pages, document->subtitle, FACE_BODY, PLAIN(COLOR_SOFT));
    for (size_t i = 0; i < document->warnings.count; i++)
        draw_warning(pages, document->warnings.at[i].label, document->warnings.at[i].text);
    for (size_t i = 0; i < document->listing_count; i++) {
        const char *note = document->listings[i].print_note;

        if (!note)
            continue;
        draw_warning(pages, CUT_SHORT, note);
        reply_notice(pages->rendering->reply,
                     slice_text(naming_report(pages->rendering->policy, ".pdf").text),
                     CUT_SHORT ": %s", note);
    }
    for (size_t i = 0; i < document->legend.count; i++)
        draw_panel(pages, document->legend.paragraphs[i].runs,
                   document->legend.paragraphs[i].run_count, panel);
}

/* `following` is the room that it shares a page with. */
static void draw_paragraph(struct pages *pages, const struct paragraph *paragraph,
                           struct setting setting, double following)
{
    static const struct {
        enum face face;
        double gap;
    } kinds[] = {[PARAGRAPH_BODY] = {FACE_PROSE, 7},
                 [PARAGRAPH_HEADING] = {FACE_HEADING, 16},
                 [PARAGRAPH_SUBHEADING] = {FACE_CAPTION, 11},
                 [PARAGRAPH_CODE] = {FACE_CODE, 7}};
    enum face face = kinds[paragraph->kind].face;

    setting.color = paragraph->is_quoted ? COLOR_SOFT : COLOR_INK;
    setting.indent += LIST_INDENT * (paragraph->depth + paragraph->is_quoted);
    AUTO_LINES struct lines lines =
        lines_set_runs(pages->fonts, paragraph->runs, paragraph->run_count, face,
                       MIN(page_width(pages->landscape), PROSE_WIDTH) - setting.indent);

    if (setting.bar == COLOR_NONE)
        pages_skip(pages, paragraph->depth ? 3 : kinds[paragraph->kind].gap);
    else if (pages_have_room(pages, 4))
        pages_pad(pages, setting, 4);
    pages_make_room(pages, face_leading(face) * (double)MIN(lines_count(&lines), 2) + following);
    pages_color(pages, setting.color);
    if (paragraph->bullet)
        pages_label(pages, paragraph->bullet, face, PAGE_MARGIN + setting.indent - 85, pages->y, 80,
                    1);
    pages_lines(pages, &lines, setting);
}

/* A heading stays with what it heads. */
static double room_after(const struct paragraph *paragraph, const struct block *next,
                         const struct pages *pages)
{
    if (paragraph->kind != PARAGRAPH_HEADING && paragraph->kind != PARAGRAPH_SUBHEADING)
        return 0;
    if (!next || next->kind == BLOCK_PROSE)
        return 45;
    if (next->kind == BLOCK_GRID)
        return 70 + 16 * (double)(next->grid.line_count <= 14 ? next->grid.line_count : 4);
    return 40 + drawing_height(pages, next);
}

static void draw_prose(struct pages *pages, const struct block *block, const struct block *next)
{
    struct prose prose = block->prose;

    if (block->title)
        pages_caption(pages, block, block->title, 60);
    else
        pages_skip(pages, 4);
    for (size_t i = 0; i < prose.count; i++)
        draw_paragraph(pages, &prose.paragraphs[i], block->is_jobs ? JOBS_OWN : PLAIN(COLOR_INK),
                       room_after(&prose.paragraphs[i], i + 1 == prose.count ? next : NULL, pages));
}

/* `next` is the block after it, or NULL. */
static void draw_block(struct pages *pages, const struct block *block, const struct block *next,
                       size_t line_count)
{
    if (block->kind == BLOCK_GRID)
        columns_draw(pages, block, line_count);
    if (block->kind == BLOCK_CHART)
        drawing_of_chart(pages, block);
    if (block->kind == BLOCK_PICTURE)
        drawing_of_picture(pages, block);
    if (block->kind == BLOCK_PROSE)
        draw_prose(pages, block, next);
    if (block->note[0]) {
        pages->y += 4;
        pages_paragraph(pages, block->note, FACE_BODY, PLAIN(COLOR_SOFT));
    }
}

/* Each label stands beside its text, or above it if it is too long for that. */
static void draw_entry(struct pages *pages, const struct entry *entry, enum face face)
{
    struct setting beside = panel;
    AUTO_LINES struct lines label =
        lines_set(pages->fonts, slice_text(entry->label), FACE_BOLD, LABEL_WIDTH);
    AUTO_LINES struct lines text =
        lines_set(pages->fonts, slice_text(entry->text), face,
                  page_width(pages->landscape) - LABEL_WIDTH - 3 * PANEL_INDENT);
    double height = MAX((double)lines_count(&label) * face_leading(FACE_BOLD),
                        (double)lines_count(&text) * face_leading(face));

    beside.indent = LABEL_WIDTH + 2 * PANEL_INDENT;
    if (height > pages_full_height(pages) / 2) {
        pages_lines(pages, &label, panel);
        pages_lines(pages, &text, beside);
    } else {
        pages_make_room(pages, height);
        double top = pages->y;
        struct setting over = PLAIN(COLOR_INK);

        pages_pad(pages, panel, height);
        for (size_t i = 0; i < 2; i++) {
            pages->y = top;
            over.indent = i ? beside.indent : panel.indent;
            pages_lines(pages, i ? &text : &label, over);
        }
        pages->y = top + height;
    }
    pages_pad(pages, panel, 5);
}

static void draw_entries(struct pages *pages, const char *heading, struct entries entries,
                         enum face face)
{
    struct setting accented = panel;

    if (!entries.count)
        return;
    accented.color = COLOR_ACCENT;
    pages_skip(pages, 20);
    pages_make_room(pages, 110);
    pages_pad(pages, panel, 8);
    pages_paragraph(pages, heading, FACE_CAPTION, accented);
    pages_pad(pages, panel, 5);
    for (size_t i = 0; i < entries.count; i++)
        draw_entry(pages, &entries.at[i], face);
    pages_pad(pages, panel, 3);
}

static void draw_ending(struct pages *pages)
{
    g_autofree char *note =
        g_strconcat("Some characters have no font here, and show as a box that holds their "
                    "Unicode number. ",
                    full_data_hint(pages->rendering->policy), NULL);

    if (pages->fonts->missing_glyphs) {
        draw_warning(pages, "Fonts", note);
        reply_notice(pages->rendering->reply,
                     slice_text(naming_report(pages->rendering->policy, ".pdf").text), "%s", note);
    }
    /* It may stand in the bottom margin, since it is not worth a page. */
    pages_color(pages, COLOR_SOFT);
    pages_label(pages, "End of report.", FACE_SMALL, PAGE_MARGIN,
                pages->y + (pages_have_room(pages, 8) ? 8 : 0), page_width(pages->landscape), 1);
}

static void draw_document(struct pages *pages)
{
    const struct report_document *document = &pages->rendering->document;
    const struct block *end = document->blocks + document->block_count;

    draw_opening(pages);
    for (const struct block *block = document->blocks; block < end; block++)
        draw_block(pages, block, block + 1 < end ? block + 1 : NULL,
                   block->kind == BLOCK_GRID ? block->grid.line_count : 0);
    draw_entries(pages, "How far this was checked", document->statement, FACE_BODY);
    draw_entries(pages, "Queries", document->queries, FACE_CODE);
    for (size_t i = 0; i < document->listing_count; i++) {
        const struct listing *listing = &document->listings[i];

        if (!listing->is_shown)
            draw_block(pages, &listing->block, NULL, listing->printed_rows);
        if (listing->print_note)
            draw_warning(pages, CUT_SHORT, listing->print_note);
    }
    draw_ending(pages);
}

/* Pages that turned for one wide table would leave half of the one before it empty. */
static bool is_landscape(const struct rendering *rendering)
{
    const struct report_document *document = &rendering->document;

    for (size_t i = 0; i < document->block_count; i++)
        if (document->blocks[i].kind == BLOCK_GRID &&
            columns_need_landscape(rendering->fonts, &document->blocks[i].grid))
            return true;
    return false;
}

bool pdf_write(const struct rendering *rendering, struct error *err)
{
    if (!fonts_check(rendering->fonts, err))
        return false;
    struct pack_mark mark =
        pack_begin(rendering->out, slice_text(naming_report(rendering->policy, ".pdf").text));
    struct pages pages = pages_open(rendering, is_landscape(rendering));

    draw_document(&pages);
    if (!pages_close(&pages, err))
        return false;
    pack_end(rendering->out, mark);
    return true;
}
