/* The elements of an Office part that are active or hidden, and its text. */
#include <inttypes.h>
#include <stdio.h>

#include "validators/content/office/formula.h"
#include "validators/content/office/ooxml.h"
#include "validators/content/office/runs.h"
#include "validators/content/words.h"

/* Attributes that hold what people typed. */
#define TEXT_ATTRIBUTES                                                                            \
    NAMES("name", "descr", "title", "author", "display", "displayName", "tooltip", "prompt",       \
          "error", "instr", "formatCode", "alt", "userId", "url", "connection", "command", "v",    \
          "text", "caption", "comment", "string")

enum family { SHEET = 1 << 0, WORD = 1 << 1, SLIDE = 1 << 2, OTHER = 1 << 3, ANY = (1 << 4) - 1 };

/* What the text of the open element is collected as. */
enum capture { NOTHING, CELL_FORMULA, DEFINED_NAME, CONDITION, FIELD };

struct markup {
    struct ooxml *document;
    const struct subject *subject;
    struct slice part; /* a sheet's name, or else the part's */
    char cell[24];     /* the open cell, or empty */
    char where[160];
    uint64_t paragraph; /* of a text document, from 1 */
    enum capture capture;
    struct buffer formula, field;
    size_t capture_depth;
    struct runs runs;
    bool in_run, run_is_hidden, field_is_opening;
};

static const char *where(struct markup *m)
{
    if (m->paragraph)
        snprintf(m->where, sizeof m->where, "%.*s, paragraph %" PRIu64, EXCERPT(m->part),
                 m->paragraph);
    else
        snprintf(m->where, sizeof m->where, "%.*s%s%s", EXCERPT(m->part), m->cell[0] ? "!" : "",
                 m->cell);
    return m->where;
}

static void report(struct markup *m, enum feature feature, const char *what, struct slice detail)
{
    subject_feature(m->subject, feature, "%s: %s%.*s", where(m), what, EXCERPT(detail));
}

/* Word's attributes are in the element's own namespace. */
static struct slice own(const struct xml_element *element, const char *local)
{
    struct slice value = xml_attribute_in(element, element->name.space, local);

    return value.ptr ? value : xml_plain_attribute(element, local);
}

static bool is_zero(struct slice value)
{
    return value.len && leading(value, "0. ").len == value.len;
}

static void capture(struct markup *m, const struct xml_element *element, enum capture kind)
{
    if (m->capture)
        return;
    m->capture = kind;
    m->capture_depth = element->depth;
}

static void on_cell(struct markup *m, const struct xml_element *element)
{
    if (!slice_to_text(xml_plain_attribute(element, "r"), m->cell, sizeof m->cell))
        m->cell[0] = '\0';
}

static void on_formula(struct markup *m, const struct xml_element *element)
{
    capture(m, element, CELL_FORMULA);
}

static void on_condition(struct markup *m, const struct xml_element *element)
{
    capture(m, element, CONDITION);
}

static void on_defined_name(struct markup *m, const struct xml_element *element)
{
    struct slice name = after_last(xml_plain_attribute(element, "name"), '.');

    if (starts_with_any(name, NAMES("Auto_Open", "Auto_Close", "Auto_Activate")))
        report(m, FEATURE_MACRO, "the name ", name);
    capture(m, element, DEFINED_NAME);
}

static void on_row(struct markup *m, const struct xml_element *element)
{
    if (is_true(xml_plain_attribute(element, "hidden")) ||
        is_zero(xml_plain_attribute(element, "ht")))
        report(m, FEATURE_HIDDEN_CONTENT, "hidden row ", xml_plain_attribute(element, "r"));
}

static void on_column(struct markup *m, const struct xml_element *element)
{
    if (is_true(xml_plain_attribute(element, "hidden")) ||
        is_zero(xml_plain_attribute(element, "width")))
        report(m, FEATURE_HIDDEN_CONTENT, "hidden column ", xml_plain_attribute(element, "min"));
}

static void on_sheet(struct markup *m, const struct xml_element *element)
{
    struct slice name = xml_plain_attribute(element, "name"), id = xml_attribute(element, "id");
    struct slice state = xml_plain_attribute(element, "state");
    const json_t *position =
        id.len ? json_object_getn(m->document->main_targets, (const char *)id.ptr, id.len) : NULL;
    struct part *part = position ? &m->document->parts[json_integer_value(position)] : NULL;

    if (state.len && !is_word(state, "visible"))
        report(m, FEATURE_HIDDEN_CONTENT, "hidden sheet ", name);
    if (part && !part->title)
        part->title = arena_copy(&m->document->arena, slice_head(name, sizeof m->where));
}

static void on_sheet_comment(struct markup *m, const struct xml_element *element)
{
    report(m, FEATURE_HIDDEN_CONTENT, "a comment on ", xml_plain_attribute(element, "ref"));
}

static void end_field(struct markup *m)
{
    if (m->field.len)
        field_read(m->subject, where(m), buffer_slice(&m->field));
    buffer_clear(&m->field);
}

static void on_paragraph(struct markup *m, const struct xml_element *element)
{
    (void)element;
    m->paragraph++;
}

static void on_run(struct markup *m, const struct xml_element *element)
{
    (void)element;
    m->in_run = true;
    m->run_is_hidden = false;
}

static void on_vanish(struct markup *m, const struct xml_element *element)
{
    struct slice value = own(element, "val");

    m->run_is_hidden = m->in_run && (!value.ptr || is_true(value));
}

static void on_run_text(struct markup *m, const struct xml_element *element)
{
    if (m->field_is_opening)
        capture(m, element, FIELD);
    if (m->run_is_hidden)
        report(m, FEATURE_HIDDEN_CONTENT, "hidden text", SLICE(""));
}

static void on_instruction(struct markup *m, const struct xml_element *element)
{
    capture(m, element, FIELD);
}

/* A field inside another's keyword can spell DDE out of character codes. */
static void on_field_mark(struct markup *m, const struct xml_element *element)
{
    bool begins = is_word(own(element, "fldCharType"), "begin");
    struct slice so_far = buffer_slice(&m->field);

    so_far = slice_skip(so_far, leading(so_far, SPACES).len);
    if (begins && m->field_is_opening && leading(so_far, LETTERS).len == so_far.len)
        report(m, FEATURE_EXTERNAL_REFERENCE, "a field whose keyword is computed", SLICE(""));
    end_field(m);
    m->field_is_opening = begins;
}

static void on_simple_field(struct markup *m, const struct xml_element *element)
{
    on_field_mark(m, element);
    field_read(m->subject, where(m), own(element, "instr"));
}

static void on_slide(struct markup *m, const struct xml_element *element)
{
    if (xml_plain_attribute(element, "show").ptr && !is_true(xml_plain_attribute(element, "show")))
        report(m, FEATURE_HIDDEN_CONTENT, "a hidden slide", SLICE(""));
}

static void on_action(struct markup *m, const struct xml_element *element)
{
    struct slice action = xml_plain_attribute(element, "action");

    if (contains(action, "://program"))
        report(m, FEATURE_LAUNCH_ACTION, "", action);
    if (contains(action, "://macro"))
        report(m, FEATURE_MACRO, "", action);
}

static void on_chart(struct markup *m, const struct xml_element *element)
{
    (void)element;
    subject_not_shown(m->subject, NOT_SHOWN_CHARTS);
}

/* A slide's boxes of text are shapes too, but plain rectangles. */
static void on_shape(struct markup *m, const struct xml_element *element)
{
    if (!is_word(xml_plain_attribute(element, "prst"), "rect"))
        subject_not_shown(m->subject, NOT_SHOWN_SHAPES);
}

/* Each has a handler, or else is a feature by being there. The commonest come first. */
static const struct element_rule {
    unsigned families;
    enum feature feature;
    const char *const *names;
    void (*start)(struct markup *m, const struct xml_element *element);
} element_rules[] = {
    {SHEET, INERT, NAMES("c"), on_cell},
    {SHEET, INERT, NAMES("v", "t", "is", "si"), NULL},
    {SHEET, INERT, NAMES("row"), on_row},
    {SHEET, INERT, NAMES("f", "calculatedColumnFormula", "totalsRowFormula"), on_formula},
    {SHEET, INERT, NAMES("formula", "formula1", "formula2"), on_condition},
    {SHEET, INERT, NAMES("col"), on_column},
    {SHEET, INERT, NAMES("sheet"), on_sheet},
    {SHEET, INERT, NAMES("definedName"), on_defined_name},
    {SHEET, INERT, NAMES("comment", "threadedComment"), on_sheet_comment},
    {SHEET, FEATURE_MACRO, NAMES("macrosheet"), NULL},
    {SHEET, FEATURE_EXTERNAL_REFERENCE, NAMES("ddeLink", "oleLink", "connection", "webPublishItem"),
     NULL},
    {WORD, INERT, NAMES("p"), on_paragraph},
    {WORD, INERT, NAMES("r"), on_run},
    {WORD, INERT, NAMES("t"), on_run_text},
    {WORD, INERT, NAMES("vanish"), on_vanish},
    {WORD, INERT, NAMES("instrText", "delInstrText"), on_instruction},
    {WORD, INERT, NAMES("fldChar"), on_field_mark},
    {WORD, INERT, NAMES("fldSimple"), on_simple_field},
    {WORD, FEATURE_FORM, NAMES("ffData"), NULL},
    {WORD, FEATURE_HIDDEN_CONTENT, NAMES("comment", "delText"), NULL},
    {WORD, FEATURE_EXTERNAL_REFERENCE, NAMES("connectString", "saveThroughXslt"), NULL},
    {SLIDE, INERT, NAMES("sld"), on_slide},
    {SLIDE, FEATURE_HIDDEN_CONTENT, NAMES("cm"), NULL},
    {OTHER, INERT, NAMES("hlinkClick", "hlinkHover", "hlinkMouseOver"), on_action},
    {SHEET | OTHER, INERT, NAMES("chartSpace", "sparkline"), on_chart},
    {OTHER, INERT, NAMES("prstGeom", "custGeom", "dataModel"), on_shape},
    {OTHER, FEATURE_EMBEDDED_OBJECT, NAMES("ocx", "DataMashup"), NULL},
    {ANY, FEATURE_EMBEDDED_OBJECT, NAMES("binData"), NULL},
};

static enum family family_of(struct slice space)
{
    if (slice_find(space, SLICE("/spreadsheetml/")) != SLICE_NOWHERE)
        return SHEET;
    if (slice_find(space, SLICE("/wordprocessingml/")) != SLICE_NOWHERE)
        return WORD;
    if (slice_find(space, SLICE("/presentationml/")) != SLICE_NOWHERE ||
        slice_find(space, SLICE("/powerpoint/")) != SLICE_NOWHERE)
        return SLIDE;
    return OTHER;
}

static void apply_rules(struct markup *m, const struct xml_element *element)
{
    enum family family = family_of(element->name.space);

    for (const struct element_rule *rule = element_rules;
         rule < element_rules + COUNT(element_rules); rule++) {
        if (!(rule->families & family) || !is_any(element->name.local, rule->names))
            continue;
        if (rule->start)
            rule->start(m, element);
        if (rule->feature != INERT)
            report(m, rule->feature, "the element ", element->name.local);
        return;
    }
}

/* The older drawings can name a file with no relationship. */
static void read_attributes(struct markup *m, const struct xml_element *element)
{
    bool is_vml = slice_starts_with(element->name.space, SLICE("urn:schemas-microsoft-com:"));
    bool is_custom = !is_vml && !slice_starts_with(element->name.space, SLICE("http://schemas.")) &&
                     !slice_starts_with(element->name.space, SLICE("http://purl.o"));

    for (size_t i = 0; i < element->attribute_count; i++) {
        struct slice name = element->attributes[i].name.local, value = element->attributes[i].value;

        if (is_custom || is_any(name, TEXT_ATTRIBUTES) || is_word(element->name.local, "docVar"))
            subject_aside(m->subject, value);
        if (is_vml && is_any(name, NAMES("href", "src")) && target_is_remote(value))
            report(m,
                   is_word(name, "href") && !is_any(element->name.local, NAMES("imagedata", "fill"))
                       ? FEATURE_HYPERLINK
                       : FEATURE_EXTERNAL_REFERENCE,
                   "", value);
    }
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct markup *m = context;

    (void)err;
    runs_start(&m->runs, element);
    apply_rules(m, element);
    read_attributes(m, element);
    return true;
}

/* A name for a plain range is no formula, nor is a rule for colours or input that only computes. */
static void end_capture(struct markup *m)
{
    struct slice text = buffer_slice(&m->formula);

    if (m->capture != FIELD) {
        bool calls = formula_read(m->subject, where(m), text);

        if (m->capture == CELL_FORMULA || (m->capture == DEFINED_NAME && calls))
            report(m, FEATURE_FORMULA, "=", text);
        buffer_clear(&m->formula);
    }
    m->capture = NOTHING;
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct markup *m = context;

    (void)err;
    runs_end(&m->runs, element);
    if (m->capture && element->depth == m->capture_depth)
        end_capture(m);
    if (is_word(element->name.local, "c"))
        m->cell[0] = '\0';
    if (is_word(element->name.local, "r"))
        m->in_run = false;
    if (element->depth == 1)
        end_field(m);
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct markup *m = context;

    if (!runs_text(&m->runs, text, err))
        return false;
    if (m->capture)
        buffer_add(m->capture == FIELD ? &m->field : &m->formula, text);
    return !(m->field.failed || m->formula.failed) ||
           fail_as(err, ERROR_TOO_LARGE, "a formula or field is longer than the limit cellBytes");
}

static bool on_comment(void *context, struct slice text, struct error *err)
{
    (void)err;
    subject_aside(((struct markup *)context)->subject, text);
    return true;
}

bool ooxml_read_markup(struct ooxml *document, const struct zip_entry *entry, struct error *err)
{
    static const struct xml_handlers handlers = {
        .start = on_start, .end = on_end, .text = on_text, .comment = on_comment};
    const char *title = part_of(document, entry)->title;
    uint64_t longest = document->subject->survey->limits->cell_bytes;
    struct markup m = {.document = document,
                       .subject = document->subject,
                       .part = title ? slice_text(title) : entry->member.name,
                       .runs = runs_new(document->subject),
                       .formula = buffer_new(longest),
                       .field = buffer_new(longest)};
    bool ok = package_read_xml(document->subject, entry, &handlers, &m, err);

    buffer_free(&m.formula);
    buffer_free(&m.field);
    runs_free(&m.runs);
    return ok;
}
