#include "validators/content/web/web.h"
#include "validators/content/words.h"

#define LINKS NAMES("a", "area")
#define FRAMES NAMES("iframe", "frame", "fencedframe", "portal", "object", "embed")
#define ANIMATIONS NAMES("set", "animate", "animateColor", "animateTransform")
/* Kinds of <link> that only describe the page. */
#define DESCRIPTIVE_LINKS                                                                          \
    NAMES("canonical", "author", "license", "help", "alternate", "me", "prev", "up", "index",      \
          "contents", "start")
#define DATA_BLOCKS NAMES("application/json", "application/ld+json", "text/plain")

static const struct element_rule {
    const char *const *names;
    enum feature feature;
} element_rules[] = {
    {NAMES("script", "handler"), FEATURE_SCRIPT},
    {NAMES("object", "embed", "applet"), FEATURE_EMBEDDED_OBJECT},
    {NAMES("form", "input", "select", "textarea", "button", "keygen"), FEATURE_FORM},
};

typedef void attribute_fn(struct spot spot, const struct xml_element *element, struct slice value);

static void fetched(struct spot spot, const struct xml_element *element, struct slice url)
{
    if (is_any(element->name.local, FRAMES))
        web_frame_url(spot, url);
    else
        web_url(spot, FEATURE_EXTERNAL_REFERENCE, url);
}

static void linked(struct spot spot, const struct xml_element *element, struct slice url)
{
    struct slice name = element->name.local;

    if (is_any(name, LINKS) || slice_is(element->name.space, SPACE_MATHML))
        web_url(spot, FEATURE_HYPERLINK, url);
    else if (!is_word(name, "link") ||
             !is_any(xml_plain_attribute(element, "rel"), DESCRIPTIVE_LINKS))
        fetched(spot, element, url);
}

static void clicked(struct spot spot, const struct xml_element *element, struct slice url)
{
    (void)element;
    web_url(spot, FEATURE_HYPERLINK, url);
}

static void submitted(struct spot spot, const struct xml_element *element, struct slice url)
{
    (void)element;
    web_url(spot, FEATURE_FORM, url);
}

static void styled(struct spot spot, const struct xml_element *element, struct slice css)
{
    (void)element;
    web_css(spot, css);
}

static struct slice take_until(struct slice *s, const char *stops)
{
    size_t len = 0;

    while (len < s->len && !is_one_of(s->ptr[len], stops))
        len++;
    struct slice taken = slice_head(*s, len);

    *s = slice_skip(*s, len);
    return taken;
}

/* "URL 2x, URL 640w". A URL may hold commas, and ends at white space. */
static void fetched_set(struct spot spot, const struct xml_element *element, struct slice set)
{
    while (set.len) {
        set = slice_skip(set, leading(set, SPACES ",").len);
        struct slice url = take_until(&set, SPACES);

        fetched(spot, element, url);
        if (!slice_ends_with(url, SLICE(",")))
            take_until(&set, ",");
    }
}

/* An SVG animation can give any attribute a new value. */
static void animated(struct spot spot, const struct xml_element *element, struct slice values)
{
    struct slice target =
        after_last(slice_trim(xml_plain_attribute(element, "attributeName")), ':');

    if (!is_any(element->name.local, ANIMATIONS))
        return;
    if (starts_with(target, "on"))
        spot_feature(spot, FEATURE_SCRIPT, "an animation that sets ", target);
    web_css(spot, values);
    for (struct slice url; values.len && is_any(target, NAMES("href", "src"));) {
        slice_split(&values, ';', &url);
        web_url(spot, FEATURE_EXTERNAL_REFERENCE, url);
    }
}

/* <meta http-equiv="refresh" content="5; url=..."> */
static void refreshed(struct spot spot, const struct xml_element *element, struct slice content)
{
    if (!is_any(slice_trim(xml_plain_attribute(element, "http-equiv")), NAMES("refresh", "link")))
        return;
    struct slice url = slice_skip(content, leading(content, SPACES DIGITS ".;,").len);

    if (starts_with(url, "url"))
        url = slice_skip(url, 3);
    url = slice_skip(url, leading(url, SPACES "='\"").len);
    if (url.len == 0 || starts_with(url, "data:"))
        spot_feature(spot, FEATURE_EXTERNAL_REFERENCE, "a refresh: ", content);
    web_url(spot, FEATURE_EXTERNAL_REFERENCE, url);
}

static const struct attribute_rule {
    const char *const *names;
    attribute_fn *read;
} attribute_rules[] = {
    {NAMES("href"), linked},
    {NAMES("src", "data", "poster", "background", "manifest", "codebase", "code", "archive",
           "classid", "lowsrc", "dynsrc", "attributionsrc", "base"),
     fetched},
    {NAMES("srcset", "imagesrcset"), fetched_set},
    {NAMES("ping"), clicked},
    {NAMES("action", "formaction"), submitted},
    {NAMES("style", "fill", "stroke", "filter", "mask", "mask-image", "clip-path", "cursor",
           "marker", "marker-start", "marker-mid", "marker-end", "color-profile"),
     styled},
    {NAMES("to", "from", "by", "values"), animated},
    {NAMES("content"), refreshed},
};

/* Geometry is left out of the text: long runs of digits there would pass for card numbers. */
static bool holds_text(const struct xml_element *element, const struct xml_attribute *attribute)
{
    struct slice name = attribute->name.local;

    if (starts_with(attribute->value, "data:"))
        return false;
    return !slice_is(element->name.space, SPACE_SVG) || is_any(name, NAMES("href", "title")) ||
           starts_with_any(name, NAMES("data-", "aria-"));
}

static bool read_attribute(struct spot spot, const struct xml_element *element,
                           const struct xml_attribute *attribute, struct error *err)
{
    struct slice name = attribute->name.local;

    if (holds_text(element, attribute))
        subject_aside(spot.subject, attribute->value);
    if (starts_with(name, "on") && attribute->name.space.len == 0)
        spot_feature(spot, FEATURE_SCRIPT, "the event handler ", name);
    for (size_t i = 0; i < COUNT(attribute_rules); i++)
        if (is_any(name, attribute_rules[i].names))
            attribute_rules[i].read(spot, element, attribute->value);
    return !is_word(name, "srcdoc") || web_inner_html(spot, attribute->value, err);
}

bool web_is_data_type(struct slice type)
{
    return is_any(type, DATA_BLOCKS);
}

static bool is_data_block(const struct xml_element *element)
{
    return is_word(element->name.local, "script") &&
           web_is_data_type(xml_plain_attribute(element, "type"));
}

bool web_element(struct spot spot, const struct xml_element *element, struct error *err)
{
    for (size_t i = 0; i < COUNT(element_rules); i++)
        if (is_any(element->name.local, element_rules[i].names) && !is_data_block(element))
            spot_feature(spot, element_rules[i].feature, "the element ", element->name.local);
    if (is_any(element->name.local, ANIMATIONS) || is_word(element->name.local, "animateMotion"))
        subject_not_shown(spot.subject, NOT_SHOWN_ANIMATION);
    if (!slice_is(element->name.space, SPACE_SVG) && element->name.space.len)
        subject_not_shown(spot.subject, NOT_SHOWN_LAYOUT);
    for (size_t i = 0; i < element->attribute_count; i++)
        if (!read_attribute(spot, element, &element->attributes[i], err))
            return false;
    return true;
}

/* A style sheet can make a cell of any other element, or leave it a part of its word. */
#define BLOCKS                                                                                     \
    NAMES("td", "tr", "th", "p", "div", "br", "li", "text", "title", "desc", "style", "script",    \
          "address", "article", "aside", "blockquote", "body", "button", "caption", "center",      \
          "dd", "details", "dialog", "dl", "dt", "fieldset", "figcaption", "figure", "footer",     \
          "foreignObject", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",   \
          "main", "metadata", "nav", "ol", "option", "pre", "rt", "section", "summary", "table",   \
          "textarea", "ul")

void web_boundary(const struct subject *subject, struct slice name)
{
    (is_any(name, BLOCKS) ? subject_break : subject_seam)(subject);
}
