#include "validators/lib/xml/pattern.h"

#include <libxml/xmlerror.h>
#include <libxml/xmlregexp.h>

#include "common/base/buffer.h"

static void ignore_error(void *context, xmlErrorPtr error)
{
    (void)context;
    (void)error;
}

bool pattern_compile(const char *source, struct pattern **out, struct error *err)
{
    struct slice text = slice_text(source);

    /* They would be taken as text, and the pattern would then match nothing that was meant. */
    if (slice_starts_with(text, SLICE("^")) ||
        (slice_ends_with(text, SLICE("$")) && !slice_ends_with(text, SLICE("\\$"))))
        return fail_as(err, ERROR_INVALID,
                       "a pattern always matches the whole value: leave out ^ and $ (a dollar "
                       "sign is [$])");
    xmlSetStructuredErrorFunc(NULL, ignore_error);
    *out = (struct pattern *)xmlRegexpCompile((const xmlChar *)source);
    xmlSetStructuredErrorFunc(NULL, NULL);
    return *out || fail_as(err, ERROR_INVALID,
                           "the pattern is not a regular expression of XML Schema, which has no "
                           "(?...) groups, lazy repeats or back-references");
}

void pattern_free(struct pattern **pattern)
{
    xmlRegFreeRegexp((xmlRegexpPtr)*pattern);
    *pattern = NULL;
}

bool pattern_matches(const struct pattern *pattern, struct slice text)
{
    AUTO_BUFFER struct buffer copy = buffer_new(text.len);

    buffer_add(&copy, text);
    const char *terminated = buffer_text(&copy);

    return strlen(terminated) == text.len &&
           xmlRegexpExec((xmlRegexpPtr)pattern, (const xmlChar *)terminated) == 1;
}
