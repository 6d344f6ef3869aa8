/* xsd.h: hostile XML held to an owner's XML Schema (1.0).
 *
 * Both documents go through reader.h first, so neither has a DOCTYPE or an entity by the time that
 * libxml2 builds a tree of it. Nothing is fetched: a schema is one self-contained document. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

struct xsd;

#define AUTO_XSD AUTO(xsd_free)
void xsd_free(struct xsd **xsd);

/* A fault in the schema is ERROR_INVALID. */
MUST_USE bool xsd_compile(struct slice text, struct xsd **out, struct error *err);

enum { XSD_MAX_FAULTS = 20 };

/* One for each kind of fault. A message names elements and attributes, but quotes no value. */
struct xsd_faults {
    struct xsd_fault {
        int kind;
        uint64_t line, count;
        char message[512];
    } all[XSD_MAX_FAULTS];
    size_t count;
};

/* `bytes` must have passed xml_read. The document is valid if this leaves no fault. */
MUST_USE bool xsd_validate(const struct xsd *xsd, struct slice bytes, struct xsd_faults *out,
                           struct error *err);
