/* From the rows of an input's files to its table.
 *
 * The files' rows are put end to end. Each step is then a worker's operation that reads "rows" and
 * writes "out", and the job's CSV is written from what the last one left. A step gets `parts`, the
 * number of rows in each file, and says in `part` which file its findings are about. */
#include "common/base/io.h"
#include "inspection/stage_parts.h"

static bool computes(const struct policy *policy, const struct input *input,
                     const struct export_file *file)
{
    (void)policy;
    (void)file;
    return input_has_computed(input);
}

static bool has_unchecked_cells(const struct policy *policy, const struct input *input,
                                const struct export_file *file)
{
    const struct schema *schema = &input->schema;
    bool has_keys = schema->primary_key.count || schema->unique_key_count;

    return file->number || (file->settings && has_keys) || computes(policy, input, file);
}

static const struct step {
    const char *worker, *operation;
    /* `file` is the input's first. */
    bool (*applies)(const struct policy *policy, const struct input *input,
                    const struct export_file *file);
} steps[] = {
    {"rules", "derive", computes},
    {"table", "verify", has_unchecked_cells},
};

bool stage_is_direct(const struct policy *policy, const struct input *input,
                     const struct export_file *file)
{
    for (size_t i = 0; i < COUNT(steps); i++)
        if (steps[i].applies(policy, input, file))
            return false;
    return true;
}

static bool have_same_rows(const struct stager *a, const struct stager *b, bool *out,
                           struct error *err)
{
    AUTO_UNMAP struct slice first = {0};
    AUTO_UNMAP struct slice second = {0};

    if (!io_map(a->rows, &first, err) || !io_map(b->rows, &second, err))
        return false;
    *out = slice_equal(first, second);
    return true;
}

/* One export saved twice, in other bytes: as CSV and as a workbook, say. */
static bool check_distinct(const struct stager *files, const json_t *parts, struct error *err)
{
    bool is_same = false;

    for (size_t i = 0; i < json_array_size(parts); i++)
        for (size_t j = 0; j < i && json_integer_value(json_array_get(parts, i)); j++) {
            if (!have_same_rows(&files[j], &files[i], &is_same, err))
                return false;
            if (is_same)
                return fail_as(err, ERROR_BAD_INPUT,
                               "%s and %s have the same rows, so each would count twice. Give one "
                               "of them, or join them in one file if that is meant",
                               export_name(files[j].file).text, export_name(files[i].file).text);
        }
    return true;
}

/* No row is parsed here. Whoever reads the whole checks each of them. */
static bool join_rows(const char *scratch, const struct stager *files, size_t count, json_t *parts,
                      int *out, struct error *err)
{
    struct slice kinds = policy_input(files->policy, files->file->input)->schema.kinds;
    struct writer writer;

    if (!io_scratch_file(scratch, out, err))
        return false;
    writer_init(&writer, *out);
    struct rows_writer all = rows_begin(&writer, kinds);

    for (size_t i = 0; i < count; i++) {
        AUTO_UNMAP struct slice bytes = {0};
        struct rows rows;

        if (!io_map(files[i].rows, &bytes, err) || !rows_open(bytes, kinds, &rows, err) ||
            !json_push(parts, json_integer((json_int_t)rows.count), err))
            return false;
        writer_add(&writer, rows.rest);
        all.count += rows.count;
    }
    rows_end(&all);
    return writer_flush(&writer, err);
}

/* The files' own CSV, end to end, with the size of each. It holds the undeclared columns. */
static bool join_others(const struct inspector *inspector, const struct stager *files, size_t count,
                        json_t *args, int *out, struct error *err)
{
    json_t *sizes = json_array();
    uint64_t size;

    if (!json_put(args, "sizes", sizes, err) || !io_scratch_file(inspector->scratch, out, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!io_size(files[i].csv, &size, err) || !io_copy(files[i].csv, 0, size, *out, err) ||
            !json_push(sizes, json_integer((json_int_t)size), err))
            return false;
    return true;
}

static bool write_csv(const struct stagers *stagers, const struct stager *files, size_t count,
                      json_t *args, struct staged_input *out, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int others = -1;

    if ((files->csv >= 0 && !join_others(stagers->inspector, files, count, args, &others, err)) ||
        !io_scratch_file(stagers->inspector->scratch, &out->csv, err))
        return false;
    struct order order = {"table",
                          "csv",
                          stage_checks,
                          stagers->policy,
                          args,
                          .reads =
                              FILES({"rows", out->rows}, {others >= 0 ? "others" : NULL, others}),
                          .writes = FILES({"csv", out->csv})};

    return call_worker(stagers->inspector, &order, &reply, err);
}

static bool run_step(const struct stagers *stagers, const struct step *step, json_t *args,
                     struct staged_input *out, struct reply *reply, struct error *err)
{
    AUTO_CLOSE int before = take_fd(&out->rows);

    if (!io_scratch_file(stagers->inspector->scratch, &out->rows, err))
        return false;
    struct order order = {step->worker,
                          step->operation,
                          stage_checks,
                          stagers->policy,
                          args,
                          .reads = FILES({"rows", before}),
                          .writes = FILES({"out", out->rows})};

    return call_worker(stagers->inspector, &order, reply, err);
}

bool stage_steps(const struct stagers *stagers, const struct input *input,
                 const struct stager *files, size_t count, struct staged_input *out,
                 struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{ss s[]}", "input", input->name, "parts");

    if (!join_rows(stagers->inspector->scratch, files, count, json_object_get(args, "parts"),
                   &out->rows, err) ||
        !check_distinct(files, json_object_get(args, "parts"), err))
        return false;
    for (const struct step *step = steps; step < steps + COUNT(steps); step++) {
        AUTO_REPLY struct reply reply = {0};

        if (!step->applies(stagers->policy, input, files->file))
            continue;
        if (!run_step(stagers, step, args, out, &reply, err))
            return false;
        size_t part = (size_t)json_get_int(reply.data, "part");

        if (!stage_take_reply(&reply, files[part < count ? part : 0].file, stagers->out->findings,
                              out->notices, err))
            return false;
        if (json_array_size(reply.findings))
            return true;
    }
    return !stagers->with_csv || write_csv(stagers, files, count, args, out, err);
}
