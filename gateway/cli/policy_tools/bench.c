#include "cli/policy_tools/bench.h"

#include <stdio.h>

#include "common/base/decimal.h"
#include "common/base/io.h"
#include "common/base/utf8.h"
#include "common/wire/pack.h"

enum { LEAK_MAX_BYTES = 200 };

void bench_free(struct bench *bench)
{
    io_unmap(&bench->pack);
    arena_free(&bench->arena);
}

static bool add_leak(struct bench *bench, const struct input *input, size_t column,
                     const struct cell *cell, struct error *err)
{
    const struct field *field = &input->schema.fields[column];
    struct decimal_text number = decimal_format(cell->integer, field->scale);
    struct slice text = cell->kind == CELL_TEXT ? cell->text : slice_text(number.text);
    struct leak *leak = &bench->leaks[bench->leak_count++];
    char damage[256];

    snprintf(damage, sizeof damage, "put in a value of %s.%.100s", input->name, field->name);
    leak->damage = arena_copy(&bench->arena, slice_text(damage));
    leak->text = arena_copy(&bench->arena, utf8_head(text, LEAK_MAX_BYTES));
    return (leak->damage && leak->text) || fail_memory(err);
}

/* The first value of each column. */
static bool find_leaks(struct bench *bench, const struct input *input, int fd, struct error *err)
{
    size_t width = input->schema.field_count;
    struct cell *cells = arena_alloc(&bench->arena, width, sizeof *cells);
    bool *is_taken = arena_alloc(&bench->arena, width, sizeof *is_taken);
    AUTO_UNMAP struct slice bytes = {0};
    struct rows rows;
    uint64_t line;

    if (!cells || !is_taken)
        return fail_memory(err);
    if (!io_map(fd, &bytes, err) || !rows_open(bytes, input->schema.kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, cells))
        for (size_t i = 0; i < width && bench->leak_count < BENCH_MAX_LEAKS; i++) {
            if (is_taken[i] || cells[i].kind == CELL_MISSING)
                continue;
            is_taken[i] = true;
            if (!add_leak(bench, input, i, &cells[i], err))
                return false;
        }
    return rows_finished(&rows, err);
}

bool bench_open(struct bench *bench, struct error *err)
{
    const struct case_run *case_run = bench->case_run;

    for (size_t i = 0; i < case_run->policy->input_count; i++)
        if (!find_leaks(bench, &case_run->policy->inputs[i], case_run->staging.inputs[i].rows, err))
            return false;
    return io_map(case_run->snapshot.pack, &bench->pack, err) && pack_check(bench->pack, err);
}

static bool snapshot_with(const struct bench *bench, const char *file, const struct slice *bytes,
                          struct snapshot *out, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    struct slice rest = bench->pack;
    struct pack_entry entry;
    struct writer writer;

    if (!io_memory_file(&fd, err))
        return false;
    writer_init(&writer, fd);
    while (pack_next(&rest, &entry))
        if (!slice_is(entry.name, file))
            pack_add(&writer, entry.name, entry.bytes);
    if (bytes)
        pack_add(&writer, slice_text(file), *bytes);
    return writer_flush(&writer, err) && snapshot_of_pack(bench->case_run->inspector, fd, out, err);
}

static bool releases_the_same(const struct inspection *a, const struct inspection *b)
{
    if (a->file_count != b->file_count)
        return false;
    for (size_t i = 0; i < a->file_count; i++)
        if (strcmp(a->files[i].name, b->files[i].name) != 0 ||
            !digest_equal(&a->files[i].digest, &b->files[i].digest))
            return false;
    return true;
}

static bool inspect_with(const struct bench *bench, const char *file, const struct slice *bytes,
                         enum expectation *result, bool *is_same, struct error *err)
{
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_INSPECTION struct inspection inspection = {0};

    if (!snapshot_with(bench, file, bytes, &snapshot, err) ||
        !case_run_inspect(bench->case_run, &snapshot, &inspection, result, err))
        return false;
    *is_same = releases_the_same(&inspection, &bench->case_run->inspection);
    return true;
}

static bool is_listed(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        bool is_same = true;

        for (const char *const *key = NAMES("file", "column", "damage"); *key; key++)
            is_same &= json_equal(json_object_get(json_array_get(list, i), *key),
                                  json_object_get(item, *key));
        if (is_same)
            return true;
    }
    return false;
}

static json_t *visible(const char *text)
{
    return text ? json_visible(slice_text(text), REPLY_MAX_TEXT) : json_null();
}

bool bench_try(struct bench *bench, struct damage damage, const struct slice *bytes,
               struct error *err)
{
    struct damage_report *report = bench->report;
    AUTO_JSON json_t *item =
        json_pack("{so so so so}", "case", visible(bench->case_name), "file", visible(damage.file),
                  "column", visible(damage.column), "damage", visible(damage.what));
    enum expectation result;
    bool is_same;

    if (is_listed(report->let_through, item))
        return true;
    if (!inspect_with(bench, damage.file, bytes, &result, &is_same, err))
        return fail_within(err, "%s", damage.what);
    if (result == EXPECT_PASS && !is_same)
        return json_push(report->let_through, TAKE(item), err);
    report->rejected += result == EXPECT_FAIL;
    report->held += result == EXPECT_HOLD;
    report->harmless += result == EXPECT_PASS;
    return true;
}

bool bench_control(struct bench *bench, const char *file, struct slice bytes, struct error *err)
{
    enum expectation result;
    bool is_same;

    return inspect_with(bench, file, &bytes, &result, &is_same, err) &&
           (result == EXPECT_PASS ||
            fail_as(err, ERROR_INVALID,
                    "an undamaged rewrite of %s does not pass, so damage to it would prove "
                    "nothing. Is it close to its maxBytes?",
                    file));
}

bool bench_call(struct bench *bench, struct order order, const char *writes, struct slice *out,
                struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int fd = -1;

    if (!io_memory_file(&fd, err))
        return false;
    order.reads = FILES({"snapshot", bench->case_run->snapshot.pack});
    order.writes = FILES({writes, fd});
    if (!call_worker(bench->case_run->inspector, &order, &reply, err))
        return false;
    if (reply_has(&reply, ACTION_REJECT))
        return fail(err, "an output cannot be read for damaging: %s",
                    json_get_text(json_array_get(reply.findings, 0), "message"));
    return io_map(fd, out, err);
}
