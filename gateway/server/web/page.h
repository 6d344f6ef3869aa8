/* page.h: answering with a page: one of templates/, inside layout.html.
 *
 * A page's values may be hostile. The templates escape them all, and display.h says how they are
 * made fit to read. Every template also sees {{me.name}}, {{me.tenant}} and {{me.roles.ROLE}}. A
 * form that posts needs {{>csrf.html}}, and a route with BODY_FORM. */
#pragma once

#include "server/http/exchange.h"

struct view {
    const char *template; /* its file's name */
    const char *title;
    const char *section; /* the path of the navigation's entry to mark, or NULL */
    unsigned status;     /* zero for 200 */
};

/* Takes `values`, an object, over, and fails if it is NULL. A member `classification` puts that
 * marking above the page, and a member `problem` an alert. */
MUST_USE bool page_respond(struct exchange *exchange, const struct view *view, json_t *values,
                           struct error *err);

/* Sends the browser on to a path, with a GET. Always true. */
PRINTF(2, 3) bool page_redirect(struct exchange *exchange, const char *format, ...);

/* The path of the first entry in the caller's navigation, or NULL if they have none. */
const char *page_home(const struct principal *caller);

/* A parameter of the URL, and a field of the form. Both give "" for one that was not sent. */
const char *page_query(const struct exchange *exchange, const char *name);
const char *page_field(const struct exchange *exchange, const char *name);

/* An error's text as a sentence, for a page's `problem`. */
json_t *page_sentence(const char *text);
