/* Rows that an honest parser would never write. */
#include "common/base/io.h"
#include "tests/unit/unit.h"
#include "validators/rules/kinds.h"

#define TEXT(literal)                                                                              \
    {                                                                                              \
        .kind = CELL_TEXT, .text = SLICE(literal)                                                  \
    }
#define AMOUNT(minor)                                                                              \
    {                                                                                              \
        .kind = CELL_INTEGER, .integer = (minor)                                                   \
    }
#define EMPTY                                                                                      \
    {                                                                                              \
        .kind = CELL_MISSING                                                                       \
    }

enum { BANK, LEDGER, MISMATCHES, TABLES };

struct fixture {
    struct evidence evidence;
    struct reply reply;
    struct slice bytes[TABLES];
    struct table_part parts[TABLES];
    struct error err;
};

/* Replaces a table with `copies` of one row. */
static void fill(struct fixture *fixture, size_t index, const struct cell *row, size_t copies)
{
    struct table *table = &fixture->evidence.tables[index];
    AUTO_CLOSE int fd = -1;
    struct writer out;

    assert_true(io_memory_file(&fd, &fixture->err));
    writer_init(&out, fd);
    struct rows_writer rows = rows_begin(&out, table->schema->kinds);

    for (size_t i = 0; i < copies; i++)
        rows_add(&rows, 2 + i, row);
    rows_end(&rows);
    assert_true(writer_flush(&out, &fixture->err));
    assert_true(io_map(fd, &fixture->bytes[index], &fixture->err));
    assert_true(rows_open(fixture->bytes[index], table->schema->kinds, &fixture->parts[index].rows,
                          &fixture->err));
    fixture->parts[index].file = slice_text(table->name);
    table->parts = &fixture->parts[index];
    table->part_count = 1;
}

static int set_up(void **state)
{
    struct fixture *fixture = *state = calloc(1, sizeof *fixture);
    AUTO_POLICY struct policy policy = {0};

    fixture->reply = reply_new();
    assert_true(policy_load("policies/invoice-reconciliation.yaml", &policy, &fixture->err));
    assert_true(evidence_declare(&(struct request){.policy = policy.document}, &fixture->evidence,
                                 &fixture->err));
    fill(fixture, LEDGER, (struct cell[]){TEXT("A1"), AMOUNT(500)}, 1);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    for (size_t i = 0; i < TABLES; i++)
        io_unmap(&fixture->bytes[i]);
    evidence_free(&fixture->evidence);
    reply_free(&fixture->reply);
    free(fixture);
    return 0;
}

static bool reconcile(struct fixture *fixture)
{
    const struct rule *rule = fixture->evidence.policy.outputs[0].rules;
    struct rule_check check = {&fixture->evidence, &fixture->reply, rule->name, rule->action};

    return reconcile_check(&check, rule, &fixture->err);
}

static void report(struct fixture *fixture, size_t copies)
{
    fill(fixture, MISMATCHES,
         (struct cell[]){TEXT("A1"), TEXT("missing_in_bank"), AMOUNT(500), EMPTY, AMOUNT(500)},
         copies);
}

static void test_the_right_row_passes(void **state)
{
    struct fixture *fixture = *state;

    report(fixture, 1);
    assert_true(reconcile(fixture));
    assert_false(reply_has(&fixture->reply, ACTION_REJECT));
}

static void test_a_repeated_primary_key_is_caught_again(void **state)
{
    struct fixture *fixture = *state;

    report(fixture, 3);
    assert_true(reconcile(fixture));
    assert_string_equal(json_get_text(json_array_get(fixture->reply.findings, 0), "message"),
                        "2 rows with the key of an earlier row, first at row 3: invoice_id \"A1\". "
                        "List each key once.");
}

static void test_a_row_of_missing_cells_is_rejected(void **state)
{
    struct fixture *fixture = *state;

    fill(fixture, MISMATCHES, (struct cell[5]){EMPTY}, 1);
    assert_true(reconcile(fixture));
    assert_int_equal(json_array_size(fixture->reply.findings), 2); /* invented, and left out */
}

static void test_rows_past_the_stated_count_are_an_error(void **state)
{
    struct fixture *fixture = *state;

    report(fixture, 2);
    fixture->parts[MISMATCHES].rows.count = 1;
    assert_false(reconcile(fixture));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_the_right_row_passes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_repeated_primary_key_is_caught_again, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_a_row_of_missing_cells_is_rejected, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_rows_past_the_stated_count_are_an_error, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
