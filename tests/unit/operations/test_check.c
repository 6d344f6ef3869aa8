#include "common/broker/operations.h"
#include "tests/unit/unit.h"

static bool takes_as_date(const char *text)
{
    static const struct parameter day = {"day", .type = PARAMETER_DATE};
    static const struct broker_operation rate = {"rate", .parameters = &day, .parameter_count = 1};
    AUTO_JSON json_t *call =
        json_pack("{ss s{ss}}", "operation", "rate", "parameters", "day", text);
    const struct broker_operation *found;
    struct error err;

    return operations_check(&(struct operations){.all = &rate, .count = 1}, call, &found, &err);
}

static void test_date_is_a_day_of_the_calendar_in_one_spelling(void **state)
{
    (void)state;
    for (const char *const *text = NAMES("2026-03-31", "2024-02-29", "1969-12-31"); *text; text++)
        assert_true(takes_as_date(*text));
    for (const char *const *text =
             NAMES("2026-02-29", "2026-04-31", "2026-3-31", "2026-03-31 ", "");
         *text; text++)
        assert_false(takes_as_date(*text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_date_is_a_day_of_the_calendar_in_one_spelling),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
