/* HTML, as gumbo builds it by the rules that browsers follow. */
#include <gumbo.h>
#include <setjmp.h>
#include <time.h>

#include "common/base/pool.h"
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/web/web.h"
#include "validators/content/words.h"
#include "validators/lib/xml/memory.h"

/* gumbo is quadratic in some pages, and can be stopped only from its allocator. An ordinary page
 * needs about a tenth of this time. */
enum {
    BASE_CPU_MS = 2000,
    CPU_MS_PER_MIB = 3000,
    ALLOCATIONS_PER_CHECK = 256,
    BASE_BYTES = 16 * MIB,
    GROWTH = 160, /* of a tree against its text. One of nothing but "<p>a" takes 100 times */
    MAX_INNER_PAGES = 8,
    MAX_DEPTH = 512, /* past this, browsers build a different tree */
};

struct parse {
    struct pool pool;
    uint64_t max_bytes, allocations;
    bool is_runaway; /* it took more time or memory than a page of its length should */
    int64_t deadline;
    jmp_buf escape;
};

/* Elements that some browsers parse differently from gumbo, each with a name of the same length
 * that gumbo parses their way: with scripts on, and with any content allowed in a list box. */
static const struct variant {
    const char *name, *stand_in;
} variants[] = {{"noscript", "noframes"}, {"select", "x-list"}};

static int64_t cpu_ms(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

static void *allocate(void *context, size_t size)
{
    struct parse *parse = context;

    parse->is_runaway =
        parse->pool.bytes > parse->max_bytes ||
        (++parse->allocations % ALLOCATIONS_PER_CHECK == 0 && cpu_ms() > parse->deadline);
    void *bytes = parse->is_runaway ? NULL : pool_alloc(&parse->pool, size);

    if (!bytes)
        longjmp(parse->escape, 1);
    return bytes;
}

static void release(void *context, void *bytes)
{
    pool_release(&((struct parse *)context)->pool, bytes);
}

static void parse_free(struct parse *parse)
{
    pool_free(&parse->pool);
}

/* NULL if it ran out of time or memory. */
static const GumboOutput *build_tree(struct parse *parse, struct slice html)
{
    GumboOptions options = kGumboDefaultOptions;

    options.allocator = allocate;
    options.deallocator = release;
    options.userdata = parse;
    options.max_errors = 0;
    if (setjmp(parse->escape))
        return NULL;
    return gumbo_parse_with_options(&options, (const char *)html.ptr, html.len);
}

static struct xml_name name_of(const GumboElement *element)
{
    static const char *const spaces[] = {[GUMBO_NAMESPACE_HTML] = SPACE_XHTML,
                                         [GUMBO_NAMESPACE_SVG] = SPACE_SVG,
                                         [GUMBO_NAMESPACE_MATHML] = SPACE_MATHML};
    struct xml_name name = {slice_text(spaces[element->tag_namespace]),
                            slice_text(gumbo_normalized_tagname(element->tag))};
    struct slice source = slice_of(element->original_tag.data, element->original_tag.length);

    /* gumbo counts an ignored "</>" as part of the tag that follows it. */
    while (slice_strip_prefix(&source, SLICE("</>")))
        continue;
    if (element->tag == GUMBO_TAG_UNKNOWN)
        name.local = leading(slice_skip(source, 1), LETTERS DIGITS "-_:");
    return name;
}

static bool read_element(struct spot spot, const GumboElement *source, struct error *err)
{
    size_t count = source->attributes.length;
    AUTO_FREE struct xml_attribute *attributes = calloc(count + 1, sizeof *attributes);
    struct xml_element element = {name_of(source), attributes, count, 0, spot.line};

    if (!attributes)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const GumboAttribute *attribute = source->attributes.data[i];
        bool is_foreign = attribute->attr_namespace != GUMBO_ATTR_NAMESPACE_NONE;

        attributes[i] = (struct xml_attribute){
            {is_foreign ? SLICE("foreign") : SLICE(""), slice_text(attribute->name)},
            slice_text(attribute->value)};
    }
    return web_element(spot, &element, err);
}

/* In SVG, comments and CDATA sections can cut a style sheet into several nodes. */
static bool read_style(struct spot spot, const GumboVector *children, struct error *err)
{
    AUTO_BUFFER struct buffer css = buffer_new(spot.subject->survey->limits->worker_file_bytes);

    for (size_t i = 0; i < children->length; i++) {
        const GumboNode *child = children->data[i];

        if (child->type == GUMBO_NODE_TEXT || child->type == GUMBO_NODE_CDATA ||
            child->type == GUMBO_NODE_WHITESPACE)
            buffer_add_text(&css, child->v.text.text);
    }
    web_css(spot, buffer_slice(&css));
    return buffer_ok(&css, err);
}

static bool read_node(struct spot page, const GumboNode *node, uint64_t depth, struct error *err);

static bool read_children(struct spot page, const GumboVector *children, uint64_t depth,
                          struct error *err)
{
    if (depth > MAX_DEPTH)
        return refuse(err, "its elements nest more than %d deep", MAX_DEPTH);
    for (size_t i = 0; i < children->length; i++)
        if (!read_node(page, children->data[i], depth, err))
            return false;
    return true;
}

static struct spot spot_at(struct spot page, GumboSourcePosition position)
{
    return (struct spot){page.subject, page.line + (position.line ? position.line - 1 : 0)};
}

static bool keeps_lines(const GumboNode *node)
{
    while ((node = node->parent) && node->type == GUMBO_NODE_ELEMENT)
        if (node->v.element.tag == GUMBO_TAG_PRE || node->v.element.tag == GUMBO_TAG_TEXTAREA ||
            node->v.element.tag == GUMBO_TAG_SCRIPT || node->v.element.tag == GUMBO_TAG_STYLE)
            return true;
    return false;
}

static bool read_node(struct spot page, const GumboNode *node, uint64_t depth, struct error *err)
{
    if (node->type != GUMBO_NODE_ELEMENT && node->type != GUMBO_NODE_TEMPLATE) {
        struct slice text = slice_text(node->v.text.text);
        bool is_comment = node->type == GUMBO_NODE_COMMENT;

        if (is_comment)
            subject_aside(page.subject, text);
        else
            (keeps_lines(node) ? subject_text : subject_flow)(page.subject, text);
        return !is_comment || !starts_with(text, "[if") ||
               web_inner_html(spot_at(page, node->v.text.start_pos), text, err);
    }
    const GumboElement *element = &node->v.element;
    struct spot spot = spot_at(page, element->start_pos);
    struct slice name = name_of(element).local;

    web_boundary(page.subject, name);
    if (!read_element(spot, element, err) ||
        (element->tag == GUMBO_TAG_STYLE && !read_style(spot, &element->children, err)) ||
        !read_children(page, &element->children, depth + 1, err))
        return false;
    web_boundary(page.subject, name);
    return true;
}

/* Screens `html` from `*done` up to each script beneath `node`, and moves `*done` past it. A
 * library's strings may hold any character, and the policy judges scripts as a whole. */
static bool screen_around_scripts(struct slice html, const GumboNode *node, size_t *done,
                                  struct error *err)
{
    if (node->type != GUMBO_NODE_ELEMENT)
        return true;
    const GumboElement *element = &node->v.element;
    const GumboAttribute *type = gumbo_get_attribute(&element->attributes, "type");
    size_t start = element->start_pos.offset, end = element->end_pos.offset, from = *done;

    if (element->tag == GUMBO_TAG_SCRIPT && start >= from && end > start &&
        !(type && web_is_data_type(slice_text(type->value)))) {
        *done = end;
        return screen_text(html, from, start, err);
    }
    for (size_t i = 0; i < element->children.length; i++)
        if (!screen_around_scripts(html, element->children.data[i], done, err))
            return false;
    return true;
}

/* `screened` is NULL, or learns how far the page has been screened. */
static bool read_page(struct spot spot, struct slice html, size_t *screened, struct error *err)
{
    if (!markup_check_size(html, spot.subject->survey->limits, err))
        return false;
    AUTO(parse_free)
    struct parse parse = {.max_bytes = BASE_BYTES + GROWTH * html.len,
                          .deadline =
                              cpu_ms() + BASE_CPU_MS + (int64_t)(html.len * CPU_MS_PER_MIB / MIB)};
    const GumboOutput *output = build_tree(&parse, html);

    if (!output)
        return parse.is_runaway ? fail_as(err, ERROR_TOO_LARGE,
                                          "its HTML nests too deeply, or leaves too many tags open")
                                : fail_memory(err);
    return read_children(spot, &output->document->v.document.children, 0, err) &&
           (!screened || screen_around_scripts(html, output->root, screened, err));
}

/* Whether the tag at the start of `rest`, less its "<" or "</", is renamed. */
static bool rename_tag(struct slice rest, const struct variant *variant, struct buffer *out)
{
    bool matches = is_word(leading(rest, LETTERS), variant->name);

    if (matches)
        buffer_add_text(out, variant->stand_in);
    return matches;
}

static bool read_variant(struct spot spot, struct slice html, const struct variant *variant,
                         struct error *err)
{
    AUTO_BUFFER struct buffer renamed = buffer_new(html.len + 1);
    struct subject again = *spot.subject;
    bool differs = false;

    for (struct slice before; html.len;) {
        bool has_tag = slice_split(&html, '<', &before);

        buffer_add(&renamed, before);
        if (has_tag)
            buffer_add_text(&renamed, slice_strip_prefix(&html, SLICE("/")) ? "</" : "<");
        if (rename_tag(html, variant, &renamed)) {
            html = slice_skip(html, strlen(variant->name));
            differs = true;
        }
    }
    again.is_mute = true;
    again.is_reread = true;
    return buffer_ok(&renamed, err) && (!differs || read_page((struct spot){&again, spot.line},
                                                              buffer_slice(&renamed), NULL, err));
}

static bool read_variants(struct spot spot, struct slice html, struct error *err)
{
    for (size_t i = 0; i < COUNT(variants); i++)
        if (!read_variant(spot, html, &variants[i], err))
            return false;
    return true;
}

bool web_html(struct spot spot, struct slice html, struct error *err)
{
    return read_page(spot, html, NULL, err) && read_variants(spot, html, err);
}

bool web_inner_html(struct spot spot, struct slice html, struct error *err)
{
    struct subject inner = *spot.subject;

    inner.is_mute = true;
    if (++inner.depth > MAX_INNER_PAGES)
        return fail_as(err, ERROR_TOO_LARGE, "its frames nest too deeply");
    return web_html((struct spot){&inner, spot.line}, html, err);
}

bool read_html(const struct subject *subject, struct error *err)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct spot spot = {subject, 1};
    size_t screened = 0;
    struct slice text;

    return decode_unscreened(subject->bytes, "html", &storage, &text, err) &&
           read_page(spot, text, &screened, err) && screen_text(text, screened, text.len, err) &&
           read_variants(spot, text, err);
}
