/* prose.h: Markdown as a flat list of paragraphs, which every format can draw.
 *
 * The source is untrusted. Of a link or an image only its words are kept, and raw HTML is text.
 * Nothing in it can give a run a mark: only a figure that Lazaret fills in has one. */
#pragma once

#include "renderer/spell.h"

enum mark {
    MARK_NONE,
    MARK_COMPUTED, /* a figure that the inputs alone decide */
    MARK_JOBS,     /* a figure that the job could choose */
};

struct run {
    const char *text; /* ready to show */
    enum mark mark;
    bool is_bold, is_italic, is_code;
};

enum paragraph_kind {
    PARAGRAPH_BODY,
    PARAGRAPH_HEADING,
    PARAGRAPH_SUBHEADING,
    PARAGRAPH_CODE,
};

enum { PROSE_MAX_DEPTH = 3 };

struct paragraph {
    enum paragraph_kind kind;
    unsigned depth;     /* of the lists around it, up to PROSE_MAX_DEPTH */
    const char *bullet; /* for the first paragraph of an item, or NULL */
    bool is_quoted;
    const struct run *runs;
    size_t run_count;
};

struct prose {
    const struct paragraph *paragraphs;
    size_t count;
};

/* Markdown on its way to prose. It can be used again after each
 * draft_finish. */
struct draft {
    struct buffer source, figures;
    int top_level; /* of the first heading so far, or zero */
};

#define AUTO_DRAFT AUTO(draft_free)
struct draft draft_new(void);
void draft_free(struct draft *draft);

void draft_add_words(struct draft *draft, struct slice markdown);
/* `text` is shown as it is, and must outlive the prose. */
void draft_add_figure(struct draft *draft, const char *text, enum mark mark);

/* Empties the draft. */
MUST_USE bool draft_finish(struct draft *draft, struct texts *texts, struct prose *out,
                           struct error *err);
