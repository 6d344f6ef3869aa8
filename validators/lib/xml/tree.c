#include "validators/lib/xml/tree.h"

#include <libxml/parser.h>
#include <limits.h>

void xml_tree_free(xmlDocPtr *document)
{
    xmlFreeDoc(*document);
}

/* libxml2 may return a tree that it cut short, so any error counts. */
bool xml_tree_build(struct slice bytes, xmlDocPtr *out, struct error *err)
{
    const int options = XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_COMPACT | XML_PARSE_HUGE |
                        XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    xmlParserCtxtPtr parser = bytes.len <= INT_MAX ? xmlNewParserCtxt() : NULL;

    *out = parser ? xmlCtxtReadMemory(parser, (const char *)bytes.ptr, (int)bytes.len, NULL, NULL,
                                      options)
                  : NULL;
    bool is_whole = *out && (parser->errNo == XML_ERR_OK || parser->errNo == XML_WAR_NS_URI);

    xmlFreeParserCtxt(parser);
    return is_whole || fail_memory(err);
}
