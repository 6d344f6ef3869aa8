/* Each order in which a removal and a write of the same bytes can meet. */
#include "common/base/io.h"
#include "state/store/blob.h"
#include "tests/unit/state/temporary.h"

struct fixture {
    struct path folder;
    struct store *store;
    struct blob stored; /* recorded before each test */
    struct error err;
};

static void write_bytes(struct fixture *fixture, struct blob *out)
{
    AUTO_CLOSE int fd = -1;

    assert_true(io_memory_file(&fd, &fixture->err) && io_write(fd, SLICE("same"), &fixture->err) &&
                blob_put_file(fixture->store, fd, out, &fixture->err));
}

static bool record(struct fixture *fixture, const struct blob *blob)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(fixture->store, &db, &fixture->err) && blob_record(db, blob, &fixture->err) &&
           db_commit(db, &fixture->err);
}

static void remove_stored(struct fixture *fixture, bool commit)
{
    AUTO_DB struct db *db = NULL;

    assert_true(db_begin(fixture->store, &db, &fixture->err) &&
                blob_remove(db, fixture->stored.name.text, &fixture->err) &&
                (!commit || db_commit(db, &fixture->err)));
}

static bool survives_sweep(struct fixture *fixture)
{
    AUTO_CLOSE int fd = -1;

    assert_true(blob_sweep(fixture->store, &fixture->err));
    return blob_open(fixture->store, fixture->stored.name.text, &fd, &fixture->err);
}

static int set_up(void **state)
{
    struct fixture *fixture = *state = calloc(1, sizeof *fixture);

    if (!fixture)
        return -1;
    temporary_open(&fixture->folder, &fixture->store);
    write_bytes(fixture, &fixture->stored);
    return record(fixture, &fixture->stored) ? 0 : -1;
}

static int tear_down(void **state)
{
    AUTO_FREE struct fixture *fixture = *state;

    blob_free(&fixture->stored);
    return temporary_close(&fixture->folder, &fixture->store);
}

static void test_only_a_committed_removal_deletes(void **state)
{
    remove_stored(*state, false);
    assert_true(survives_sweep(*state));
    remove_stored(*state, true);
    assert_false(survives_sweep(*state));
}

static void test_write_that_a_removal_overtook_is_not_recorded(void **state)
{
    struct fixture *fixture = *state;
    AUTO_BLOB struct blob late = {0};

    write_bytes(fixture, &late);
    remove_stored(fixture, true);
    assert_false(record(fixture, &late));
    assert_int_equal(fixture->err.kind, ERROR_UNAVAILABLE);
}

static void test_late_sweep_spares_bytes_stored_anew(void **state)
{
    AUTO_BLOB struct blob anew = {0};

    remove_stored(*state, true);
    write_bytes(*state, &anew);
    assert_true(record(*state, &anew));
    assert_true(survives_sweep(*state));
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(test_only_a_committed_removal_deletes),
        WITH_STORE(test_write_that_a_removal_overtook_is_not_recorded),
        WITH_STORE(test_late_sweep_spares_bytes_stored_anew),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
