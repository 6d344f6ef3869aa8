#include "common/base/names.h"
#include "tests/unit/unit.h"
#include "validators/rules/sql_functions.h"

static void test_every_spelling_of_an_exact_number_is_read(void **state)
{
    static const struct {
        const char *text;
        int64_t minor;
    } cases[] = {
        {"12.5", 1250},
        {"-0.01", -1},
        {"+3", 300},
        {" 7.000\n", 700},
        {".5", 50},
        {"1e3", 100000},
        {"1250E-2", 1250},
        {"0e999", 0},
        {"92233720368547758.07", INT64_MAX},
        {"-92233720368547758.08", INT64_MIN},
    };
    int64_t minor;

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_true(sql_minor(slice_text(cases[i].text), 2, &minor));
        assert_int_equal(minor, cases[i].minor);
    }
}

static void test_nothing_is_rounded_or_guessed(void **state)
{
    int64_t minor;

    (void)state;
    for (const char *const *text = NAMES("12.505", "1e-3", "1e-999", "92233720368547758.08", "1e30",
                                         "", ".", "-", "1,5", "1e", "--1", "0x10", "NaN", "1 2");
         *text; text++)
        assert_false(sql_minor(slice_text(*text), 2, &minor));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_of_an_exact_number_is_read),
        cmocka_unit_test(test_nothing_is_rounded_or_guessed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
