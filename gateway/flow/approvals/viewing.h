/* viewing.h: running workers over one held file, as previews and pictures both do. */
#pragma once

#include "flow/approvals/held_file.h"

/* It starts as VIEWING_INIT. */
struct viewing {
    const struct inspector *inspector;
    struct held_file held;
    const char *type;            /* the file's, in the verdict */
    int members, text, pdf_text; /* packs, once it is unpacked */
    struct reply content, pdfs;
};

#define VIEWING_INIT                                                                               \
    {                                                                                              \
        .held.pack = -1, .members = -1, .text = -1, .pdf_text = -1                                 \
    }
#define AUTO_VIEWING AUTO(viewing_free)
void viewing_free(struct viewing *viewing);

MUST_USE bool viewing_open(struct gateway *gateway, const struct principal *caller, const char *job,
                           const char *file, struct viewing *out, struct error *err);
bool viewing_is(const struct viewing *viewing, const char *const *types);

/* Calls a worker, for the check "preview" unless the order names others. */
MUST_USE bool viewing_ask(const struct viewing *viewing, struct order order, struct reply *reply,
                          struct error *err);

/* Fills `members`, `text` and `content`, as the inspection did. Later calls do nothing. */
MUST_USE bool viewing_unpack(struct viewing *viewing, struct error *err);
/* The same, and `pdf_text` and `pdfs` too. */
MUST_USE bool viewing_extract(struct viewing *viewing, struct error *err);
