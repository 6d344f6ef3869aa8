/* html.h: the elements and text of a hostile web page, as a stream of events.
 *
 * This is for reading what an honest page says. It does not see all that a browser would run, so it
 * is no ground for calling a page safe. */
#pragma once

#include "validators/lib/xml/reader.h"

/* `text` is UTF-8, whatever the page declares. Names are in lower case, an element that HTML lets
 * stay open is closed, and nothing is fetched. Only `start`, `end` and `text` are called, and all
 * are needed. */
MUST_USE bool html_read(struct slice text, const struct xml_handlers *handlers, void *context,
                        struct error *err);
