#include "validators/content/office/runs.h"

#include "validators/content/words.h"

/* A paragraph, and a workbook's shared string, cell of text and comment. */
#define PARAGRAPHS NAMES("p", "si", "is", "text")
/* What leaves a gap inside one: white space, a note's mark, a picture, a part of an equation. */
#define GAPS                                                                                       \
    NAMES("tab", "br", "cr", "ptab", "sym", "footnoteReference", "endnoteReference", "inline",     \
          "pict", "object", "rPh", "rt", "e", "num", "den", "sub", "sup")
#define MARGINS                                                                                    \
    NAMES("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")

struct runs runs_new(const struct subject *subject)
{
    return (struct runs){subject, .aside = buffer_new(subject->survey->limits->worker_file_bytes)};
}

void runs_free(struct runs *runs)
{
    buffer_free(&runs->aside);
}

/* In a sheet's header, &L, &C and &R start its three boxes, and other letters set a style. */
static void blank_codes(struct buffer *text)
{
    for (size_t i = 0; i + 1 < text->len; i++)
        if (text->ptr[i] == '&' && is_one_of(text->ptr[i + 1], LETTERS))
            text->ptr[i] = text->ptr[i + 1] = '\t';
}

static void mark_boundary(struct runs *runs, struct slice name)
{
    if (runs->in_margin)
        blank_codes(&runs->aside);
    subject_aside(runs->subject, slice_trim(buffer_slice(&runs->aside)));
    buffer_clear(&runs->aside);
    runs->in_text = runs->in_margin = false;
    if (!runs->paragraphs || is_any(name, PARAGRAPHS) || is_any(name, GAPS))
        subject_break(runs->subject);
}

void runs_start(struct runs *runs, const struct xml_element *element)
{
    struct slice name = element->name.local;

    mark_boundary(runs, name);
    runs->paragraphs += is_any(name, PARAGRAPHS);
    runs->in_text = is_word(name, "t");
    runs->in_margin = is_any(name, MARGINS);
    if (is_word(name, "noBreakHyphen"))
        subject_text(runs->subject, SLICE("-"));
    /* A raised or lowered run may be a note's number, and no digit of the figure beside it. */
    if (is_word(name, "vertAlign") ||
        (is_word(name, "rPr") && xml_plain_attribute(element, "baseline").len &&
         !slice_is(xml_plain_attribute(element, "baseline"), "0"))) {
        runs->is_raised = true;
        subject_seam(runs->subject);
    }
}

void runs_end(struct runs *runs, const struct xml_element *element)
{
    struct slice name = element->name.local;

    mark_boundary(runs, name);
    runs->paragraphs -= is_any(name, PARAGRAPHS);
    if (runs->is_raised && is_word(name, "r")) {
        runs->is_raised = false;
        subject_seam(runs->subject);
    }
}

bool runs_text(struct runs *runs, struct slice text, struct error *err)
{
    if (runs->in_margin || (runs->paragraphs && !runs->in_text))
        buffer_add(&runs->aside, text);
    else
        subject_text(runs->subject, text);
    return buffer_ok(&runs->aside, err);
}
