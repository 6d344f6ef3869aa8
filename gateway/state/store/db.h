/* db.h: queries, written once in the SQL that SQLite and PostgreSQL share.
 *
 * A statement is a string literal with $1, $2 for its arguments, which are text (NULL gives SQL's
 * NULL), integers or JSON values. A row comes back as a JSON object. A column whose name ends in
 * _json holds JSON, and comes back parsed, under its name without that ending. */
#pragma once

#include "common/base/json.h"
#include "state/store/store.h"

struct db;

/* Releasing a connection rolls back whatever was not committed. */
#define AUTO_DB AUTO(db_release)
void db_release(struct db **db);

/* For reading. */
MUST_USE bool db_connect(struct store *store, struct db **out, struct error *err);

/* For writing. This transaction runs alone, on all nodes, so what it reads holds until it commits.
 * Keep it short, and never begin a second one on the same thread. */
MUST_USE bool db_begin(struct store *store, struct db **out, struct error *err);

/* For the writes that are made all day. On a shared store it runs beside others of its kind, but
 * not beside one of db_begin, nor one on the same `subject`, which may be NULL. So what it reads
 * holds only if db_begin alone changes that, or whoever does holds a subject or a row that this
 * holds too. A db_run that fails may show only in a later call. */
MUST_USE bool db_begin_on(struct store *store, const char *subject, struct db **out,
                          struct error *err);
/* Holds one more subject until the commit. Against deadlock they are taken in this order: the
 * transaction's own, what was sent, the task's row, the queue or the rehearsals, the audit log. */
MUST_USE bool db_lock(struct db *db, const char *subject, struct error *err);

/* For claims and leases alone, which must not wait for db_begin. It holds only the rows that it
 * changes. */
MUST_USE bool db_begin_unguarded(struct store *store, struct db **out, struct error *err);

/* For reading as of one moment, for as long as it takes. It holds up no writer. */
MUST_USE bool db_snapshot(struct store *store, struct db **out, struct error *err);

/* Durable when it returns. The connection can still be read from. */
MUST_USE bool db_commit(struct db *db, struct error *err);

/* Whoever listens for `topic` (news.h) hears of it, if the transaction commits. */
MUST_USE bool db_announce(struct db *db, const char *topic, struct error *err);

/* For the audit log, which all of a tenant's transactions append to, and so must hold only for a
 * moment. Takes `item` over. `write` gets the list of them just before the commit, or at once in a
 * transaction that runs alone. */
typedef bool db_last_fn(struct db *db, const json_t *items, struct error *err);
MUST_USE bool db_write_last(struct db *db, db_last_fn *write, json_t *item, struct error *err);

/* These bracket a part of a transaction, which is undone unless `keep`. They do not nest. */
MUST_USE bool db_savepoint(struct db *db, struct error *err);
MUST_USE bool db_savepoint_end(struct db *db, bool keep, struct error *err);

/* db_run(db, err, SQL, ARGS...) */
#define db_run(db, err, ...) db_query(db, NULL, err, DB_STATEMENT(__VA_ARGS__))
/* db_all(db, &rows, err, SQL, ARGS...) gives an array, which the caller releases. */
#define db_all(db, rows, err, ...) db_query(db, rows, err, DB_STATEMENT(__VA_ARGS__))
/* db_one(db, &row, err, SQL, ARGS...) gives the first row, or NULL if there is none. */
#define db_one(db, row, err, ...) db_query_one(db, row, err, DB_STATEMENT(__VA_ARGS__))

/* What follows is how those three take their arguments. */

struct db_value {
    enum { DB_TEXT, DB_INTEGER, DB_JSON } kind;
    const char *text;
    int64_t integer;
    const json_t *json;
    bool is_packed;
};

enum { DB_MAX_ARGS = 12 };

MUST_USE bool db_query(struct db *db, json_t **rows, struct error *err, const char *sql,
                       const struct db_value *args, size_t count);
MUST_USE bool db_query_one(struct db *db, json_t **row, struct error *err, const char *sql,
                           const struct db_value *args, size_t count);

static inline struct db_value db_text(const char *text)
{
    return (struct db_value){.kind = DB_TEXT, .text = text};
}

static inline struct db_value db_integer(int64_t integer)
{
    return (struct db_value){.kind = DB_INTEGER, .integer = integer};
}

static inline struct db_value db_json(const json_t *json)
{
    return (struct db_value){.kind = DB_JSON, .json = json};
}

/* An argument for a column that is large, and that no SQL looks into. It may be stored packed, and
 * is read back as it was. */
static inline struct db_value db_packed(struct db_value value)
{
    value.is_packed = true;
    return value;
}

static inline struct db_value db_same(struct db_value value)
{
    return value;
}

/* clang-format off */
#define DB_ARG(x) _Generic((x), char *: db_text, const char *: db_text, struct db_value: db_same, \
                                json_t *: db_json, const json_t *: db_json, default: db_integer)(x),
#define DB_0()
#define DB_1(x) DB_ARG(x)
#define DB_2(x, ...) DB_ARG(x) DB_1(__VA_ARGS__)
#define DB_3(x, ...) DB_ARG(x) DB_2(__VA_ARGS__)
#define DB_4(x, ...) DB_ARG(x) DB_3(__VA_ARGS__)
#define DB_5(x, ...) DB_ARG(x) DB_4(__VA_ARGS__)
#define DB_6(x, ...) DB_ARG(x) DB_5(__VA_ARGS__)
#define DB_7(x, ...) DB_ARG(x) DB_6(__VA_ARGS__)
#define DB_8(x, ...) DB_ARG(x) DB_7(__VA_ARGS__)
#define DB_9(x, ...) DB_ARG(x) DB_8(__VA_ARGS__)
#define DB_10(x, ...) DB_ARG(x) DB_9(__VA_ARGS__)
#define DB_11(x, ...) DB_ARG(x) DB_10(__VA_ARGS__)
#define DB_12(x, ...) DB_ARG(x) DB_11(__VA_ARGS__)
#define DB_PICK(sql, a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count
#define DB_EXPAND(count, sql, ...) "" sql, (const struct db_value[]){DB_##count(__VA_ARGS__){0}}, count
#define DB_COUNTED(count, ...) DB_EXPAND(count, __VA_ARGS__)
#define DB_STATEMENT(...) \
    DB_COUNTED(DB_PICK(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0), __VA_ARGS__)
/* clang-format on */
