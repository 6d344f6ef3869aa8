/* tree.h: a whole XML document in memory. Private to this folder.
 *
 * The bytes must have passed xml_read, which leaves them no DOCTYPE and no entity. */
#pragma once

#include <libxml/tree.h>

#include "common/base/error.h"
#include "common/base/slice.h"

#define AUTO_XML_TREE AUTO(xml_tree_free)
void xml_tree_free(xmlDocPtr *document);

/* `*out` needs xml_tree_free whatever the result. */
MUST_USE bool xml_tree_build(struct slice bytes, xmlDocPtr *out, struct error *err);
