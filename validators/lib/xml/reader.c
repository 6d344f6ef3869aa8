#include "validators/lib/xml/reader.h"

#include <inttypes.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

enum { PIECE_BYTES = 256 * KIB, MAX_ATTRIBUTES = 1024 };

/* How libxml2 lays out each attribute. */
enum { AT_LOCAL, AT_PREFIX, AT_SPACE, AT_VALUE, AT_END, AT_FIELDS };

struct xml_reader {
    xmlParserCtxtPtr parser;
    const struct xml_handlers *handlers;
    void *context;
    uint64_t max_depth;
    size_t depth;
    bool has_root, failed;
    struct error error;
    struct xml_attribute attributes[MAX_ATTRIBUTES];
};

static struct slice text_of(const xmlChar *text)
{
    return slice_text((const char *)text);
}

static bool refuse_xml(struct xml_reader *reader, const char *reason)
{
    return fail_as(&reader->error, ERROR_BAD_INPUT, "%s", reason);
}

/* Stops at the first failure, whose error is in the reader. */
static void proceed(struct xml_reader *reader, bool ok)
{
    if (ok)
        return;
    reader->failed = true;
    xmlStopParser(reader->parser);
}

/* In others, such as UTF-7, a reader that ignores the declaration sees different markup. */
static bool check_encoding(struct xml_reader *reader)
{
    static const char *const families[] = {"utf-8",    "utf8",        "utf-16", "us-ascii", "ascii",
                                           "iso-8859", "windows-125", "cp125",  "latin"};
    const xmlChar *declared = reader->parser->input->encoding;
    struct slice encoding = text_of(declared ? declared : reader->parser->encoding);

    for (size_t i = 0; i < COUNT(families); i++)
        if (slice_equal_nocase(slice_head(encoding, strlen(families[i])), slice_text(families[i])))
            return true;
    return encoding.len == 0 || refuse_xml(reader, "its encoding is not supported. Use UTF-8");
}

static bool check_attribute_count(size_t count, struct error *err)
{
    return count <= MAX_ATTRIBUTES ||
           fail_as(err, ERROR_TOO_LARGE, "an element has more than %d attributes", MAX_ATTRIBUTES);
}

static bool enter(struct xml_reader *reader, size_t attribute_count)
{
    if (!reader->has_root && !check_encoding(reader))
        return false;
    reader->has_root = true;
    if (++reader->depth > reader->max_depth)
        return fail_as(&reader->error, ERROR_TOO_LARGE,
                       "it nests more than %" PRIu64 " deep (the limit nesting)",
                       reader->max_depth);
    return check_attribute_count(attribute_count, &reader->error);
}

static struct xml_element element_of(const struct xml_reader *reader, const xmlChar *space,
                                     const xmlChar *local)
{
    return (struct xml_element){.name = {text_of(space), text_of(local)},
                                .attributes = reader->attributes,
                                .depth = reader->depth,
                                .line = (uint64_t)xmlSAX2GetLineNumber(reader->parser)};
}

static void on_start(void *self, const xmlChar *local, const xmlChar *prefix, const xmlChar *space,
                     int space_count, const xmlChar **spaces, int count, int defaulted,
                     const xmlChar **fields)
{
    struct xml_reader *reader = self;

    (void)prefix, (void)space_count, (void)spaces, (void)defaulted;
    proceed(reader, !reader->failed && enter(reader, (size_t)count));
    if (reader->failed || !reader->handlers->start)
        return;
    struct xml_element element = element_of(reader, space, local);

    for (; element.attribute_count < (size_t)count; fields += AT_FIELDS)
        reader->attributes[element.attribute_count++] = (struct xml_attribute){
            {text_of(fields[AT_SPACE]), text_of(fields[AT_LOCAL])},
            slice_of(fields[AT_VALUE], (size_t)(fields[AT_END] - fields[AT_VALUE]))};
    proceed(reader, reader->handlers->start(reader->context, &element, &reader->error));
}

static void on_end(void *self, const xmlChar *local, const xmlChar *prefix, const xmlChar *space)
{
    struct xml_reader *reader = self;
    struct xml_element element = element_of(reader, space, local);

    (void)prefix;
    reader->depth--;
    if (!reader->failed && reader->handlers->end)
        proceed(reader, reader->handlers->end(reader->context, &element, &reader->error));
}

static void on_text(void *self, const xmlChar *text, int len)
{
    struct xml_reader *reader = self;

    if (!reader->failed && reader->handlers->text)
        proceed(reader, reader->handlers->text(reader->context, slice_of(text, (size_t)len),
                                               &reader->error));
}

static void on_comment(void *self, const xmlChar *text)
{
    struct xml_reader *reader = self;

    if (!reader->failed && reader->handlers->comment)
        proceed(reader, reader->handlers->comment(reader->context, text_of(text), &reader->error));
}

static void on_instruction(void *self, const xmlChar *target, const xmlChar *data)
{
    struct xml_reader *reader = self;

    if (!reader->failed && reader->handlers->instruction)
        proceed(reader, reader->handlers->instruction(reader->context, text_of(target),
                                                      text_of(data), &reader->error));
}

static bool declare(struct xml_reader *reader, bool is_entity, const xmlChar *system_id)
{
    if (!reader->handlers->declaration)
        return refuse_xml(reader, "it has a DOCTYPE, which is not allowed here. Remove it");
    if (!reader->handlers->declaration(reader->context, is_entity, text_of(system_id),
                                       &reader->error))
        return false;
    return !is_entity || refuse_xml(reader, "it declares an entity. Write the text in its place");
}

static void on_doctype(void *reader, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id;
    proceed(reader, declare(reader, false, system_id));
}

static void on_entity(void *reader, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content)
{
    (void)name, (void)type, (void)public_id, (void)content;
    proceed(reader, declare(reader, true, system_id));
}

static void on_unparsed_entity(void *reader, const xmlChar *name, const xmlChar *public_id,
                               const xmlChar *system_id, const xmlChar *notation)
{
    (void)name, (void)public_id, (void)notation;
    proceed(reader, declare(reader, true, system_id));
}

static void on_attribute_list(void *reader, const xmlChar *element, const xmlChar *name, int type,
                              int mode, const xmlChar *fallback, xmlEnumerationPtr choices)
{
    (void)element, (void)name, (void)type, (void)mode;
    xmlFreeEnumeration(choices);
    proceed(reader, !fallback || refuse_xml(reader, "its DOCTYPE gives an attribute a default, "
                                                    "which only some readers apply"));
}

/* libxml2 carries on after many errors, so any one counts. The parser is stopped later, since
 * stopping it frees what the code that raised the error still reads. */
static void on_error(void *self, xmlErrorPtr error)
{
    struct xml_reader *reader = self;
    struct slice message = slice_text(error->message), line;

    if (reader->failed || error->code == XML_WAR_NS_URI ||
        (error->level == XML_ERR_WARNING && error->code != XML_WAR_UNDECLARED_ENTITY))
        return;
    reader->failed = true;
    slice_split(&message, '\n', &line);
    error_set(&reader->error, error->code == XML_ERR_NO_MEMORY ? ERROR_INTERNAL : ERROR_BAD_INPUT,
              "it is not well-formed XML at line %d: %.*s", error->line,
              SLICE_ARGS(slice_head(line, 200)));
}

static void stay_silent(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

void xml_prepare(void)
{
    xmlInitParser();
    xmlSetGenericErrorFunc(NULL, stay_silent);
}

void xml_free(struct xml_reader **reader)
{
    if (*reader && (*reader)->parser) {
        xmlFreeDoc((*reader)->parser->myDoc);
        xmlFreeParserCtxt((*reader)->parser);
    }
    free(TAKE(*reader));
}

bool xml_open(const struct xml_handlers *handlers, void *context, uint64_t max_depth,
              struct xml_reader **out, struct error *err)
{
    xmlSAXHandler sax = {.initialized = XML_SAX2_MAGIC,
                         .startElementNs = on_start,
                         .endElementNs = on_end,
                         .characters = on_text,
                         .ignorableWhitespace = on_text,
                         .cdataBlock = on_text,
                         .comment = on_comment,
                         .processingInstruction = on_instruction,
                         .internalSubset = on_doctype,
                         .entityDecl = on_entity,
                         .unparsedEntityDecl = on_unparsed_entity,
                         .attributeDecl = on_attribute_list,
                         .serror = on_error};
    struct xml_reader *reader = *out = calloc(1, sizeof *reader);

    if (!reader || !(reader->parser = xmlCreatePushParserCtxt(&sax, reader, NULL, 0, NULL)))
        return fail_memory(err);
    reader->handlers = handlers;
    reader->context = context;
    reader->max_depth = max_depth;
    /* NOENT expands entities, and without it "&amp;" reaches a handler as "&#38;". It is safe only
     * because the first declaration stops the parser, which leaves the five that are built in. */
    xmlCtxtUseOptions(reader->parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    return true;
}

static bool parse_piece(struct xml_reader *reader, struct slice piece, bool is_last,
                        struct error *err)
{
    int status = reader->failed ? 0
                                : xmlParseChunk(reader->parser, (const char *)piece.ptr,
                                                (int)piece.len, is_last);

    if (reader->failed) {
        *err = reader->error;
        return false;
    }
    return ((status == 0 || status == XML_WAR_NS_URI) && reader->parser->wellFormed) ||
           fail_as(err, ERROR_BAD_INPUT, "it is not well-formed XML in the encoding that it names");
}

/* libxml2 compares every pair of a tag's attributes before it reports the tag, so those of a tag
 * that is still arriving are counted here. */
static bool check_pending_tag(const struct xml_reader *reader, struct error *err)
{
    const xmlParserInput *input = reader->parser->input;
    size_t count = 0;

    if (reader->parser->instate != XML_PARSER_START_TAG)
        return true;
    for (struct slice rest = slice_of(input->cur, (size_t)(input->end - input->cur)), value;
         rest.len;) {
        uint8_t byte = rest.ptr[0];

        rest = slice_skip(rest, 1);
        if (byte == '"' || byte == '\'')
            count += slice_split(&rest, byte, &value);
    }
    return check_attribute_count(count, err);
}

bool xml_feed(void *reader, struct slice bytes, struct error *err)
{
    for (; bytes.len; bytes = slice_skip(bytes, PIECE_BYTES))
        if (!parse_piece(reader, slice_head(bytes, PIECE_BYTES), false, err) ||
            !check_pending_tag(reader, err))
            return false;
    return true;
}

bool xml_finish(struct xml_reader *reader, struct error *err)
{
    return parse_piece(reader, SLICE(""), true, err) &&
           ((reader->has_root && reader->depth == 0) ||
            fail_as(err, ERROR_BAD_INPUT, "it is not a whole XML document"));
}

bool xml_read(struct slice bytes, const struct xml_handlers *handlers, void *context,
              uint64_t max_depth, struct error *err)
{
    AUTO_XML struct xml_reader *reader = NULL;

    return xml_open(handlers, context, max_depth, &reader, err) && xml_feed(reader, bytes, err) &&
           xml_finish(reader, err);
}

struct slice xml_attribute_in(const struct xml_element *element, struct slice space,
                              const char *local)
{
    for (size_t i = 0; i < element->attribute_count; i++) {
        const struct xml_attribute *attribute = &element->attributes[i];

        if (slice_is(attribute->name.local, local) && slice_equal(attribute->name.space, space))
            return attribute->value;
    }
    return (struct slice){0};
}

struct slice xml_attribute(const struct xml_element *element, const char *local)
{
    struct slice value = xml_plain_attribute(element, local);

    for (size_t i = 0; !value.ptr && i < element->attribute_count; i++)
        if (slice_is(element->attributes[i].name.local, local))
            value = element->attributes[i].value;
    return value;
}
