/* runs.h: the text of an Office part as it reads.
 *
 * Office splits a word into runs wherever an edit, a bookmark or a field falls, so inside a
 * paragraph the runs are joined, and whatever else is written there is set aside. */
#pragma once

#include "validators/content/subject.h"
#include "validators/lib/xml/reader.h"

struct runs {
    const struct subject *subject;
    struct buffer aside;
    size_t paragraphs; /* that are open: a text box has its own */
    bool in_text, in_margin, is_raised;
};

struct runs runs_new(const struct subject *subject);
void runs_free(struct runs *runs);

void runs_start(struct runs *runs, const struct xml_element *element);
void runs_end(struct runs *runs, const struct xml_element *element);
MUST_USE bool runs_text(struct runs *runs, struct slice text, struct error *err);
