#include "tests/unit/unit.h"

#include "server/http/header.h"
#include "server/http/range.h"
#include "server/http/target.h"

static void test_range_stays_inside_the_file(void **state)
{
    static const struct {
        const char *header;
        struct range range;
    } cases[] = {
        {"bytes=2-4", {RANGE_PART, 2, 3}},
        {"bytes=2-", {RANGE_PART, 2, 8}},
        {"bytes=-3", {RANGE_PART, 7, 3}},
        {"bytes=-30", {RANGE_PART, 0, 10}},
        {"bytes=9-99999999999999999999999", {RANGE_PART, 9, 1}},
        {"bytes=10-", {RANGE_UNSATISFIABLE, 0, 0}},
        {"bytes=-0", {RANGE_UNSATISFIABLE, 0, 0}},
        {"bytes=4-2", {RANGE_WHOLE, 0, 10}},
        {"bytes=0-1,4-5", {RANGE_WHOLE, 0, 10}},
        {"bytes=-", {RANGE_WHOLE, 0, 10}},
        {"rows=0-1", {RANGE_WHOLE, 0, 10}},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct range range = range_select(slice_text(cases[i].header), 10);

        assert_int_equal(range.kind, cases[i].range.kind);
        assert_int_equal(range.offset, cases[i].range.offset);
        assert_int_equal(range.len, cases[i].range.len);
    }
}

static void test_escaped_slash_stays_inside_its_segment(void **state)
{
    AUTO(target_free) struct target target = {0};
    struct error err;

    (void)state;
    assert_true(target_parse(SLICE("/a%2Fb/c+d?name=B%C3%bcro+1"), &target, &err));
    assert_true(json_text_is(json_array_get(target.segments, 0), "a/b"));
    assert_true(json_text_is(json_array_get(target.segments, 1), "c+d"));
    assert_string_equal(json_get_text(target.query, "name"), "Büro 1");
}

static void test_target_that_two_readers_could_see_differently_is_refused(void **state)
{
    static const char *const refused[] = {"/a.csv%00.exe", "/a%2", "/%ff", "/a?x=1&x=2", "a", ""};
    struct error err;

    (void)state;
    for (size_t i = 0; i < COUNT(refused); i++) {
        AUTO(target_free) struct target target = {0};

        assert_false(target_parse(slice_text(refused[i]), &target, &err));
        assert_int_equal(err.kind, ERROR_INVALID);
    }
}

static void test_cookie_is_found_only_by_its_whole_name(void **state)
{
    struct slice header = SLICE("my_id=1; id2=2;  id=a=b ; id=4");

    (void)state;
    assert_true(slice_is(header_cookie(header, SLICE("id")), "a=b"));
    assert_int_equal(header_cookie(header, SLICE("d")).len, 0);
}

static void test_files_name_cannot_leave_its_quotes(void **state)
{
    AUTO_BUFFER struct buffer value = buffer_new(KIB);

    (void)state;
    header_add_disposition(&value, SLICE("a/b/\";\r\nü.csv"));
    assert_string_equal(buffer_text(&value), "attachment; filename=\"_____.csv\"; "
                                             "filename*=UTF-8''%22%3B%0D%0A%C3%BC.csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_range_stays_inside_the_file),
        cmocka_unit_test(test_escaped_slash_stays_inside_its_segment),
        cmocka_unit_test(test_target_that_two_readers_could_see_differently_is_refused),
        cmocka_unit_test(test_cookie_is_found_only_by_its_whole_name),
        cmocka_unit_test(test_files_name_cannot_leave_its_quotes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
