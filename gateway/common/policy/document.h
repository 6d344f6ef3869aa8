/* document.h: a YAML file as a JSON tree that remembers where each part was written.
 *
 * Policies, profiles and the configuration are all read through this. Aliases, tags, repeated keys
 * and second documents are refused. Plain scalars are typed as JSON would type them, so NO, 010
 * and 2026-01-01 stay text. Every error is ERROR_INVALID and starts with FILE:LINE:COLUMN. */
#pragma once

#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/units.h"

#define DOCUMENT_MAX_BYTES MIB

struct document {
    const char *file; /* borrowed; for messages */
    json_t *root;
    json_t *places; /* NULL for a tree that did not come from text */
};

#define AUTO_DOCUMENT AUTO(document_free)
MUST_USE bool document_parse(struct slice text, const char *file, struct document *out,
                             struct error *err);
MUST_USE bool document_load(const char *path, struct document *out, struct error *err);
void document_free(struct document *document);

struct place {
    unsigned line, column; /* from 1; zero if unknown */
    const char *path;      /* such as tables.top.fields[2], after document_name_places; or NULL */
};

/* Where a member or item of `container` was written. `key` is NULL for an item. */
struct place document_place(const struct document *document, const json_t *container,
                            const char *key, size_t index);
MUST_USE bool document_set_place(struct document *document, const json_t *container,
                                 const char *key, size_t index, struct place place,
                                 struct error *err);
/* Gives `to`'s member `key` the place of `from`'s. */
MUST_USE bool document_copy_place(struct document *document, const json_t *from, const json_t *to,
                                  const char *key, struct error *err);

/* For a tree whose author saw no lines: each part's place becomes its path. */
MUST_USE bool document_name_places(struct document *document, struct error *err);

/* A document on its way out of a worker, with its places and the order of its keys. `packed` is
 * untrusted, and `*out` needs document_free whatever the result. */
MUST_USE bool document_pack(const struct document *document, json_t **out, struct error *err);
MUST_USE bool document_unpack(const json_t *packed, const char *file, struct document *out,
                              struct error *err);
