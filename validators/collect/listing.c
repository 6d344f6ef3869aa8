#include "validators/collect/listing.h"

#include <ctype.h>

#include "validators/lib/xml/reader.h"

enum { LISTING_MAX_DEPTH = 8, VALUE_MAX_BYTES = 8 * KIB };

struct page {
    struct buffer text;
    json_t *fields;  /* the text of the root's children, by name */
    json_t *entry;   /* the same for the <Contents> that is open */
    json_t *entries; /* those that are closed */
};

static void page_free(struct page *page)
{
    buffer_free(&page->text);
    json_release(&page->fields);
    json_release(&page->entry);
    json_release(&page->entries);
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct page *page = context;

    buffer_clear(&page->text);
    if (element->depth == 2)
        json_object_clear(page->entry);
    return element->depth > 1 || slice_is(element->name.local, "ListBucketResult") ||
           fail(err, "it is some other document");
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct page *page = context;

    buffer_add(&page->text, text);
    return buffer_ok(&page->text, err);
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct page *page = context;
    char name[64];

    if (element->depth == 2 && slice_is(element->name.local, "Contents"))
        return json_push(page->entries, json_copy(page->entry), err);
    if (element->depth > 3 || !slice_to_text(element->name.local, name, sizeof name))
        return true;
    return json_put(element->depth == 3 ? page->entry : page->fields, name,
                    json_string(buffer_text(&page->text)), err);
}

/* Stores encode a key as a form does, with '+' for a space. NULL if it is no text. */
static json_t *decode_key(const char *key)
{
    AUTO_BUFFER struct buffer plain = buffer_new(VALUE_MAX_BYTES);

    for (; *key; key++) {
        if (*key == '%' && isxdigit((uint8_t)key[1]) && isxdigit((uint8_t)key[2])) {
            buffer_add_byte(&plain, (uint8_t)strtoul((char[]){key[1], key[2], 0}, NULL, 16));
            key += 2;
        } else {
            buffer_add_byte(&plain, *key == '+' ? ' ' : (uint8_t)*key);
        }
    }
    const char *text = buffer_text(&plain);

    return !plain.failed && strlen(text) == plain.len ? json_string(text) : NULL;
}

/* NULL if a field is missing. */
static json_t *describe_object(const json_t *entry, bool is_encoded)
{
    const char *key = json_get_text(entry, "Key");
    uint64_t size;

    if (!key || !slice_to_u64(slice_text(json_get_text(entry, "Size")), &size) || size > INT64_MAX)
        return NULL;
    return json_pack("{so sI ss ss}", "key", is_encoded ? decode_key(key) : json_string(key),
                     "size", (json_int_t)size, "etag", json_get_text(entry, "ETag"), "modified",
                     json_get_text(entry, "LastModified"));
}

static bool describe(const struct page *page, struct reply *reply, struct error *err)
{
    bool is_encoded = json_text_is(json_object_get(page->fields, "EncodingType"), "url");
    json_t *next = json_object_get(page->fields, "NextContinuationToken"), *entry;
    AUTO_JSON json_t *objects = json_array();
    size_t i;

    json_array_foreach (page->entries, i, entry)
        if (json_array_append_new(objects, describe_object(entry, is_encoded)) != 0)
            return fail(err, "an object lacks its key, size, ETag or time");
    reply_data(reply, "objects", TAKE(objects));
    if (json_text_is(json_object_get(page->fields, "IsTruncated"), "false"))
        return true;
    if (json_string_length(next) == 0)
        return fail(err, "it neither ends nor says how to go on");
    reply_data(reply, "next", json_incref(next));
    return true;
}

bool read_listing(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .end = on_end, .text = on_text};
    AUTO(page_free)
    struct page page = {buffer_new(VALUE_MAX_BYTES), json_object(), json_object(), json_array()};
    struct slice bytes;

    (void)state;
    if (!request_map(request, "listing", &bytes, err))
        return false;
    /* A parser's message may quote the reply, and a reply may quote the request's credential. */
    if (!xml_read(bytes, &handlers, &page, LISTING_MAX_DEPTH, err))
        return fail(err, "the store's reply is not a listing");
    return describe(&page, reply, err) || fail_within(err, "the store's listing is malformed");
}
