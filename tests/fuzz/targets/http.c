/* What a client writes: a target, such as a link's; a form; a range; base64 and hex. */
#include "common/base/utf8.h"
#include "common/crypto/encoding.h"
#include "server/http/range.h"
#include "server/http/target.h"
#include "tests/fuzz/support/fuzz.h"

static void check_range(struct slice header, uint64_t size)
{
    struct range range = range_select(header, size);

    if (range.kind == RANGE_PART)
        HOLDS(range.len && range.offset < size && range.len <= size - range.offset);
    if (range.kind == RANGE_WHOLE)
        HOLDS(range.offset == 0 && range.len == size);
}

/* Each segment is whole text, and encoding them gives a target with the same ones. */
static void check_target(struct slice raw)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(MIB);
    AUTO(target_free) struct target target = {0};
    AUTO(target_free) struct target again = {0};
    const json_t *segment;
    struct error err;
    size_t i;

    if (!target_parse(raw, &target, &err)) {
        SUCCEEDS(err.kind != ERROR_INTERNAL, err);
        return;
    }
    json_array_foreach (target.segments, i, segment) {
        struct slice text = slice_text(json_string_value(segment));

        HOLDS(text.len == json_string_length(segment) && utf8_valid(text));
        buffer_add_byte(&encoded, '/');
        percent_encode(&encoded, text, "");
    }
    if (encoded.len && encoded.len < TARGET_MAX_BYTES) {
        SUCCEEDS(target_parse(buffer_slice(&encoded), &again, &err), err);
        HOLDS(json_equal(target.segments, again.segments));
    }
}

/* Bytes have one spelling. */
static void check_encodings(struct slice text)
{
    AUTO_BUFFER struct buffer bytes = buffer_new(MIB);
    AUTO_BUFFER struct buffer again = buffer_new(MIB);
    uint8_t word[4];
    char hex[2 * sizeof word + 1];

    if (base64_decode(text, &bytes)) {
        base64_encode(buffer_slice(&bytes), &again);
        HOLDS(slice_equal(buffer_slice(&again), text));
    }
    if (hex_decode(text, word, sizeof word)) {
        hex_encode(slice_of(word, sizeof word), hex);
        HOLDS(slice_is(text, hex));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t sizes[] = {0, 1, 1000, UINT64_MAX};
    struct slice input = slice_of(data, size);
    AUTO_JSON json_t *form = NULL;
    struct error err;

    for (size_t i = 0; i < COUNT(sizes); i++)
        check_range(input, sizes[i]);
    check_target(input);
    check_encodings(input);
    SUCCEEDS(form_parse(input, &form, &err) || err.kind != ERROR_INTERNAL, err);
    return 0;
}
