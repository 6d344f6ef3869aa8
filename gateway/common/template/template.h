/* template.h: HTML from templates and JSON values, in a subset of Mustache.
 *
 * Templates are compiled in, and trusted. Values are not: each is escaped, and no tag writes one
 * as it is. That makes a value safe in text and in a quoted attribute, but not in a script or a
 * style, nor as the start of a URL.
 *
 *     {{name}} {{a.b}} {{.}}   a string, integer or boolean; anything else writes nothing
 *     {{%name}}                the same, percent-encoded for one part of a URL
 *     {{#name}}...{{/name}}    once for each item of a list, or once for any other true value
 *     {{^name}}...{{/name}}    once if it is absent, null, false, 0, "" or []
 *     {{>file.html}}           another template, with the same values
 *     {{>*name}}               the template that the value names: how a layout gets its body
 *     {{! comment }}
 *
 * A name is looked up in the innermost section's value, then outwards. A line that holds only a
 * section tag, a partial or a comment leaves nothing behind. */
#pragma once

#include "common/base/arena.h"
#include "common/base/embed.h"
#include "common/base/json.h"

/* Never changes once compiled, so threads may share it. */
struct templates {
    const struct compiled *all;
    size_t count;
    struct arena arena;
};

#define AUTO_TEMPLATES AUTO(templates_free)

/* Borrows `files`. `*out` must start zeroed, and needs templates_free whatever the result. */
MUST_USE bool templates_compile(const struct embedded_file *files, struct templates *out,
                                struct error *err);
void templates_free(struct templates *templates);

/* Appends to `out`. */
MUST_USE bool template_render(const struct templates *templates, const char *name,
                              const json_t *values, struct buffer *out, struct error *err);

/* A list too long to hold. Wherever a section opens on `placeholder`, a value of the caller's, it
 * takes its items from `next` until that gives NULL. `next` lends each item, and may drain `out`.
 */
struct template_stream {
    const json_t *placeholder;
    bool (*next)(void *state, struct buffer *out, const json_t **item, struct error *err);
    void *state;
};

MUST_USE bool template_render_stream(const struct templates *templates, const char *name,
                                     const json_t *values, const struct template_stream *stream,
                                     struct buffer *out, struct error *err);
