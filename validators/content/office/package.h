/* package.h: what Office and OpenDocument files share: a zip of parts, each read by its role. */
#pragma once

#include "validators/content/subject.h"
#include "validators/lib/archive/zip.h"
#include "validators/lib/xml/reader.h"

#define INERT FEATURE_COUNT /* in a table of rules: no feature */

/* A part that has several roles is read in the last of them. */
enum role {
    ROLE_UNKNOWN,  /* reported as embedded-object */
    ROLE_OPAQUE,   /* binary and inert, such as a font */
    ROLE_ACTIVE,   /* binary, and reported as whatever gave it the role */
    ROLE_EMBEDDED, /* a file of its own, also reported */
    ROLE_IMAGE,
    ROLE_XML,
};

/* The parts count towards archiveBytes. Only each document's own count towards archiveMembers. */
MUST_USE bool package_open(const struct subject *subject, struct zip *out, struct error *err);

MUST_USE bool package_read_xml(const struct subject *subject, const struct zip_entry *part,
                               const struct xml_handlers *handlers, void *context,
                               struct error *err);
/* For every role but ROLE_XML. */
MUST_USE bool package_read_binary(const struct subject *subject, struct zip_entry *part,
                                  enum role role, struct error *err);

/* A URL, a drive or a share: anything but a path inside the package. */
bool target_is_remote(struct slice target);

/* An XML Schema boolean, or Word's "on". */
bool is_true(struct slice value);
