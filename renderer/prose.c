#include "renderer/prose.h"

#include <cmark.h>

#include "common/base/scan.h"

/* A figure's number stands between these while cmark reads the words, so that no value is ever
 * read as Markdown. Words that forge one can only move a true figure. */
#define FIGURE_OPENS "\uE000"
#define FIGURE_CLOSES "\uE001"

struct draft draft_new(void)
{
    return (struct draft){buffer_new(SPELL_MAX_BYTES), buffer_new(SPELL_MAX_BYTES), 0};
}

void draft_free(struct draft *draft)
{
    buffer_free(&draft->source);
    buffer_free(&draft->figures);
}

void draft_add_words(struct draft *draft, struct slice markdown)
{
    buffer_add(&draft->source, markdown);
}

void draft_add_figure(struct draft *draft, const char *text, enum mark mark)
{
    struct run figure = {.text = text, .mark = mark};

    buffer_printf(&draft->source, FIGURE_OPENS "%zu" FIGURE_CLOSES,
                  draft->figures.len / sizeof figure);
    buffer_add(&draft->figures, slice_of(&figure, sizeof figure));
}

struct walk {
    struct draft *draft;
    struct texts *texts;
    struct buffer paragraphs, runs;
    size_t next_figure;
    unsigned lists, quotes, bolds, italics; /* how many of each are open */
    const char *bullet;                     /* that waits for its paragraph */
};

static void walk_free(struct walk *walk)
{
    buffer_free(&walk->paragraphs);
    buffer_free(&walk->runs);
}

static void add_run(struct walk *walk, struct run run)
{
    run.is_bold = walk->bolds;
    run.is_italic = walk->italics;
    if (run.text[0])
        buffer_add(&walk->runs, slice_of(&run, sizeof run));
}

/* Each figure is shown once at most. */
static const struct run *take_figure(struct walk *walk, struct slice *text)
{
    const struct run *figures = (const struct run *)walk->draft->figures.ptr;
    struct slice rest = *text;
    int number;

    if (!scan_int(&rest, 1, 4, &number) || !slice_strip_prefix(&rest, SLICE(FIGURE_CLOSES)) ||
        (size_t)number < walk->next_figure ||
        (size_t)number >= walk->draft->figures.len / sizeof *figures)
        return NULL;
    walk->next_figure = (size_t)number + 1;
    *text = rest;
    return &figures[number];
}

static void add_text(struct walk *walk, struct slice text, bool is_code)
{
    while (text.len) {
        struct slice words = slice_head(text, slice_find(text, SLICE(FIGURE_OPENS)));

        add_run(walk, (struct run){texts_keep(walk->texts, words), .is_code = is_code});
        text = slice_skip(text, words.len + strlen(FIGURE_OPENS));
        const struct run *figure = take_figure(walk, &text);

        if (figure)
            add_run(walk, *figure);
    }
}

/* Moves what `list` holds to the arena. */
static const void *keep(struct texts *texts, struct buffer *list)
{
    void *kept = arena_alloc(texts->arena, list->len, 1);

    texts->failed |= !kept || list->failed;
    if (kept && list->len)
        memcpy(kept, list->ptr, list->len);
    buffer_clear(list);
    return kept;
}

static void end_paragraph(struct walk *walk, enum paragraph_kind kind)
{
    struct paragraph paragraph = {
        .kind = kind,
        .depth = walk->lists < PROSE_MAX_DEPTH ? walk->lists : PROSE_MAX_DEPTH,
        .bullet = TAKE(walk->bullet),
        .is_quoted = walk->quotes,
        .run_count = walk->runs.len / sizeof(struct run),
    };

    paragraph.runs = keep(walk->texts, &walk->runs);
    if (paragraph.run_count)
        buffer_add(&walk->paragraphs, slice_of(&paragraph, sizeof paragraph));
}

/* A report has two levels of heading, whichever numbers the writer used. */
static enum paragraph_kind heading_kind(struct walk *walk, int level)
{
    if (!walk->draft->top_level)
        walk->draft->top_level = level;
    return level <= walk->draft->top_level ? PARAGRAPH_HEADING : PARAGRAPH_SUBHEADING;
}

/* The list's own start serves as the count. */
static const char *next_bullet(struct walk *walk, cmark_node *list)
{
    int number = cmark_node_get_list_start(list);

    if (cmark_node_get_list_type(list) != CMARK_ORDERED_LIST)
        return "•";
    cmark_node_set_list_start(list, number + 1);
    return texts_format(walk->texts, "%d.", number);
}

static void visit_leaf(struct walk *walk, cmark_node *node)
{
    struct slice literal = slice_text(cmark_node_get_literal(node));
    cmark_node_type type = cmark_node_get_type(node);
    bool is_block = type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_HTML_BLOCK;

    if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK)
        literal = type == CMARK_NODE_SOFTBREAK ? SLICE(" ") : SLICE("\n");
    while (is_block && slice_strip_suffix(&literal, SLICE("\n")))
        continue;
    add_text(walk, literal, type == CMARK_NODE_CODE);
    if (is_block)
        end_paragraph(walk, type == CMARK_NODE_CODE_BLOCK ? PARAGRAPH_CODE : PARAGRAPH_BODY);
}

static void count_open(unsigned *open, bool is_entering)
{
    *open = is_entering ? *open + 1 : *open - 1;
}

static void visit(struct walk *walk, cmark_node *node, bool is_entering)
{
    switch (cmark_node_get_type(node)) {
    case CMARK_NODE_LIST:
        count_open(&walk->lists, is_entering);
        break;
    case CMARK_NODE_BLOCK_QUOTE:
        count_open(&walk->quotes, is_entering);
        break;
    case CMARK_NODE_STRONG:
        count_open(&walk->bolds, is_entering);
        break;
    case CMARK_NODE_EMPH:
        count_open(&walk->italics, is_entering);
        break;
    case CMARK_NODE_ITEM:
        walk->bullet = is_entering ? next_bullet(walk, cmark_node_parent(node)) : NULL;
        break;
    case CMARK_NODE_PARAGRAPH:
        if (!is_entering)
            end_paragraph(walk, PARAGRAPH_BODY);
        break;
    case CMARK_NODE_HEADING:
        if (!is_entering)
            end_paragraph(walk, heading_kind(walk, cmark_node_get_heading_level(node)));
        break;
    default:
        visit_leaf(walk, node);
    }
}

bool draft_finish(struct draft *draft, struct texts *texts, struct prose *out, struct error *err)
{
    AUTO(walk_free)
    struct walk walk = {draft, texts, buffer_new(SPELL_MAX_BYTES), buffer_new(SPELL_MAX_BYTES),
                        .bullet = NULL};

    if (!buffer_ok(&draft->source, err) || !buffer_ok(&draft->figures, err))
        return false;
    cmark_node *root = cmark_parse_document(buffer_text(&draft->source), draft->source.len,
                                            CMARK_OPT_VALIDATE_UTF8);
    cmark_iter *nodes = cmark_iter_new(root);

    cmark_consolidate_text_nodes(root);
    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;)
        visit(&walk, cmark_iter_get_node(nodes), event == CMARK_EVENT_ENTER);
    cmark_iter_free(nodes);
    cmark_node_free(root);
    buffer_clear(&draft->source);
    buffer_clear(&draft->figures);
    out->count = walk.paragraphs.len / sizeof *out->paragraphs;
    out->paragraphs = keep(texts, &walk.paragraphs);
    return !texts->failed || fail_memory(err);
}
