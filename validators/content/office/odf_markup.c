/* The elements of an OpenDocument part that are active or hidden, and its text. */
#include <inttypes.h>
#include <stdio.h>

#include "validators/content/office/formula.h"
#include "validators/content/office/odf.h"
#include "validators/content/words.h"

#define TEXT_SPACE "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
#define CELLS NAMES("table-cell", "covered-table-cell")
/* Text runs on across every other element of TEXT_SPACE: spans, links, marks and fields. */
#define BREAKS NAMES("p", "h", "tab", "line-break", "note", "ruby-text", "number")
#define SHAPES                                                                                     \
    NAMES("custom-shape", "path", "polygon", "polyline", "line", "rect", "ellipse", "circle")
#define TEXT_ATTRIBUTES NAMES("name", "title", "string-value", "value", "href", "formula", "label")

enum { NAME_BYTES = 128, MAX_REPEAT = 1 << 24 };

struct markup {
    const struct subject *subject;
    struct slice part;
    char table[NAME_BYTES], style[NAME_BYTES], where[2 * NAME_BYTES];
    uint64_t row, column; /* of the open row and cell, from 1; or zero */
    uint64_t rows_seen, columns_seen;
    json_t *hiding_styles;
};

static const struct element_rule {
    enum feature feature;
    const char *const *names;
} element_rules[] = {
    {FEATURE_HIDDEN_CONTENT, NAMES("annotation", "hidden-text", "hidden-paragraph", "deletion")},
    {FEATURE_MACRO, NAMES("event-listener", "event", "execute-macro")},
    {FEATURE_EXTERNAL_REFERENCE,
     NAMES("dde-source", "dde-link", "dde-connection-decl", "database-source-sql",
           "database-source-table", "database-source-query", "connection-resource",
           "data-mapping")},
    {FEATURE_EMBEDDED_OBJECT,
     NAMES("object-ole", "plugin", "applet", "floating-frame", "binary-data")},
    {FEATURE_FORM, NAMES("control")},
};

static const char *where(struct markup *m)
{
    char letters[16] = "";
    size_t start = sizeof letters - 1;

    for (uint64_t column = m->column; column && start; column = (column - 1) / 26)
        letters[--start] = (char)('A' + (column - 1) % 26);
    if (m->row)
        snprintf(m->where, sizeof m->where, "%s!%s%" PRIu64, m->table, &letters[start], m->row);
    else
        snprintf(m->where, sizeof m->where, "%.*s",
                 EXCERPT(m->table[0] ? slice_text(m->table) : m->part));
    return m->where;
}

static void report(struct markup *m, enum feature feature, const char *what, struct slice detail)
{
    subject_feature(m->subject, feature, "%s: %s%.*s", where(m), what, EXCERPT(detail));
}

static void copy_name(const struct xml_element *element, char out[NAME_BYTES])
{
    snprintf(out, NAME_BYTES, "%.*s", EXCERPT(xml_attribute(element, "name")));
}

static uint64_t repeats(const struct xml_element *element, const char *attribute)
{
    uint64_t count;

    return slice_to_u64(xml_attribute(element, attribute), &count) && count < MAX_REPEAT ? count
                                                                                         : 1;
}

static void track_position(struct markup *m, const struct xml_element *element)
{
    struct slice name = element->name.local;

    if (is_any(name, CELLS)) {
        m->column = m->columns_seen + 1;
        m->columns_seen += repeats(element, "number-columns-repeated");
    } else if (slice_is(name, "table-row")) {
        m->row = m->rows_seen + 1;
        m->rows_seen += repeats(element, "number-rows-repeated");
        m->column = m->columns_seen = 0;
    } else if (slice_is(name, "table")) {
        copy_name(element, m->table);
        m->row = m->rows_seen = 0;
    } else if (slice_is(name, "style")) {
        copy_name(element, m->style);
    }
}

/* The template that a document came from is only recorded, never followed. */
static void read_link(struct markup *m, struct slice element, struct slice target)
{
    bool leaves = target_is_remote(target) || starts_with(target, "/") || contains(target, "../");

    if (starts_with_any(slice_trim(target), NAMES("vnd.sun.star.script:", "macro:")))
        report(m, FEATURE_MACRO, "", target);
    else if (leaves && (is_word(element, "a") || starts_with(element, "area-")))
        report(m, FEATURE_HYPERLINK, "", target);
    else if (leaves && !is_word(element, "template"))
        report(m, FEATURE_EXTERNAL_REFERENCE, "", target);
}

static void read_formula(struct markup *m, struct slice formula, bool is_cell)
{
    /* 'file:///book.ods'#$Sheet1.A1 */
    if (contains(formula, "'#$") || contains(formula, "'#'"))
        report(m, FEATURE_EXTERNAL_REFERENCE, "", formula);
    if (formula_read(m->subject, where(m), formula) || is_cell)
        report(m, FEATURE_FORMULA, "", formula);
}

/* A style hides nothing until something uses it. */
static bool read_visibility(struct markup *m, struct slice element, struct slice value,
                            struct error *err)
{
    if (!is_any(value, NAMES("false", "none", "hidden", "collapse", "filter")))
        return true;
    if (is_any(element, NAMES("table-properties", "text-properties", "drawing-page-properties")))
        return json_object_set_new_nocheck(m->hiding_styles, m->style, json_true()) == 0 ||
               fail_memory(err);
    if (is_any(element, NAMES("table-row", "table-column", "table-row-group", "table-column-group",
                              "section")))
        report(m, FEATURE_HIDDEN_CONTENT, "a hidden ", element);
    return true;
}

static bool read_attribute(struct markup *m, struct slice element,
                           const struct xml_attribute *attribute, struct error *err)
{
    struct slice name = attribute->name.local, value = attribute->value;

    if (is_any(name, TEXT_ATTRIBUTES))
        subject_aside(m->subject, value);
    if (is_word(name, "href"))
        read_link(m, element, value);
    else if (is_any(name, NAMES("formula", "expression")) &&
             contains(attribute->name.space, "table"))
        read_formula(m, value, is_word(name, "formula"));
    else if (is_word(name, "style-name") &&
             json_object_getn(m->hiding_styles, (const char *)value.ptr, value.len))
        report(m, FEATURE_HIDDEN_CONTENT, "a hidden ", element);
    return !is_any(name, NAMES("display", "visibility")) || read_visibility(m, element, value, err);
}

static void apply_rules(struct markup *m, const struct xml_element *element)
{
    struct slice name = element->name.local;

    /* MathML keeps a formula's source in an element called annotation. */
    for (size_t i = 0; i < COUNT(element_rules); i++)
        if (is_any(name, element_rules[i].names) && !contains(element->name.space, "MathML"))
            report(m, element_rules[i].feature, "the element ", name);
    if (is_word(name, "script") && slice_is(element->name.space, TEXT_SPACE))
        report(m, FEATURE_SCRIPT, "the element ", name);
    if (is_any(name, NAMES("chart", "sparkline")))
        subject_not_shown(m->subject, NOT_SHOWN_CHARTS);
    if (is_any(name, SHAPES))
        subject_not_shown(m->subject, NOT_SHOWN_SHAPES);
    /* Charts and equations are part of the document. Another document is not. */
    if (element->depth == 3 && contains(m->part, "/") &&
        is_any(name, NAMES("spreadsheet", "text", "presentation", "drawing", "database")))
        report(m, FEATURE_EMBEDDED_OBJECT, "an embedded ", name);
}

static void mark_boundary(const struct markup *m, struct xml_name name)
{
    if (!slice_is(name.space, TEXT_SPACE) || is_any(name.local, BREAKS))
        subject_break(m->subject);
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct markup *m = context;

    mark_boundary(m, element->name);
    if (slice_is(element->name.local, "s"))
        subject_flow(m->subject, SLICE("  "));
    track_position(m, element);
    apply_rules(m, element);
    for (size_t i = 0; i < element->attribute_count; i++)
        if (!read_attribute(m, element->name.local, &element->attributes[i], err))
            return false;
    return true;
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct markup *m = context;

    (void)err;
    mark_boundary(m, element->name);
    if (slice_is(element->name.local, "table")) {
        m->table[0] = '\0';
        m->row = 0;
    }
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    (void)err;
    subject_flow(((struct markup *)context)->subject, text);
    return true;
}

static bool on_comment(void *context, struct slice text, struct error *err)
{
    (void)err;
    subject_aside(((struct markup *)context)->subject, text);
    return true;
}

/* Macro modules and old manifests name a DTD that is beside the program. */
static bool on_declaration(void *context, bool is_entity, struct slice system_id, struct error *err)
{
    (void)is_entity, (void)err;
    if (target_is_remote(system_id))
        report(context, FEATURE_EXTERNAL_REFERENCE, "", system_id);
    return true;
}

bool odf_read_markup(const struct subject *subject, const struct zip_entry *entry,
                     struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start,
                                                 .end = on_end,
                                                 .text = on_text,
                                                 .comment = on_comment,
                                                 .declaration = on_declaration};
    AUTO_JSON json_t *hiding_styles = json_object();
    struct markup m = {
        .subject = subject, .part = entry->member.name, .hiding_styles = hiding_styles};

    return package_read_xml(subject, entry, &handlers, &m, err);
}
