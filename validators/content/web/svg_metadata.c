#include "validators/content/web/svg_metadata.h"

#include <sys/param.h>

#include "validators/content/web/web.h"
#include "validators/content/words.h"

/* A label's source, in TeX or with its escapes, is a few times as long as what is drawn. */
enum { NOTE_BYTES = 256, SOURCE_PER_LETTER = 8 };

#define DRAWN_SPACES NAMES(SPACE_SVG, SPACE_XHTML, SPACE_MATHML)
#define ATTRIBUTE_SPACES                                                                           \
    NAMES("http://www.w3.org/1999/xlink", "http://www.w3.org/XML/1998/namespace")
#define SHAPES                                                                                     \
    NAMES("path", "use", "text", "rect", "circle", "ellipse", "line", "polyline", "polygon",       \
          "image")
/* These draw, however long they are. */
#define LONG_ATTRIBUTES                                                                            \
    NAMES("d", "points", "style", "href", "src", "transform", "x", "y", "dx", "dy", "rotate",      \
          "path", "values", "keyTimes", "keySplines", "tableValues", "kernelMatrix",               \
          "stroke-dasharray", "font-family")

static uint64_t ink(struct slice text)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < text.len; i++)
        bytes += text.ptr[i] > ' ' || (i && text.ptr[i - 1] > ' ');
    return bytes;
}

static void draw_letters(struct svg_metadata *svg, uint64_t count)
{
    svg->comment -= MIN(svg->comment, count * SOURCE_PER_LETTER);
}

static void count_attributes(struct svg_metadata *svg, const struct xml_element *element)
{
    uint64_t note = 0;

    for (size_t i = 0; i < element->attribute_count; i++) {
        const struct xml_attribute *attribute = &element->attributes[i];
        struct slice space = attribute->name.space;

        if (svg->undrawn_depth || (space.len && !is_any(space, ATTRIBUTE_SPACES)))
            svg->bytes += attribute->value.len;
        else if (!is_any(attribute->name.local, LONG_ATTRIBUTES))
            note += attribute->value.len;
    }
    svg->bytes += note - MIN(note, NOTE_BYTES);
}

void svg_metadata_start(struct svg_metadata *svg, const struct xml_element *element)
{
    struct xml_name name = element->name;
    bool is_foreign = name.space.len && !is_any(name.space, DRAWN_SPACES);

    if (!svg->undrawn_depth && (is_foreign || is_any(name.local, NAMES("metadata", "desc"))))
        svg->undrawn_depth = element->depth;
    if (!svg->text_depth && is_any(name.local, NAMES("text", "foreignObject", "style", "script")))
        svg->text_depth = element->depth;
    if (!svg->title_depth && is_word(name.local, "title"))
        svg->title_depth = element->depth;
    if (element->depth == 1 || is_any(name.local, SHAPES)) {
        svg->title_room = NOTE_BYTES;
        draw_letters(svg, element->depth > 1);
    }
    count_attributes(svg, element);
}

void svg_metadata_end(struct svg_metadata *svg, const struct xml_element *element)
{
    size_t *depths[] = {&svg->undrawn_depth, &svg->text_depth, &svg->title_depth};

    for (size_t i = 0; i < COUNT(depths); i++)
        if (*depths[i] == element->depth)
            *depths[i] = 0;
}

void svg_metadata_text(struct svg_metadata *svg, struct slice text)
{
    uint64_t bytes = ink(text), shown = 0;

    if (!svg->undrawn_depth && svg->title_depth) {
        shown = MIN(bytes, svg->title_room);
        svg->title_room -= shown;
    } else if (!svg->undrawn_depth && svg->text_depth) {
        shown = bytes;
    }
    draw_letters(svg, shown);
    svg->bytes += bytes - shown;
}

void svg_metadata_comment(struct svg_metadata *svg, struct slice text)
{
    uint64_t bytes = ink(text);

    svg->bytes += svg->comment + (bytes - MIN(bytes, NOTE_BYTES));
    svg->comment = MIN(bytes, NOTE_BYTES);
}

uint64_t svg_metadata_bytes(const struct svg_metadata *svg)
{
    return svg->bytes + svg->comment;
}
