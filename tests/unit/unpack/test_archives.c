#include "tests/unit/unit.h"

#include "common/base/io.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/archive/zip.h"

#define MEMBER_NAME "data/totals.csv"
#define MEMBER_BYTES "total\n-2\n"

enum { TAR_MARKER_END = 2048 };

static struct buffer sample(const char *path)
{
    struct buffer bytes = buffer_new(MIB);
    struct error err;

    assert_true(io_read_path(path, &bytes, &err));
    return bytes;
}

static bool read_stream(struct slice bytes)
{
    struct limits limits = limits_default();
    struct allowance allowance = allowance_new(&limits);
    AUTO_TAR struct tar *tar = NULL;
    const struct member *member = NULL;
    struct error err;
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    assert_true(io_write(ends[1], bytes, &err));
    close(ends[1]);
    bool ok = tar_open_stream(ends[0], &allowance, &tar, &err) && tar_next(tar, &member, &err) &&
              member && slice_is(member->name, MEMBER_NAME) &&
              tar_extract(tar, sink_discard, NULL, &err) && tar_next(tar, &member, &err) && !member;

    close(ends[0]);
    return ok;
}

static void test_a_tar_stream_cut_anywhere_before_its_end_marker_is_refused(void **state)
{
    AUTO_BUFFER struct buffer tar = sample("corpus/samples/tar/passive.tar");

    (void)state;
    for (size_t len = 0; len <= TAR_MARKER_END; len += 64)
        assert_int_equal(read_stream(slice_head(buffer_slice(&tar), len)), len == TAR_MARKER_END);
}

/* Either the zip is refused, or it still holds the same member. */
static bool is_accepted(struct slice bytes)
{
    struct limits limits = limits_default();
    struct allowance allowance = allowance_new(&limits);
    AUTO_ZIP struct zip zip = {0};
    AUTO_BUFFER struct buffer content = buffer_new(MIB);
    struct error err;

    if (!zip_open(bytes, &allowance, &zip, &err) || !zip_read(&zip.entries[0], &content, &err)) {
        assert_true(error_is_refusal(&err));
        return false;
    }
    assert_int_equal(zip.count, 1);
    assert_ptr_equal(zip_find(&zip, SLICE("DATA/totals.csv")), &zip.entries[0]);
    assert_string_equal(buffer_text(&content), MEMBER_BYTES);
    return true;
}

static void test_no_flipped_bit_or_cut_changes_what_a_zip_holds(void **state)
{
    AUTO_BUFFER struct buffer zip = sample("corpus/samples/zip/passive.zip");

    (void)state;
    assert_true(is_accepted(buffer_slice(&zip)));
    for (size_t i = 0; i < zip.len; i++) {
        assert_false(is_accepted(slice_head(buffer_slice(&zip), i)));
        for (unsigned bit = 1; bit <= UINT8_MAX; bit <<= 1) {
            zip.ptr[i] ^= (uint8_t)bit;
            is_accepted(buffer_slice(&zip));
            zip.ptr[i] ^= (uint8_t)bit;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_tar_stream_cut_anywhere_before_its_end_marker_is_refused),
        cmocka_unit_test(test_no_flipped_bit_or_cut_changes_what_a_zip_holds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
