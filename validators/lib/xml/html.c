#include "validators/lib/xml/html.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>

enum { MAX_ATTRIBUTES = 64 }; /* the rest are left out */

struct page_reader {
    htmlParserCtxtPtr parser;
    const struct xml_handlers *handlers;
    void *context;
    bool failed;
    struct error *err;
};

static void proceed(struct page_reader *reader, bool ok)
{
    if (ok)
        return;
    reader->failed = true;
    xmlStopParser(reader->parser);
}

static void on_start(void *self, const xmlChar *name, const xmlChar **pairs)
{
    struct page_reader *reader = self;
    struct xml_attribute attributes[MAX_ATTRIBUTES];
    struct xml_element element = {.name = {SLICE(""), slice_text((const char *)name)}, attributes};

    for (; pairs && pairs[0] && element.attribute_count < MAX_ATTRIBUTES; pairs += 2)
        attributes[element.attribute_count++] = (struct xml_attribute){
            {SLICE(""), slice_text((const char *)pairs[0])}, slice_text((const char *)pairs[1])};
    if (!reader->failed)
        proceed(reader, reader->handlers->start(reader->context, &element, reader->err));
}

static void on_end(void *self, const xmlChar *name)
{
    struct page_reader *reader = self;
    struct xml_element element = {.name = {SLICE(""), slice_text((const char *)name)}};

    if (!reader->failed)
        proceed(reader, reader->handlers->end(reader->context, &element, reader->err));
}

static void on_text(void *self, const xmlChar *text, int len)
{
    struct page_reader *reader = self;

    if (!reader->failed)
        proceed(reader,
                reader->handlers->text(reader->context, slice_of(text, (size_t)len), reader->err));
}

static void release(htmlParserCtxtPtr *parser)
{
    htmlFreeParserCtxt(*parser);
}

bool html_read(struct slice text, const struct xml_handlers *handlers, void *context,
               struct error *err)
{
    if (text.len > INT32_MAX)
        return fail_as(err, ERROR_TOO_LARGE, "it is larger than 2 GiB");
    AUTO(release)
    htmlParserCtxtPtr parser = htmlCreateMemoryParserCtxt((const char *)text.ptr, (int)text.len);
    struct page_reader reader = {parser, handlers, context, .err = err};

    if (!parser)
        return fail_memory(err);
    htmlCtxtUseOptions(parser, HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                                   HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
    *parser->sax = (htmlSAXHandler){.startElement = on_start,
                                    .endElement = on_end,
                                    .characters = on_text,
                                    .ignorableWhitespace = on_text};
    parser->userData = &reader;
    xmlSwitchEncoding(parser, XML_CHAR_ENCODING_UTF8);
    htmlParseDocument(parser);
    if (reader.failed)
        return false;
    /* libxml2 gives up on some faults without a word. */
    return (!parser->disableSAX && parser->input && parser->input->cur == parser->input->end) ||
           fail_as(err, ERROR_BAD_INPUT, "its markup cannot be read to the end");
}
