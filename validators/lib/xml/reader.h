/* reader.h: hostile XML as a stream of events, in constant memory.
 *
 * Nothing is fetched and no entity is declared, so nothing can be expanded. A document that is
 * malformed or declares entities fails with ERROR_BAD_INPUT, and one nested too deeply with
 * ERROR_TOO_LARGE. Those texts may quote the document: they belong in a finding, never in a log. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

/* Everything that a handler is given is UTF-8, decoded, and borrowed for the call. */
struct xml_name {
    struct slice space; /* the namespace's URI, or empty */
    struct slice local;
};

struct xml_attribute {
    struct xml_name name;
    struct slice value;
};

struct xml_element {
    struct xml_name name;
    const struct xml_attribute *attributes; /* none at the element's end */
    size_t attribute_count;
    size_t depth; /* 1 for the root */
    uint64_t line;
};

/* Each is optional. One that fails stops the parse with its error. */
struct xml_handlers {
    bool (*start)(void *context, const struct xml_element *element, struct error *err);
    bool (*end)(void *context, const struct xml_element *element, struct error *err);
    /* Character data, CDATA too. One run may come in several pieces. */
    bool (*text)(void *context, struct slice text, struct error *err);
    bool (*comment)(void *context, struct slice text, struct error *err);
    bool (*instruction)(void *context, struct slice target, struct slice data, struct error *err);
    /* Told of what a DOCTYPE or an entity would load; `system_id` is empty if nothing. Without
     * this handler a DOCTYPE is refused. An entity always is. */
    bool (*declaration)(void *context, bool is_entity, struct slice system_id, struct error *err);
};

struct xml_reader;

/* Call once before confinement. */
void xml_prepare(void);

#define AUTO_XML AUTO(xml_free)
void xml_free(struct xml_reader **reader);

MUST_USE bool xml_open(const struct xml_handlers *handlers, void *context, uint64_t max_depth,
                       struct xml_reader **out, struct error *err);
/* `reader` is a struct xml_reader. It is untyped so that this can be an archive member's sink. */
MUST_USE bool xml_feed(void *reader, struct slice bytes, struct error *err);
/* The document is well-formed only if this succeeds. */
MUST_USE bool xml_finish(struct xml_reader *reader, struct error *err);

/* The three above, for a document in memory. */
MUST_USE bool xml_read(struct slice bytes, const struct xml_handlers *handlers, void *context,
                       uint64_t max_depth, struct error *err);

/* An attribute's value. A missing one has a NULL `ptr`. Programs read only the one in the namespace
 * that they expect, so a namesake in another must not be able to hide it. */
struct slice xml_attribute_in(const struct xml_element *element, struct slice space,
                              const char *local);

static inline struct slice xml_plain_attribute(const struct xml_element *element, const char *local)
{
    return xml_attribute_in(element, SLICE(""), local);
}

/* The one in no namespace, or else the first in any. */
struct slice xml_attribute(const struct xml_element *element, const char *local);
