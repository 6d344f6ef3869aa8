#include "validators/lib/xml/xsd.h"

#include <libxml/xmlschemas.h>
#include <stdio.h>

#include "common/base/names.h"
#include "validators/lib/xml/reader.h"
#include "validators/lib/xml/tree.h"

enum { SCHEMA_MAX_DEPTH = 128 };

struct xsd {
    xmlDocPtr document;
    xmlSchemaPtr schema;
};

void xsd_free(struct xsd **xsd)
{
    if (*xsd) {
        xmlSchemaFree((*xsd)->schema);
        xmlFreeDoc((*xsd)->document);
    }
    free(TAKE(*xsd));
}

/* libxml2 only warns of a schema that it could not load, and then validates without it. */
static bool refuse_other_files(void *context, const struct xml_element *element, struct error *err)
{
    (void)context;
    for (const char *const *name = NAMES("include", "import", "redefine"); *name; name++)
        if (slice_is(element->name.local, *name) && xml_attribute(element, "schemaLocation").ptr)
            return fail(err, "line %u: %s names another file. Copy its declarations into this one",
                        (unsigned)element->line, *name);
    return true;
}

static void keep_first_error(void *context, xmlErrorPtr error)
{
    struct error *first = context;

    if (!first->text[0] && error->level != XML_ERR_WARNING)
        error_set(first, ERROR_INVALID, "line %d: %.*s", error->line,
                  SLICE_ARGS(slice_trim(slice_text(error->message))));
}

bool xsd_compile(struct slice text, struct xsd **out, struct error *err)
{
    struct error first = {0};

    if (!xml_read(text, &(struct xml_handlers){.start = refuse_other_files}, NULL, SCHEMA_MAX_DEPTH,
                  err)) {
        err->kind = ERROR_INVALID;
        return false;
    }
    struct xsd *xsd = *out = calloc(1, sizeof *xsd);

    if (!xsd)
        return fail_memory(err);
    if (!xml_tree_build(text, &xsd->document, err))
        return false;
    xmlSchemaParserCtxtPtr parser = xmlSchemaNewDocParserCtxt(xsd->document);

    if (!parser)
        return fail_memory(err);
    xmlSchemaSetParserStructuredErrors(parser, keep_first_error, &first);
    xsd->schema = xmlSchemaParse(parser);
    xmlSchemaFreeParserCtxt(parser);
    return (xsd->schema && !first.text[0]) ||
           fail_as(err, ERROR_INVALID, "%s", first.text[0] ? first.text : "it is not a schema");
}

/* libxml2 quotes the value, which nothing has yet searched for sensitive data. It stands after the
 * first of these leads. If its end is in doubt, the rest of the message goes with it. */
static void describe(xmlErrorPtr error, struct xsd_fault *fault)
{
    static const struct quotation {
        const char *lead, *instead;
    } quotations[] = {
        {": '", ": the value"},
        {" value '", " value"},
        {" content '", " content"},
        {" key-sequence ", " key"},
    };
    struct slice message = slice_trim(slice_text(error->message));
    struct slice before = message, after = SLICE("");
    const char *instead = "";

    for (const struct quotation *one = quotations; one < quotations + COUNT(quotations); one++) {
        size_t at = slice_find(message, slice_text(one->lead));

        if (at < before.len) {
            before = slice_head(message, at);
            after = slice_skip(message, at + strlen(one->lead));
            instead = one->instead;
        }
    }
    if (!error->str1 || !slice_strip_prefix(&after, slice_text(error->str1)))
        after = instead[0] ? SLICE(" does not fit the schema") : SLICE("");
    slice_strip_prefix(&after, SLICE("'"));
    snprintf(fault->message, sizeof fault->message, "%.*s%s%.*s", SLICE_ARGS(before), instead,
             SLICE_ARGS(after));
}

static void count_fault(void *context, xmlErrorPtr error)
{
    struct xsd_faults *faults = context;
    size_t i = 0;

    if (error->level == XML_ERR_WARNING)
        return;
    while (i < faults->count && faults->all[i].kind != error->code && i + 1 < XSD_MAX_FAULTS)
        i++;
    if (i == faults->count) {
        faults->all[faults->count++] =
            (struct xsd_fault){.kind = error->code, .line = (uint64_t)error->line};
        describe(error, &faults->all[i]);
    }
    faults->all[i].count++;
}

/* On a tree, since libxml2 does not check xs:ID in a stream. */
bool xsd_validate(const struct xsd *xsd, struct slice bytes, struct xsd_faults *out,
                  struct error *err)
{
    AUTO_XML_TREE xmlDocPtr document = NULL;

    out->count = 0;
    if (!xml_tree_build(bytes, &document, err))
        return false;
    xmlSchemaValidCtxtPtr validator = xmlSchemaNewValidCtxt(xsd->schema);

    if (!validator)
        return fail_memory(err);
    xmlSchemaSetValidStructuredErrors(validator, count_fault, out);
    int status = xmlSchemaValidateDoc(validator, document);

    xmlSchemaFreeValidCtxt(validator);
    return status == 0 || (status > 0 && out->count) ||
           fail(err, "libxml2 could not finish validating an XML file");
}
