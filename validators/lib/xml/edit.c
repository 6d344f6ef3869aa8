#include "validators/lib/xml/edit.h"

#include "validators/lib/xml/tree.h"

static xmlNodePtr follow_step(xmlNodePtr parent, struct slice step)
{
    bool is_attribute = slice_strip_prefix(&step, SLICE("@"));
    uint64_t position = 1;
    struct slice name;

    if (slice_split(&step, '[', &name) &&
        !(slice_strip_suffix(&step, SLICE("]")) && slice_to_u64(step, &position)))
        return NULL;
    if (is_attribute && parent->type != XML_ELEMENT_NODE)
        return NULL;
    for (xmlNodePtr node = is_attribute ? (xmlNodePtr)parent->properties : parent->children; node;
         node = node->next)
        if ((is_attribute || node->type == XML_ELEMENT_NODE) &&
            slice_is(name, (const char *)node->name) && --position == 0)
            return node;
    return NULL;
}

static bool change(xmlNodePtr node, enum edit edit, const xmlChar *value)
{
    if (edit == EDIT_SET) {
        xmlNodeSetContent(node, NULL);
        return xmlAddChild(node, xmlNewDocText(node->doc, value)) != NULL;
    }
    if (edit == EDIT_DROP) {
        xmlUnlinkNode(node);
        xmlFreeNode(node);
        return true;
    }
    if (node->type != XML_ELEMENT_NODE)
        return false;
    return edit == EDIT_REPEAT ? xmlAddNextSibling(node, xmlCopyNode(node, 1)) != NULL
                               : xmlNewTextChild(node, NULL, value, value) != NULL;
}

bool xml_edit(struct slice bytes, struct slice path, enum edit edit, const char *value,
              struct buffer *out, struct error *err)
{
    AUTO_XML_TREE xmlDocPtr document = NULL;
    xmlChar *text = NULL;
    struct slice step;
    int len = 0;

    if (!xml_tree_build(bytes, &document, err))
        return false;
    xmlNodePtr node = slice_strip_prefix(&path, SLICE("/")) ? (xmlNodePtr)document : NULL;

    while (node && path.len) {
        slice_split(&path, '/', &step);
        node = follow_step(node, step);
    }
    if (!node || node->type == XML_DOCUMENT_NODE || !change(node, edit, (const xmlChar *)value))
        return true;
    xmlDocDumpMemoryEnc(document, &text, &len, "UTF-8");
    if (!text)
        return fail_memory(err);
    buffer_add(out, slice_of(text, (size_t)len));
    xmlFree(text);
    return buffer_ok(out, err);
}
