/* preview.h: what an approver sees of a held file, in place of its bytes.
 *
 * Confined workers read the file. They may be compromised, so their text is made harmless again
 * here. Each preview is audited before it is made, and there is none once the job is decided. */
#pragma once

#include "flow/approvals/shown.h"
#include "state/node/gateway.h"
#include "state/users/principal.h"

struct preview_order {
    const char *job, *file;
    const char *offset; /* in decimal: the first row or line, from 0. NULL for 0 */
    const char *view;   /* "text" shows a table as text, with nothing cut or hidden. May be NULL */
};

/* {name, kind, extracted, offset, total, next_offset, and either columns: [text] and rows: [[text]]
 * or lines: [text]}. `next_offset` is null on the last page. `extracted` says that this is the text
 * of a document or an archive, without its layout. For an image it is the metadata. The first
 * page also has `pictures`, as pictures_list gives them. */
MUST_USE bool approval_preview(struct gateway *gateway, const struct principal *caller,
                               const struct preview_order *order, json_t **out, struct error *err);
