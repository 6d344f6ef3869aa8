#include "validators/table/formats.h"

#include <ctype.h>

#include "common/base/scan.h"

static bool is_alphanumeric_or(uint8_t byte, const char *others)
{
    return is_letter(byte) || is_digit(byte) || (byte && strchr(others, byte));
}

static bool in_mailbox(uint8_t byte)
{
    return byte >= 0x80 || is_alphanumeric_or(byte, "!#$%&'*+-/=?^_`{|}~");
}

static bool in_host(uint8_t byte)
{
    return byte >= 0x80 || is_alphanumeric_or(byte, "-");
}

/* Takes words with dots between them, and counts them. 0 if one is empty. */
static size_t scan_dotted(struct slice *text, bool (*belongs)(uint8_t))
{
    size_t count = 0;

    do {
        if (scan_while(text, belongs).len == 0)
            return 0;
        count++;
    } while (scan_byte(text, '.'));
    return count;
}

static bool is_email(struct slice text)
{
    enum { LONGEST_ADDRESS = 254 };

    return text.len <= LONGEST_ADDRESS && scan_dotted(&text, in_mailbox) && scan_byte(&text, '@') &&
           scan_dotted(&text, in_host) >= 2 && text.len == 0;
}

static bool in_scheme(uint8_t byte)
{
    return is_alphanumeric_or(byte, "+-.");
}

static bool in_uri(uint8_t byte)
{
    return is_alphanumeric_or(byte, "-._~:/?#[]@!$&'()*+,;=");
}

static bool is_uri(struct slice text)
{
    struct slice scheme = scan_while(&text, in_scheme), escape;

    if (scheme.len == 0 || !is_letter(scheme.ptr[0]) || !scan_byte(&text, ':'))
        return false;
    for (scan_while(&text, in_uri); scan_byte(&text, '%'); scan_while(&text, in_uri))
        if (!slice_take(&text, 2, &escape) || !isxdigit(escape.ptr[0]) || !isxdigit(escape.ptr[1]))
            return false;
    return text.len == 0;
}

static bool in_base64(uint8_t byte)
{
    return is_alphanumeric_or(byte, "+/");
}

static bool is_base64(struct slice text)
{
    bool whole_groups = text.len % 4 == 0;

    scan_while(&text, in_base64);
    return whole_groups && slice_starts_with(SLICE("=="), text);
}

static bool is_uuid(struct slice text)
{
    struct slice shape = SLICE("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx");

    for (size_t i = 0; i < text.len && i < shape.len; i++)
        if (shape.ptr[i] == '-' ? text.ptr[i] != '-' : !isxdigit(text.ptr[i]))
            return false;
    return text.len == shape.len;
}

format_fn *string_format(const char *name)
{
    static const struct {
        const char *name;
        format_fn *accepts;
    } formats[] = {{"email", is_email}, {"uri", is_uri}, {"binary", is_base64}, {"uuid", is_uuid}};

    for (size_t i = 0; i < COUNT(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            return formats[i].accepts;
    return NULL;
}
