/* These addresses are only compared. Nothing here makes a socket. */
#include <arpa/inet.h>

#include "common/broker/address.h"
#include "tests/unit/unit.h"

static bool allows(const char *text, const json_t *networks)
{
    struct sockaddr_in narrow = {.sin_family = AF_INET};
    struct sockaddr_in6 wide = {.sin6_family = AF_INET6};

    if (inet_pton(AF_INET, text, &narrow.sin_addr) == 1)
        return address_is_allowed((struct sockaddr *)&narrow, networks);
    assert_int_equal(inet_pton(AF_INET6, text, &wide.sin6_addr), 1);
    return address_is_allowed((struct sockaddr *)&wide, networks);
}

static void test_only_public_addresses_are_allowed_by_default(void **state)
{
    static const char *const public[] = {"11.0.0.0", "172.32.0.0", "100.128.0.0", "::ffff:11.0.0.0",
                                         "2600::"};
    static const char *const special[] = {
        "0.0.0.0",     "127.9.9.9",       "10.255.255.255", "172.31.255.255",  "192.168.0.1",
        "169.254.1.1", "100.127.0.1",     "224.0.0.1",      "255.255.255.255", "::",
        "::1",         "fe80::1",         "fd00::1",        "ff02::1",         "::ffff:127.0.0.1",
        "::127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"};

    (void)state;
    for (size_t i = 0; i < COUNT(public); i++)
        assert_true(allows(public[i], NULL));
    for (size_t i = 0; i < COUNT(special); i++)
        assert_false(allows(special[i], NULL));
}

static void test_listed_networks_replace_the_default(void **state)
{
    AUTO_JSON json_t *networks = json_pack("[ss]", "10.1.0.0/17", "fd00::1");

    (void)state;
    assert_true(allows("10.1.127.255", networks));
    assert_true(allows("fd00::1", networks));
    assert_false(allows("10.1.128.0", networks));
    assert_false(allows("fd00::2", networks));
    assert_false(allows("11.0.0.0", networks));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_public_addresses_are_allowed_by_default),
        cmocka_unit_test(test_listed_networks_replace_the_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
