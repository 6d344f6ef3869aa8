/* sniff.h: a second opinion on a file's type, from libmagic and a few signatures.
 *
 * It can only refuse. That a file is what its name says is for the format's reader to show. */
#pragma once

#include "validators/content/format.h"

struct sniffer;

/* Loads libmagic's database, so it must run before confinement. */
MUST_USE bool sniffer_open(struct sniffer **out, struct error *err);
int sniffer_version(void);

/* "an executable" and the like for the kinds of file that are never released, otherwise NULL. */
const char *sniff_forbidden(struct slice bytes);

/* Refuses bytes that look like something other than `format`, which is NULL for an unknown name. */
MUST_USE bool sniff_conflict(struct sniffer *sniffer, const struct format *format,
                             struct slice bytes, struct error *err);

/* Refuses bytes that a zip or PDF reader would open too. */
MUST_USE bool sniff_polyglot(const struct format *format, struct slice bytes, struct error *err);

/* What a declared table is judged by: its cells may look like anything, so of text only the first
 * line counts. */
struct slice sniff_table_head(struct slice bytes);

#define OLE_MAGIC SLICE("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
