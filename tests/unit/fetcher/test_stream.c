/* Faults in a command's stream that a real cluster cannot be asked for. */
#include "helpers/fetcher/kubernetes/stream.h"
#include "tests/unit/unit.h"

#define OUTPUT "\x82\x04\x01tar"
#define SUCCESS "\x82\x15\x03{\"status\":\"Success\"}"

static bool keep(void *output, struct slice bytes, struct error *err)
{
    buffer_add(output, bytes);
    return buffer_ok(output, err);
}

/* `expected` is the output, or the error. */
static void assert_read(struct slice bytes, const char *expected)
{
    AUTO_BUFFER struct buffer output = buffer_new(KIB);
    AUTO_STREAM struct stream stream = stream_new(keep, &output);
    struct error err;
    bool is_whole = stream_add(&stream, bytes, &err) && stream_finish(&stream, &err);

    assert_string_equal(is_whole ? buffer_text(&output) : err.text, expected);
}

static void test_only_stdout_is_output_however_it_is_framed(void **state)
{
    (void)state;
    assert_read(SLICE(OUTPUT "\x82\x04\x02out" OUTPUT SUCCESS "\x88\x02\x03\xe8"), "tartar");
    assert_read(SLICE("\x02\x7e\0\x02\x01t\x89\x01p\x80\x7f\0\0\0\0\0\0\0\x02ur" SUCCESS), "tur");
}

static void test_output_counts_only_with_word_of_success(void **state)
{
    (void)state;
    assert_read(SLICE(OUTPUT "\x88\0"), "the cluster cut a command's output short");
    assert_read(SLICE(SUCCESS "\x82\x09\x01tar"), "the cluster cut a command's output short");
    assert_read(SLICE(OUTPUT "\x82\x10\x03{\"message\":\"m\"}"), "a command in the pod failed: m");
    assert_read(SLICE("\x82\x84mask\x01tar" SUCCESS), "it sent a malformed WebSocket frame");
    assert_read(SLICE("\xc2\x04\x01tar" SUCCESS), "it sent a malformed WebSocket frame");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_stdout_is_output_however_it_is_framed),
        cmocka_unit_test(test_output_counts_only_with_word_of_success),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
