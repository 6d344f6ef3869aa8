#include "tests/unit/unit.h"

#include "common/base/buffer.h"
#include "common/base/decimal.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "common/base/utf8.h"

static void test_buffer_stops_at_its_cap_and_stays_stopped(void **state)
{
    AUTO_BUFFER struct buffer buffer = buffer_new(4);
    struct error err;

    (void)state;
    buffer_add_text(&buffer, "abc");
    assert_true(buffer_ok(&buffer, &err));
    buffer_add_text(&buffer, "de");
    buffer_add_text(&buffer, "f");
    assert_false(buffer_ok(&buffer, &err));
    assert_string_equal(buffer_text(&buffer), "abc");
}

static void test_utf8_refuses_every_kind_of_malformed_sequence(void **state)
{
    static const char *const malformed[] = {"\x80",         "\xC0\xAF",         "\xE0\x80\xAF",
                                            "\xED\xA0\x80", "\xF4\x90\x80\x80", "12345678\xE2\x82"};

    (void)state;
    assert_true(utf8_valid(SLICE("plain text, \xE2\x82\xAC and \xF4\x8F\xBF\xBF")));
    for (size_t i = 0; i < COUNT(malformed); i++)
        assert_false(utf8_valid(slice_text(malformed[i])));
}

static void test_visible_text_holds_no_control_and_is_cut_between_characters(void **state)
{
    AUTO_JSON json_t *escaped = json_visible(SLICE("a\n\x1B\xFF"), 100);
    AUTO_JSON json_t *cut = json_visible(SLICE("ab\xE2\x82\xAC"), 3);

    (void)state;
    assert_string_equal(json_string_value(escaped), "a\\u000a\\u001b\\xff");
    assert_string_equal(json_string_value(cut), "ab…");
}

static void test_decimals_come_back_exactly_or_not_at_all(void **state)
{
    static const char *const refused[] = {
        "", "-", "1.", ".5", "1.001", "1e2", "92233720368547758.08"};
    int64_t minor;

    (void)state;
    assert_true(decimal_parse(SLICE("-0.050"), 2, &minor));
    assert_string_equal(decimal_format(minor, 2).text, "-0.05");
    assert_string_equal(decimal_format(INT64_MIN, 2).text, "-92233720368547758.08");
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_false(decimal_parse(slice_text(refused[i]), 2, &minor));
}

static void test_duration_needs_its_unit_and_nothing_overflows(void **state)
{
    uint64_t value;

    (void)state;
    assert_true(units_parse(UNIT_BYTES, SLICE("2048 MiB"), &value));
    assert_string_equal(units_format(UNIT_BYTES, value).text, "2GiB");
    assert_false(units_parse(UNIT_MILLISECONDS, SLICE("5"), &value));
    assert_false(units_parse(UNIT_BYTES, SLICE("18014398509481984GiB"), &value));
}

static void test_nearest_name_is_offered_only_when_close(void **state)
{
    (void)state;
    assert_string_equal(names_nearest(NAMES("maxRows", "maxBytes"), "max_rows"), "maxRows");
    assert_null(names_nearest(NAMES("maxRows", "maxBytes"), "colour"));
}

static void test_json_refuses_repeated_keys_and_never_quotes_its_input(void **state)
{
    AUTO_JSON json_t *value = NULL;
    struct error err;

    (void)state;
    assert_false(json_parse(SLICE("{\"secret\": 1, \"secret\": 2}"), &value, &err));
    assert_null(strstr(err.text, "secret"));
    assert_true(json_parse(SLICE("{\"secret\": 1}"), &value, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_buffer_stops_at_its_cap_and_stays_stopped),
        cmocka_unit_test(test_utf8_refuses_every_kind_of_malformed_sequence),
        cmocka_unit_test(test_visible_text_holds_no_control_and_is_cut_between_characters),
        cmocka_unit_test(test_decimals_come_back_exactly_or_not_at_all),
        cmocka_unit_test(test_duration_needs_its_unit_and_nothing_overflows),
        cmocka_unit_test(test_nearest_name_is_offered_only_when_close),
        cmocka_unit_test(test_json_refuses_repeated_keys_and_never_quotes_its_input),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
