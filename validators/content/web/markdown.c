/* Markdown: rendered by cmark with its raw HTML left in, then read as the page that it becomes. */
#include <cmark.h>

#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/web/web.h"

/* cmark aborts when memory runs out, and its tree can be this many times larger than the text. */
enum { GROWTH = 128 };

static void tree_free(cmark_node **tree)
{
    if (*tree)
        cmark_node_free(*tree);
}

/* Puts the block on the line where its source starts, so that places mean something to the author.
 * To keep later blocks in step, line ends between generated tags become spaces. */
static bool add_block(cmark_node *block, size_t *line, struct buffer *page, struct error *err)
{
    AUTO_FREE char *html = cmark_render_html(block, CMARK_OPT_UNSAFE);
    bool is_raw = cmark_node_get_type(block) == CMARK_NODE_HTML_BLOCK;

    if (!html)
        return fail_memory(err);
    for (; *line < (size_t)cmark_node_get_start_line(block); ++*line)
        buffer_add_byte(page, '\n');
    for (size_t i = 1; html[0] && html[i]; i++) {
        if (html[i] == '\n' && html[i - 1] == '>' && !is_raw)
            html[i] = ' ';
        *line += html[i] == '\n';
    }
    buffer_add_text(page, html);
    return buffer_ok(page, err);
}

bool read_markdown(const struct subject *subject, struct error *err)
{
    uint64_t memory = subject->survey->limits->worker_memory;
    AUTO_BUFFER struct buffer storage = {0};
    AUTO_BUFFER struct buffer page = buffer_new(memory);
    struct slice text;
    size_t line = 1;

    if (!decode_text(subject->bytes, &storage, &text, err))
        return false;
    if (text.len > memory / GROWTH)
        return fail_as(err, ERROR_TOO_LARGE,
                       "it has more than %s of Markdown (set by the limit workerMemory)",
                       units_format(UNIT_BYTES, memory / GROWTH).text);
    subject_text(subject, text);
    AUTO(tree_free)
    cmark_node *tree = cmark_parse_document((const char *)text.ptr, text.len, CMARK_OPT_DEFAULT);

    for (cmark_node *block = cmark_node_first_child(tree); block; block = cmark_node_next(block))
        if (!add_block(block, &line, &page, err))
            return false;
    /* Its text is searched once more as it reads, with no mark of emphasis inside a number. */
    survey_close_text(subject->survey);
    return web_html((struct spot){subject, 1}, buffer_slice(&page), err);
}
