#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/utf8.h"
#include "common/wire/text.h"
#include "validators/sensitive/detectors.h"

static const char *const names[] = {"card",         "iban", "privateKey", "credential",
                                    "neverRelease", "mine", NULL};

/* The text with a star for each byte that was found. */
static void assert_masked(const char *pattern, const char *const *values, const char *text,
                          const char *expected)
{
    struct sensitive_pattern own = {pattern, ACTION_REJECT};
    struct sensitive_rules rules = {UINT64_MAX, ACTION_REJECT, names, &own, pattern != NULL, 0, 0};
    AUTO_DETECTORS struct detectors detectors = {0};
    AUTO_BUFFER struct buffer masked = buffer_new(MIB);
    struct error err;

    assert_true(detectors_open(&detectors, &rules, &err));
    for (; values && *values; values++)
        assert_true(values_add(&detectors.values, slice_text(*values), "a value", &err));
    assert_true(values_finish(&detectors.values, &err));
    assert_true(detectors_mask(&detectors, slice_text(text), &masked, &err));
    assert_string_equal(buffer_text(&masked), expected);
}

static void assert_ignored(const char *text)
{
    assert_masked(NULL, NULL, text, text);
}

static void assert_found(const char *before, const char *secret, const char *after)
{
    char text[512], expected[512];

    snprintf(text, sizeof text, "%s%s%s", before, secret, after);
    memcpy(expected, text, sizeof text);
    memset(expected + strlen(before), '*', strlen(secret));
    assert_masked(NULL, NULL, text, expected);
}

static void test_cards_are_found_as_people_write_them(void **state)
{
    const char *const *cards =
        NAMES("4111111111111111", "4111 1111 1111 1111", "4111-1111-1111-1111", "4222222222222",
              "2223000000000015", "5555555555554444", "378282246310005", "3782 822463 10005",
              "30569309025904", "6011111111111117", "3530111333300000", "6205500000000000004",
              "6205 5000 0000 0000 004");

    (void)state;
    for (; *cards; cards++)
        for (const char *const *before = NAMES("", "a ", "no:", "card_", "12,", "paid "); *before;
             before++)
            assert_found(*before, *cards, "");
    assert_found("", "4111 1111 1111 1111", " 12/28 123");
    assert_found("05/01/2026 ", "4111 1111 1111 1111", " 1200.50");
    assert_found("order 12345 ", "4111 1111 1111 1111", " 2028-01");
    assert_found("", "4111111111111111", ".0");
    assert_found("2026-01-05-", "4111111111111111", ".txt");
    assert_found("", "4111111111111111", ". Thanks");
}

static void test_other_numbers_are_not_cards(void **state)
{
    (void)state;
    assert_ignored("4111111111111112");                    /* Luhn */
    assert_ignored("1700000012348");                       /* no such issuer */
    assert_ignored("555555555555442");                     /* not this issuer's length */
    assert_ignored("94111111111111111 41111111111111115"); /* a piece */
    assert_ignored("0.4111111111111111 4111111111111111.25");
    assert_ignored("af4111111111111111 4111111111111111c9");
    assert_ignored("4111 1111 1111 1111 2222, 9999-4111-1111-1111-1111");
    assert_ignored("41111111-1111-1111-8c31-e07f2a9b6d15");
    assert_ignored("4111 1111-1111 1111");
}

static void test_typography_hides_nothing(void **state)
{
    (void)state;
    assert_masked(NULL, NULL, "4111\u00a01111\u202f1111\u00a01111", "*******************");
    assert_masked(NULL, NULL, "\uff14\uff11111111\u200b11111111", "****************");
    assert_masked(NULL, NULL, "\xff 4111111111111111", "\ufffd ****************");
}

static void test_ibans_need_their_length_and_check_digits(void **state)
{
    (void)state;
    assert_found("REFUND ", "DE89 3704 0044 0532 0130 00", " RENT MARCH");
    assert_found("IBAN", "GB82WEST12345698765432", ",");
    assert_found("", "gb82 west 1234 5698 7654 32", "");
    assert_found("", "NO9386011117947", "");
    assert_found("", "FR14-2004-1010-0505-0001-3M02-606", "");
    assert_ignored("DE88 3704 0044 0532 0130 00");
    assert_ignored("DE893704004405320130001");
    assert_ignored("XDE89370400440532013000");
    assert_found(":25:", "DE89370400440532013000", "EUR");
    assert_found("2026-", "DE89370400440532013000", "-0001.pdf");
    assert_found("invoice-", "DE89-3704-0044-0532-0130-00", "");
    assert_ignored("be68539007547034ab12cd34ef56ab78");
    assert_ignored("be685390-0754-7034-8c31-e07f2a9b6d15 0f8fad5b-d9cb-469f-be68-539007547034");
}

/* Split, so that no scanner takes this file for a leak. */
static void test_credentials_need_their_format(void **state)
{
    (void)state;
    assert_found("-----",
                 "BEGIN OPENSSH PRIV"
                 "ATE KEY----",
                 "-\n");
    assert_found("key=",
                 "AKIA"
                 "IOSFODNN7EXAMPLE",
                 "");
    assert_found("\"",
                 "ghp_"
                 "0123456789abcdefghijABCDEFGHIJ012345",
                 "\"");
    assert_found("postgres",
                 "://app:"
                 "hunter22@d",
                 "b.example.org/x");
    assert_found("",
                 "eyJhbGciOiJIUzI1NiJ9"
                 ".eyJzdWIiOiIxIn0.0123456789abcdef_-",
                 "");
    assert_ignored("-----BEGIN PUBLIC KEY----- -----BEGIN CERTIFICATE-----");
    assert_ignored("ASIAPACIFICREGIONALS AKIA123 task-force ghp_short");
    assert_ignored("postgres://app:${PASSWORD}@db https://example.org:8080/a@b");
    assert_ignored("e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
}

static void test_values_are_found_whatever_their_case_and_punctuation(void **state)
{
    const char *const *values = NAMES("Acme Tools Ltd", "123-45-6789", "Zoë Ørn", "12.50", "7");

    (void)state;
    assert_masked(NULL, values, "to ACME  tools, ltd.", "to ****************.");
    assert_masked(NULL, values, "ref123456789x", "ref*********x");
    assert_masked(NULL, values, "ZOË ØRN", "*********");
    assert_masked(NULL, values, "7", "*");
    assert_masked(NULL, values, "Acme Tools, 7 at 12:50 or 112.50",
                  "Acme Tools, 7 at 12:50 or 112.50");
}

static void test_capitals_beyond_western_europe_hide_no_value(void **state)
{
    const char *const *values = NAMES("Nguyễn Dương", "Ștefan", "Işık", "Ґанна", "Łukasz");

    (void)state;
    assert_masked(NULL, values, "NGUYỄN DƯƠNG", "****************");
    assert_masked(NULL, values, "șTEFAN, IŞIK, ҐАННА, łUKASZ",
                  "*******, *****, **********, *******");
    assert_masked(NULL, values, "NGUYỆN DƯƠNG", "NGUYỆN DƯƠNG");
}

static void test_case_and_composition_hide_no_value(void **state)
{
    const char *const *values = NAMES("Straßer", "Γιώργος", "Zoë", "Աննա", "Acme", "김민수");

    (void)state;
    assert_masked(NULL, values, "STRASSER, STRAẞER", "********, *********");
    assert_masked(NULL, values, "ΓΙΏΡΓΟΣ ΓΙΩΡΓΟΣ", "************** **************");
    assert_masked(NULL, values, "Zoe\u0308 ZOE Zoé", "**** *** Zoé");
    assert_masked(NULL, values, "ԱՆՆԱ Acme™", "******** **** ");
    assert_masked(NULL, values, "\u1100\u1175\u11b7\u1106\u1175\u11ab\u1109\u116e님",
                  "*********님");
}

static void test_digits_of_every_script_make_a_card(void **state)
{
    static const uint32_t zeros[] = {0x660,  0x7C0,  0x9E6,   0xBE6,  0xE50,
                                     0x1040, 0x17E0, 0x1D7EC, 0x1E950};

    (void)state;
    for (size_t i = 0; i < COUNT(zeros); i++) {
        AUTO_BUFFER struct buffer text = buffer_new(KIB);

        for (const char *digit = "6011000990139424"; *digit; digit++)
            utf8_add(&text, zeros[i] + (uint32_t)(*digit - '0'));
        assert_masked(NULL, NULL, buffer_text(&text), "****************");
    }
    assert_masked(NULL, NULL, "\u21164111111111111111\u00b9", " **************** ");
}

static void test_a_number_may_wrap_in_a_narrow_cell(void **state)
{
    (void)state;
    assert_found("7\n", "4111 1111\n1111 1111", "\n12.50");
    assert_found("", "DE89 3704 0044\n0532 0130 00", "");
    assert_ignored("4111 1111\n1111 1111\n2026 1234");
    assert_ignored("4111\n1111\n1111\n1111");
}

static void test_a_seam_is_read_both_ways(void **state)
{
    (void)state;
    assert_masked(NULL, NULL, "41111111" TEXT_SEAM "11111111", "****************");
    assert_masked(NULL, NULL, "4" TEXT_SEAM "4111111111111111", "*****************");
    assert_masked(NULL, NULL, "4" TEXT_SEAM "4111111111111112", "44111111111111112");
}

static void count_hit(void *count, const struct hit *hit)
{
    print_message("%s: %.*s\n", hit->what, (int)(hit->span.end - hit->span.start),
                  (const char *)hit->text.ptr + hit->span.start);
    ++*(int *)count;
}

static uint64_t next_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

static void test_nothing_is_found_in_a_million_uuids_and_digests(void **state)
{
    static const char *const shapes[] = {
        "xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
        "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx", "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"};
    struct sensitive_rules rules = {.detectors = UINT64_MAX, .names = names};
    AUTO_DETECTORS struct detectors detectors = {0};
    uint64_t seed = 2026;
    struct error err;
    int hits = 0;

    (void)state;
    assert_true(detectors_open(&detectors, &rules, &err));
    assert_true(values_add(&detectors.values, SLICE("Ada"), "a name", &err) &&
                values_add(&detectors.values, SLICE("4711"), "a staff number", &err) &&
                values_finish(&detectors.values, &err));
    struct sink sink = {count_hit, &hits};

    for (size_t i = 0; i < 1000000; i++) {
        const char *shape = shapes[i % COUNT(shapes)];
        const char *digits = i % 2 ? "0123456789abcdef" : "0123456789ABCDEF";
        uint64_t bits = 0;
        char id[64];
        size_t len = 0;

        for (; shape[len]; len++, bits >>= 4) {
            bits = len % 16 ? bits : next_random(&seed);
            id[len] = *(shape[len] == 'x' ? &digits[bits % 16] : &shape[len]);
        }
        assert_true(detectors_search(&detectors, UINT64_MAX, slice_of(id, len), &sink, &err));
    }
    assert_int_equal(hits, 0);
    assert_true(
        detectors_search(&detectors, UINT64_MAX, SLICE("ada-BE68539007547034-4711"), &sink, &err));
    assert_int_equal(hits, 3);
}

static void test_a_protected_id_is_found_whole(void **state)
{
    const char *const *values = NAMES("0f8fad5b-d9cb-469f-a165-70867728950e");

    (void)state;
    assert_masked(NULL, values, "0x0F8FAD5BD9CB469FA16570867728950E.txt",
                  "0x********************************.txt");
    assert_masked(NULL, values, "id_0f8fad5b_d9cb_469f_a165_70867728950e",
                  "id_************************************");
}

static void test_a_value_is_found_inside_a_partial_match_of_another(void **state)
{
    (void)state;
    assert_masked(NULL, NAMES("aa bb cc dd", "bb cc"), "aa bb cc ee", "******** ee");
    assert_masked(NULL, NAMES("aa aa bb"), "xx aa aa aa bb", "xx ***********");
}

static void test_patterns_see_both_spellings(void **state)
{
    (void)state;
    assert_masked("EMP-\\d{3}", NULL, "a EMP\u2011123 b EMP-12", "a ******* b EMP-12");
    assert_masked("x\u2013y", NULL, "x\u2013y z", "*****");
    assert_masked("q*", NULL, "abc", "abc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cards_are_found_as_people_write_them),
        cmocka_unit_test(test_other_numbers_are_not_cards),
        cmocka_unit_test(test_typography_hides_nothing),
        cmocka_unit_test(test_ibans_need_their_length_and_check_digits),
        cmocka_unit_test(test_credentials_need_their_format),
        cmocka_unit_test(test_values_are_found_whatever_their_case_and_punctuation),
        cmocka_unit_test(test_capitals_beyond_western_europe_hide_no_value),
        cmocka_unit_test(test_case_and_composition_hide_no_value),
        cmocka_unit_test(test_digits_of_every_script_make_a_card),
        cmocka_unit_test(test_a_number_may_wrap_in_a_narrow_cell),
        cmocka_unit_test(test_a_seam_is_read_both_ways),
        cmocka_unit_test(test_nothing_is_found_in_a_million_uuids_and_digests),
        cmocka_unit_test(test_a_protected_id_is_found_whole),
        cmocka_unit_test(test_a_value_is_found_inside_a_partial_match_of_another),
        cmocka_unit_test(test_patterns_see_both_spellings),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
