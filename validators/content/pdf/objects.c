/* What makes a PDF dictionary active, after ISO 32000, sections 12.5 to 12.7. */
#include <math.h>
#include <stdio.h>

#include "validators/content/pdf/pdf.h"
#include "validators/content/words.h"

enum { MAX_HOPS = 16 };
#define LEAST_SHOWN 0.8

struct visit {
    const struct pdf *pdf;
    struct slice object; /* its number */
};

/* A dictionary whose `key` is one of these names. `detail` is the key that says more. */
static const struct name_rule {
    const char *key;
    const char *const *names;
    enum feature feature;
    const char *what, *detail;
} name_rules[] = {
    {"/S", NAMES("/URI"), FEATURE_HYPERLINK, "a link", "/URI"},
    {"/S", NAMES("/GoToR", "/GoToE"), FEATURE_HYPERLINK, "a link to another file", "/F"},
    {"/S", NAMES("/Launch"), FEATURE_LAUNCH_ACTION, "a launch action", "/F"},
    {"/S", NAMES("/SubmitForm"), FEATURE_FORM, "an action that sends the form", "/F"},
    {"/S", NAMES("/ImportData"), FEATURE_EXTERNAL_REFERENCE, "an import of form data", "/F"},
    {"/S", NAMES("/Rendition", "/Movie", "/Sound"), FEATURE_EMBEDDED_OBJECT, "a media clip", "/T"},
    {"/Subtype", NAMES("/Widget"), FEATURE_FORM, "a form field", "/T"},
    {"/Subtype", NAMES("/Text"), FEATURE_HIDDEN_CONTENT, "a comment", "/T"},
    {"/Subtype", NAMES("/RichMedia", "/3D", "/Movie", "/Sound", "/Screen", "/PS"),
     FEATURE_EMBEDDED_OBJECT, "embedded media", "/T"},
};

const json_t *pdf_resolve(const struct pdf *pdf, const json_t *value)
{
    char key[48];

    for (int hops = 0; hops < MAX_HOPS; hops++) {
        const char *text = json_string_value(value);

        if (!text || !is_one_of((uint8_t)text[0], DIGITS))
            return value;
        snprintf(key, sizeof key, "obj:%s", text);
        const json_t *object = json_object_get(pdf->objects, key);
        const json_t *stream = json_object_get(object, "stream");

        value = stream ? json_object_get(stream, "dict") : json_object_get(object, "value");
    }
    return NULL;
}

const json_t *pdf_get(const struct pdf *pdf, const json_t *dictionary, const char *key)
{
    const json_t *value = pdf_resolve(pdf, json_object_get(dictionary, key));

    return json_is_null(value) ? NULL : value;
}

static struct slice text_of(const json_t *value)
{
    struct slice text = slice_of(json_string_value(value), json_string_length(value));

    return slice_strip_prefix(&text, SLICE("u:")) ? text : SLICE("");
}

static bool has_name(const struct visit *v, const json_t *dictionary, const char *key,
                     const char *const *names)
{
    const char *name = json_string_value(pdf_get(v->pdf, dictionary, key));

    return name && names_find(names, name) >= 0;
}

static void report(const struct visit *v, enum feature feature, const char *what,
                   const json_t *detail)
{
    struct slice text = text_of(detail);

    subject_feature(v->pdf->subject, feature, "object %.*s: %s%s%.*s", SLICE_ARGS(v->object), what,
                    text.len ? ", " : "", EXCERPT(text));
}

/* An action that runs with no click fetches, where on a link it would only point. One that has
 * others after it is not followed further: the chain may be a cycle. */
static void read_automatic(const struct visit *v, const json_t *action)
{
    if (has_name(v, action, "/S", NAMES("/URI", "/GoToR", "/GoToE", "/SubmitForm")))
        report(v, FEATURE_EXTERNAL_REFERENCE, "a link that opens by itself",
               pdf_get(v->pdf, action, "/URI"));
    else if (pdf_get(v->pdf, action, "/Next"))
        report(v, FEATURE_EXTERNAL_REFERENCE, "a chain of actions that runs by itself", NULL);
}

static void read_actions(const struct visit *v, const json_t *dictionary)
{
    json_t *triggers = (json_t *)pdf_get(v->pdf, dictionary, "/AA"), *action;
    struct slice address = text_of(pdf_get(v->pdf, dictionary, "/URI"));
    const char *trigger;

    if (pdf_get(v->pdf, dictionary, "/JS") || pdf_get(v->pdf, dictionary, "/OnInstantiate") ||
        has_name(v, dictionary, "/S", NAMES("/JavaScript")) ||
        starts_with(slice_trim(address), "javascript:"))
        report(v, FEATURE_SCRIPT, "JavaScript", NULL);
    read_automatic(v, pdf_get(v->pdf, dictionary, "/OpenAction"));
    json_object_foreach (triggers, trigger, action)
        if (names_find(NAMES("/D", "/U"), trigger) < 0)
            read_automatic(v, pdf_resolve(v->pdf, action));
}

static void read_structure(const struct visit *v, const json_t *dictionary)
{
    const struct pdf *pdf = v->pdf;
    const json_t *form = pdf_get(pdf, dictionary, "/AcroForm");
    const json_t *layers = pdf_get(pdf, pdf_get(pdf, dictionary, "/OCProperties"), "/D");

    if (json_array_size(pdf_get(pdf, form, "/Fields")) || pdf_get(pdf, form, "/XFA"))
        report(v, FEATURE_FORM, "a form", NULL);
    if (pdf_get(pdf, form, "/XFA"))
        report(v, FEATURE_SCRIPT, "an XFA form, which can hold scripts", NULL);
    if (json_array_size(pdf_get(pdf, layers, "/OFF")) ||
        has_name(v, layers, "/BaseState", NAMES("/OFF")))
        report(v, FEATURE_HIDDEN_CONTENT, "a hidden layer", NULL);
    if (has_name(v, dictionary, "/Subtype",
                 NAMES("/Highlight", "/Underline", "/Squiggly", "/StrikeOut", "/Caret", "/Ink",
                       "/Square", "/Circle", "/Line", "/Polygon", "/PolyLine", "/Stamp")) &&
        text_of(pdf_get(pdf, dictionary, "/Contents")).len)
        report(v, FEATURE_HIDDEN_CONTENT, "a comment", pdf_get(pdf, dictionary, "/T"));
    if (has_name(v, dictionary, "/Subtype", NAMES("/Redact")))
        report(v, FEATURE_HIDDEN_CONTENT, "a redaction that was never applied", NULL);
}

/* Of a box that a page has, or inherits. Zero if there is none. */
static double area_of(const struct pdf *pdf, const json_t *page, const char *key)
{
    const json_t *box = NULL;
    double corners[4];

    for (int hops = 0; hops < MAX_HOPS && page && !(box = pdf_get(pdf, page, key)); hops++)
        page = pdf_get(pdf, page, "/Parent");
    for (size_t i = 0; i < COUNT(corners); i++)
        corners[i] = json_number_value(pdf_resolve(pdf, json_array_get(box, i)));
    return fabs((corners[2] - corners[0]) * (corners[3] - corners[1]));
}

/* What is cropped away is neither searched nor previewed. A printer's margin is narrower. */
static void read_page(const struct visit *v, const json_t *dictionary)
{
    if (!has_name(v, dictionary, "/Type", NAMES("/Page")))
        return;
    double shown = area_of(v->pdf, dictionary, "/CropBox");

    if (shown > 0 && shown < LEAST_SHOWN * area_of(v->pdf, dictionary, "/MediaBox"))
        report(v, FEATURE_HIDDEN_CONTENT, "a cropped page", NULL);
}

static bool read_attachment(const struct visit *v, const json_t *specification, struct error *err)
{
    json_t *streams = (json_t *)pdf_get(v->pdf, specification, "/EF"), *reference;
    const json_t *name = pdf_get(v->pdf, specification, "/UF");
    const char *key;
    char object[48];

    name = name ? name : pdf_get(v->pdf, specification, "/F");
    if (json_object_size(streams))
        report(v, FEATURE_EMBEDDED_OBJECT, "an attachment", name);
    json_object_foreach (streams, key, reference) {
        snprintf(object, sizeof object, "obj:%.*s",
                 SLICE_ARGS(slice_text(json_string_value(reference))));
        if (!json_put(v->pdf->attachments, object,
                      json_visible(after_last(text_of(name), '/'), MEMBER_MAX_NAME), err))
            return false;
    }
    return true;
}

static bool read_value(const struct visit *v, json_t *value, struct error *err);

static bool read_dictionary(const struct visit *v, json_t *dictionary, struct error *err)
{
    const char *key;
    json_t *value;

    for (const struct name_rule *rule = name_rules; rule < name_rules + COUNT(name_rules); rule++)
        if (has_name(v, dictionary, rule->key, rule->names))
            report(v, rule->feature, rule->what, pdf_get(v->pdf, dictionary, rule->detail));
    read_actions(v, dictionary);
    read_structure(v, dictionary);
    read_page(v, dictionary);
    json_object_foreach (dictionary, key, value)
        if (!read_value(v, value, err))
            return false;
    return read_attachment(v, dictionary, err);
}

/* qpdf bounds the nesting. */
static bool read_value(const struct visit *v, json_t *value, struct error *err)
{
    subject_aside(v->pdf->subject, text_of(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!read_value(v, json_array_get(value, i), err))
            return false;
    return !json_is_object(value) || read_dictionary(v, value, err);
}

static bool read_stream(const struct visit *v, const json_t *dictionary, struct error *err)
{
    const struct pdf *pdf = v->pdf;
    const json_t *file = pdf_get(pdf, dictionary, "/F");
    char object[48];

    if ((file && !json_is_number(file)) || pdf_get(pdf, dictionary, "/Ref") ||
        pdf_get(pdf, dictionary, "/OPI"))
        report(v, FEATURE_EXTERNAL_REFERENCE, "content from another file", file);
    if (!has_name(v, dictionary, "/Subtype", NAMES("/Image")))
        return true;
    pdf->subject->account->has_pixels = true;
    snprintf(object, sizeof object, "obj:%.*s",
             SLICE_ARGS(slice_text(json_get_text(dictionary, "/Metadata"))));
    return json_put(pdf->image_metadata, object, json_true(), err);
}

bool pdf_read_objects(const struct pdf *pdf, struct error *err)
{
    const char *key;
    json_t *object;

    json_object_foreach (pdf->objects, key, object) {
        struct slice id = after_last(slice_text(key), ':');
        struct visit v = {pdf, starts_with(id, "trailer") ? id : leading(id, DIGITS)};
        json_t *stream = json_object_get(json_object_get(object, "stream"), "dict");

        if (!read_stream(&v, stream, err) ||
            !read_value(&v, stream ? stream : json_object_get(object, "value"), err))
            return false;
    }
    return true;
}
