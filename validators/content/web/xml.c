/* XML and SVG. A browser runs HTML and SVG elements wherever they stand in an XML file. */
#include <inttypes.h>

#include "common/wire/preview.h"
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/metadata.h"
#include "validators/content/web/svg_metadata.h"
#include "validators/content/web/web.h"
#include "validators/content/words.h"

#define WEB_SPACES NAMES(SPACE_XHTML, SPACE_SVG, SPACE_MATHML)
/* Browsers know these DTDs and never fetch them. */
#define WEB_DTDS                                                                                   \
    NAMES("http://www.w3.org/Graphics/SVG/", "http://www.w3.org/TR/", "https://www.w3.org/TR/",    \
          "https://www.w3.org/Graphics/SVG/")
/* Roots that an office suite opens as a document, macros and all. */
#define FLAT_OFFICE_SPACES                                                                         \
    NAMES("urn:schemas-microsoft-com:office:spreadsheet",                                          \
          "http://schemas.microsoft.com/office/word/2003/wordml",                                  \
          "http://schemas.microsoft.com/office/2006/xmlPackage",                                   \
          "urn:oasis:names:tc:opendocument:xmlns:office:1.0")

static const struct space_rule {
    const char *space;
    enum feature feature;
    const char *what;
} space_rules[] = {
    {"http://www.w3.org/2001/XInclude", FEATURE_EXTERNAL_REFERENCE, "the XInclude element "},
    {"http://www.w3.org/1999/XSL/Transform", FEATURE_SCRIPT, "the XSLT element "},
    {"http://www.w3.org/2001/xml-events", FEATURE_SCRIPT, "the XML Events element "},
};

struct walk {
    struct spot spot;
    bool is_svg;
    size_t depth;
    size_t style_depth; /* of the open <style>, or zero */
    struct buffer css;
    bool is_image; /* its root is <svg>, whatever its name */
    struct svg_metadata metadata;
};

static bool screen(const struct walk *walk, struct slice text, struct error *err)
{
    size_t position;
    const char *problem = text_problem(text, &position);

    return !problem ||
           refuse(err, "the element on line %" PRIu64 " has %s", walk->spot.line, problem);
}

static bool check_root(const struct walk *walk, struct xml_name name, struct error *err)
{
    if (is_any(name.space, FLAT_OFFICE_SPACES))
        return refuse(err, "it is an office document saved as XML. Save it as .xlsx or the like");
    if (walk->is_svg &&
        !(slice_is(name.local, "svg") && (name.space.len == 0 || slice_is(name.space, SPACE_SVG))))
        return refuse(err, "its name says svg, but its root element is not <svg>");
    return true;
}

/* An SVG without its namespace still works once it is pasted into a page. */
static bool is_web(const struct walk *walk, struct xml_name name)
{
    return name.space.len ? is_any(name.space, WEB_SPACES) : walk->is_svg;
}

static void mark_boundary(const struct walk *walk, struct xml_name name)
{
    if (is_web(walk, name))
        web_boundary(walk->spot.subject, name.local);
    else
        subject_break(walk->spot.subject);
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct walk *walk = context;
    struct xml_name name = element->name;

    walk->spot.line = element->line;
    walk->depth = element->depth;
    if (element->depth == 1 && !check_root(walk, name, err))
        return false;
    walk->is_image |= element->depth == 1 && is_web(walk, name) && slice_is(name.local, "svg");
    if (walk->is_image)
        svg_metadata_start(&walk->metadata, element);
    mark_boundary(walk, name);
    for (size_t i = 0; i < COUNT(space_rules); i++)
        if (slice_is(name.space, space_rules[i].space))
            spot_feature(walk->spot, space_rules[i].feature, space_rules[i].what, name.local);
    for (size_t i = 0; i < element->attribute_count; i++) {
        if (!screen(walk, element->attributes[i].value, err))
            return false;
        if (!is_web(walk, name))
            subject_aside(walk->spot.subject, element->attributes[i].value);
    }
    if (!is_web(walk, name))
        return true;
    if (is_word(name.local, "style") && walk->style_depth)
        return refuse(err, "line %" PRIu64 " has a <style> inside another", element->line);
    if (is_word(name.local, "style"))
        walk->style_depth = element->depth;
    return web_element(walk->spot, element, err);
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct walk *walk = context;

    walk->depth = element->depth - 1;
    mark_boundary(walk, element->name);
    svg_metadata_end(&walk->metadata, element);
    if (element->depth != walk->style_depth)
        return true;
    if (!buffer_ok(&walk->css, err))
        return false;
    if (contains(buffer_slice(&walk->css), "@keyframes"))
        subject_not_shown(walk->spot.subject, NOT_SHOWN_ANIMATION);
    web_css(walk->spot, buffer_slice(&walk->css));
    buffer_clear(&walk->css);
    walk->style_depth = 0;
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct walk *walk = context;

    if (walk->depth == walk->style_depth)
        buffer_add(&walk->css, text);
    if (walk->is_image)
        svg_metadata_text(&walk->metadata, text);
    (walk->is_image ? subject_flow : subject_text)(walk->spot.subject, text);
    return screen(walk, text, err);
}

static bool on_comment(void *context, struct slice text, struct error *err)
{
    struct walk *walk = context;

    svg_metadata_comment(&walk->metadata, text);
    subject_aside(walk->spot.subject, text);
    return screen(walk, text, err);
}

static bool on_instruction(void *context, struct slice target, struct slice data, struct error *err)
{
    const struct walk *walk = context;

    if (is_word(target, "mso-application"))
        return refuse(err, "it asks to be opened by Office. Save it as .xlsx or the like");
    if (is_any(target, NAMES("xml-stylesheet", "xml-model", "mso-infoPathSolution")))
        subject_feature(walk->spot.subject, FEATURE_EXTERNAL_REFERENCE, "<?%.*s %.*s?>",
                        SLICE_ARGS(target), EXCERPT(data));
    return on_comment(context, data, err);
}

static bool on_declaration(void *context, bool is_entity, struct slice system_id, struct error *err)
{
    const struct walk *walk = context;

    (void)err;
    if (system_id.len && (is_entity || !starts_with_any(system_id, WEB_DTDS)))
        subject_feature(walk->spot.subject, FEATURE_EXTERNAL_REFERENCE, "%s: %.*s",
                        is_entity ? "an entity" : "the DTD", EXCERPT(system_id));
    return true;
}

static bool read_document(const struct subject *subject, bool is_svg, struct error *err)
{
    static const struct xml_handlers handlers = {on_start,   on_end,         on_text,
                                                 on_comment, on_instruction, on_declaration};
    const struct limits *limits = subject->survey->limits;
    struct walk walk = {{subject, 1}, is_svg, .css = buffer_new(limits->worker_file_bytes)};
    bool ok = xml_read(subject->bytes, &handlers, &walk, limits->nesting, err);

    buffer_free(&walk.css);
    if (ok && walk.is_image) {
        metadata_judge(subject, svg_metadata_bytes(&walk.metadata));
        subject_picture(subject, PICTURE_SVG);
    }
    return ok;
}

bool read_xml(const struct subject *subject, struct error *err)
{
    return read_document(subject, false, err);
}

bool read_svg(const struct subject *subject, struct error *err)
{
    return read_document(subject, true, err);
}
