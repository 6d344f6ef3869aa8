/* Each fast path gives what the general one gives, on seeded random text. */
#include "tests/unit/unit.h"

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "validators/table/calendar.h"
#include "validators/table/csv.h"
#include "validators/table/number.h"

#define PICK(state, choices) ((choices)[below(state, COUNT(choices))])

static size_t below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % bound;
}

struct transcript {
    struct buffer text;
    bool trimmed;
    size_t rows;
};

/* A forgiving reader may or may not drop padding, so there it is left out. */
static bool transcribe(void *context, const struct record *record)
{
    struct transcript *out = context;
    bool blank = out->trimmed && record->count == 1 && !slice_trim(record->cells[0]).len;

    buffer_add(&out->text, slice_of(&record->line, sizeof record->line));
    for (size_t i = 0; i < record->count && !blank; i++) {
        buffer_add(&out->text, out->trimmed ? slice_trim(record->cells[i]) : record->cells[i]);
        buffer_add_byte(&out->text, 0);
    }
    out->rows++;
    return true;
}

static struct flaw read_all(struct text text, struct csv_dialect dialect, struct transcript *out)
{
    struct limits limits = limits_default();
    struct flaw flaw;
    struct error err;

    limits.table_columns = 12;
    limits.cell_bytes = 40;
    *out = (struct transcript){.text = buffer_new(GIB), .trimmed = dialect.forgiving};
    assert_true(csv_read(text, dialect, &limits, transcribe, out, &flaw, &err));
    return flaw;
}

/* Gives the number of rows on which the two agreed. */
static size_t compare_readers(struct slice bytes, uint8_t delimiter, bool forgiving)
{
    struct transcript fast, general;
    AUTO_CLOSE int fd = -1;
    struct error err;

    assert_true(io_memory_file(&fd, &err) && io_write(fd, bytes, &err));
    struct text text = {.fd = fd, .end = bytes.len};
    struct flaw a = read_all(text, (struct csv_dialect){delimiter, .forgiving = forgiving}, &fast);
    struct flaw b =
        read_all(text, (struct csv_dialect){delimiter, forgiving, .libcsv_only = true}, &general);

    assert_int_equal(a.kind, b.kind);
    assert_int_equal(a.line, b.line);
    assert_true(slice_equal(buffer_slice(&fast.text), buffer_slice(&general.text)));
    buffer_free(&fast.text);
    buffer_free(&general.text);
    return fast.rows;
}

static void test_splitter_agrees_with_libcsv_on_any_text(void **unused)
{
    static const char *const pieces[] = {",",  ",", ",",  "\t",   "\"", "\"\"", "\n",     "\n",
                                         "\r", " ", "ab", "\r\n", "é",  "1.5",  "\"a,b\""};
    uint64_t state = 1;
    size_t rows = 0;

    (void)unused;
    for (size_t round = 0; round < 6000; round++) {
        AUTO_BUFFER struct buffer text = buffer_new(MIB);

        for (size_t left = below(&state, 60); left; left--)
            buffer_add_text(&text, PICK(&state, pieces));
        rows += compare_readers(buffer_slice(&text), round % 3 ? ',' : '\t', round % 2);
    }
    assert_true(rows > 10000);
}

static void test_splitter_agrees_with_libcsv_across_blocks(void **unused)
{
    static const char *const cells[] = {
        "", "x", "東京", "\"\"", "\"a,b\"", "\"a\"\"b\"", "\"two\r\nlines\""};
    static const char *const endings[] = {"\n", "\r\n", "\r\n", "\r"};
    enum { ROWS = 12000 };
    uint64_t state = 2;

    (void)unused;
    for (size_t round = 0; round < 60; round++) {
        AUTO_BUFFER struct buffer text = buffer_new(MIB);

        for (size_t row = 0; row < ROWS; row++) {
            for (size_t left = 1 + below(&state, 3); left; left--) {
                buffer_add_text(&text, PICK(&state, cells));
                buffer_add_byte(&text, ',');
            }
            buffer_add_text(&text, PICK(&state, cells));
            buffer_add_text(&text, PICK(&state, endings));
        }
        assert_true(text.len > 3 * TEXT_BLOCK_BYTES);
        assert_int_equal(compare_readers(buffer_slice(&text), ',', round % 2), ROWS);
    }
}

static void test_vector_utf8_check_agrees_with_the_plain_one(void **unused)
{
    static const char *const good[] = {"a", "é", "東", "😀", "\xED\x9F\xBF", "\xF4\x8F\xBF\xBF"};
    static const char *const bad[] = {"",
                                      "\x80",
                                      "\xC3",
                                      "\xC0\x80",
                                      "\xE6\x9D",
                                      "\xE0\x9F\x80",
                                      "\xED\xA0\x80",
                                      "\xF0\x8F\x80\x80",
                                      "\xFF",
                                      "\xF0\x9F\x98",
                                      "\xF4\x90\x80\x80",
                                      "\xF5\x80\x80\x80"};
    uint64_t state = 3;

    (void)unused;
    for (size_t round = 0; round < 10000; round++) {
        AUTO_BUFFER struct buffer text = buffer_new(MIB);
        size_t count = 1 + below(&state, 600), fault = below(&state, count);

        for (size_t i = 0; i < count; i++)
            buffer_add_text(&text, i == fault ? PICK(&state, bad) : PICK(&state, good));
        assert_int_equal(text_valid_prefix(buffer_slice(&text)),
                         utf8_valid_prefix(buffer_slice(&text)));
    }
}

static void test_plain_number_agrees_with_the_general_reader(void **unused)
{
    uint64_t state = 4;
    size_t taken = 0;

    (void)unused;
    for (size_t round = 0; round < 200000; round++) {
        char bytes[22];
        struct slice text = slice_of(bytes, below(&state, sizeof bytes));
        unsigned scale = (unsigned)below(&state, 5);
        struct number number;
        int64_t fast, general = 0;

        for (size_t i = 0; i < text.len; i++)
            bytes[i] = "01234567899990123456789.-/:\xb5"[below(&state, 28)];
        if (!number_read_plain(text, '.', scale, &fast))
            continue;
        assert_true(number_scan(text, &number) && !number_to_minor(&number, scale, &general));
        assert_int_equal(fast, general);
        taken++;
    }
    assert_true(taken > 10000);
}

static void test_plain_date_is_one_that_the_general_reader_leaves_as_it_is(void **unused)
{
    static const char *const models[] = {"2024-02-29", "1900-02-28", "0001-01-01", "2000-12-31"};
    AUTO_BUFFER struct buffer read = buffer_new(KIB);
    uint64_t state = 5;
    size_t taken = 0;

    (void)unused;
    for (size_t round = 0; round < 100000; round++) {
        char bytes[sizeof "2026-03-31"];

        memcpy(bytes, PICK(&state, models), sizeof bytes);
        for (size_t left = below(&state, 3); left; left--)
            bytes[below(&state, sizeof bytes)] = "00112234567899-/: \xb5"[below(&state, 19)];
        struct slice text = slice_of(bytes, sizeof bytes - below(&state, 3));

        buffer_clear(&read);
        bool is_kept =
            calendar_read(text, FIELD_DATE, NULL, &read) && slice_equal(buffer_slice(&read), text);

        assert_int_equal(calendar_is_plain_date(text), is_kept);
        taken += is_kept;
    }
    assert_true(taken > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_splitter_agrees_with_libcsv_on_any_text),
        cmocka_unit_test(test_splitter_agrees_with_libcsv_across_blocks),
        cmocka_unit_test(test_vector_utf8_check_agrees_with_the_plain_one),
        cmocka_unit_test(test_plain_number_agrees_with_the_general_reader),
        cmocka_unit_test(test_plain_date_is_one_that_the_general_reader_leaves_as_it_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
