/* export.h: an uploaded file as rows of text, whatever its format, encoding and packing.
 *
 * The file is untrusted. One that cannot be a table fails with ERROR_BAD_INPUT or ERROR_TOO_LARGE,
 * and that text belongs in a finding, never in a log. */
#pragma once

#include "common/policy/policy.h"
#include "validators/table/book.h"
#include "validators/table/text.h"
#include "validators/table/unpack.h"

/* What a policy has settled. Zero leaves everything to be inferred. */
struct export_settings {
    const struct input *input; /* borrowed */
    uint8_t delimiter;
};

/* Fails with ERROR_INVALID. */
MUST_USE bool export_settings_read(const struct input *input, struct export_settings *out,
                                   struct error *err);

/* A *view* is one way to see the file as a table: by one delimiter, or as one sheet. */
struct export
{
    struct export_settings settings;
    const struct limits *limits;
    size_t view_count;
    json_t *choices; /* that would settle a refusal of export_open */

    struct slice mapping;
    struct unpacked unpacked;

    struct text text;
    const char *marked_encoding; /* by a byte order mark; or NULL */
    bool has_sep_line;
    bool is_framed; /* a ruled list, whose rows start with a bar */
    uint8_t delimiters[4];

    struct buffer decoded;
    struct book book;               /* its format is NULL for CSV */
    const char *const *sheet_names; /* those that the input names, or NULL */
    const struct sheet **views;
};

#define AUTO_EXPORT AUTO(export_free)

/* `*out` starts with its settings and limits, and needs export_free whatever the result. The views
 * of a book are the sheets that the input names, or else every visible one. */
MUST_USE bool export_open(int fd, struct export *out, struct error *err);
void export_free(struct export *export);

MUST_USE bool export_read(struct export *export, size_t view, record_fn *each, void *context,
                          struct flaw *flaw, struct error *err);

/* The name of a view's sheet, or NULL for CSV. */
const char *export_sheet(const struct export *export, size_t view);

/* Gives notice of what was inferred, and of the sheets that were left out. */
void export_explain(const struct export *export, size_t view, const struct findings *findings);

/* Ends an operation on an export: a refusal in `err` becomes a finding, and so a success. */
MUST_USE bool export_conclude(bool done, const struct findings *findings, const struct error *err);
