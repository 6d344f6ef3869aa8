/* web.h: what a browser would do with a URL, a style sheet or an element.
 *
 * HTML, SVG, XML and Markdown share these rules, since each can hold the others. */
#pragma once

#include "validators/content/subject.h"
#include "validators/lib/xml/reader.h"

#define SPACE_XHTML "http://www.w3.org/1999/xhtml"
#define SPACE_SVG "http://www.w3.org/2000/svg"
#define SPACE_MATHML "http://www.w3.org/1998/Math/MathML"

struct spot {
    const struct subject *subject;
    uint64_t line;
};

/* Records "line N: WHAT DETAIL". */
void spot_feature(struct spot spot, enum feature feature, const char *what, struct slice detail);

/* `use` is the feature that it is if the URL leaves the document. */
void web_url(struct spot spot, enum feature use, struct slice url);
/* One that loads as a page of its own, with no click. */
void web_frame_url(struct spot spot, struct slice url);
/* A data: URL that claims to hold a raster image. */
void web_data_image(struct spot spot, struct slice url);
void web_css(struct spot spot, struct slice css);
/* An element of HTML, SVG or MathML, with its attributes. */
MUST_USE bool web_element(struct spot spot, const struct xml_element *element, struct error *err);
/* Whether a <script> of this type holds data, and does not run. */
bool web_is_data_type(struct slice type);
/* Marks the start or the end of an element in the text. */
void web_boundary(const struct subject *subject, struct slice name);

/* A whole page in UTF-8, whose first line is `spot`. */
MUST_USE bool web_html(struct spot spot, struct slice html, struct error *err);
/* A page inside a page: a frame's srcdoc, or a conditional comment. */
MUST_USE bool web_inner_html(struct spot spot, struct slice html, struct error *err);
