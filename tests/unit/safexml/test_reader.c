#include "tests/unit/unit.h"

#include "common/base/buffer.h"
#include "validators/lib/xml/reader.h"

static bool on_start(void *seen, const struct xml_element *element, struct error *err)
{
    struct slice value = xml_attribute(element, "v");

    buffer_printf(seen, "[%.*s %.*s ", SLICE_ARGS(element->name.space),
                  SLICE_ARGS(element->name.local));
    buffer_add(seen, value);
    buffer_add_byte(seen, ']');
    return buffer_ok(seen, err);
}

static bool on_text(void *seen, struct slice text, struct error *err)
{
    buffer_add(seen, text);
    return buffer_ok(seen, err);
}

static const struct xml_handlers handlers = {.start = on_start, .text = on_text};

static void test_events_are_decoded_however_the_bytes_are_cut(void **state)
{
    struct slice document = SLICE("<p:a xmlns:p='urn:x' v='&amp;&#233;'>&lt;<![CDATA[&]]>é</p:a>");

    (void)state;
    for (size_t cut = 0; cut <= document.len; cut++) {
        AUTO_BUFFER struct buffer seen = buffer_new(KIB);
        AUTO_XML struct xml_reader *reader = NULL;
        struct error err;

        assert_true(xml_open(&handlers, &seen, 1, &reader, &err));
        assert_true(xml_feed(reader, slice_head(document, cut), &err));
        assert_true(xml_feed(reader, slice_skip(document, cut), &err));
        assert_true(xml_finish(reader, &err));
        assert_string_equal(buffer_text(&seen), "[urn:x a &é]<&é");
    }
}

static void test_a_doctype_or_a_fault_is_refused_as_bad_input(void **state)
{
    static const char *const documents[] = {
        "", "<a>", "<p:a/>", "<a>&b;</a>", "<a/>b", "<!DOCTYPE a><a/>", "<a>\xff</a>",
    };

    (void)state;
    for (size_t i = 0; i < COUNT(documents); i++) {
        AUTO_BUFFER struct buffer seen = buffer_new(KIB);
        struct error err;

        assert_false(xml_read(slice_text(documents[i]), &handlers, &seen, 8, &err));
        assert_int_equal(err.kind, ERROR_BAD_INPUT);
    }
}

static void test_a_handler_that_fails_stops_the_parse_with_its_error(void **state)
{
    AUTO_BUFFER struct buffer seen = buffer_new(1);
    struct error err;

    (void)state;
    assert_false(xml_read(SLICE("<a><b/></a>"), &handlers, &seen, 8, &err));
    assert_int_not_equal(err.kind, ERROR_BAD_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_events_are_decoded_however_the_bytes_are_cut),
        cmocka_unit_test(test_a_doctype_or_a_fault_is_refused_as_bad_input),
        cmocka_unit_test(test_a_handler_that_fails_stops_the_parse_with_its_error),
    };

    xml_prepare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
