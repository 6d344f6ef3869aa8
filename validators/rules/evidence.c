#include "validators/rules/evidence.h"

#include <stdio.h>

#include "common/base/io.h"
#include "common/wire/pack.h"

/* The spare file as it was once. Tables may still point into an earlier view. */
struct spare_view {
    struct slice mapping;
    struct spare_view *earlier;
};

static bool has_secret_column(const struct schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].never_release)
            return true;
    return false;
}

static struct table declare_output(const struct output *output)
{
    static const size_t path_column = 0;

    return (struct table){
        .name = output->pattern,
        .sql_name = output->kind == OUTPUT_FILE ? NULL : output->table,
        .schema = output_columns(output),
        .key = output->kind == OUTPUT_TABLE ? output->schema.primary_key
                                            : (struct columns){&path_column, 1},
    };
}

bool evidence_declare(const struct request *request, struct evidence *out, struct error *err)
{
    const struct policy *policy = &out->policy;

    out->limits = request->limits;
    if (!policy_from_json(request->policy, &out->policy, err))
        return false;
    out->is_discreet = policy->sensitive.pattern_count > 0;
    out->tables = arena_alloc(&out->arena, policy->input_count + policy->output_count + 1,
                              sizeof *out->tables);
    if (!out->tables)
        return fail_memory(err);
    for (size_t i = 0; i < policy->input_count; i++) {
        const struct input *input = &policy->inputs[i];

        out->tables[out->table_count++] =
            (struct table){.name = input->name,
                           .sql_name = input->table,
                           .schema = input->disguised ? input->disguised : &input->schema,
                           .key = input->key};
        out->is_discreet |= has_secret_column(&input->schema);
    }
    for (size_t i = 0; i < policy->output_count; i++)
        out->tables[out->table_count++] = declare_output(&policy->outputs[i]);
    if (policy->brief.parameters.field_count)
        out->tables[out->table_count++] = (struct table){.name = PARAMETERS_TABLE,
                                                         .sql_name = PARAMETERS_TABLE,
                                                         .schema = &policy->brief.parameters};
    return true;
}

/* Makes room for `most` parts when it adds the first. */
static bool add_part(struct arena *arena, struct table *table, size_t most, struct pack_entry file,
                     struct error *err)
{
    if (!table->parts)
        table->parts = arena_alloc(arena, most, sizeof *table->parts);
    if (!table->parts)
        return fail_memory(err);
    struct table_part *part = &table->parts[table->part_count++];

    part->file = file.name;
    part->bytes = file.bytes;
    if (!rows_open(file.bytes, table->schema->kinds, &part->rows, err))
        return false;
    table->row_count += part->rows.count;
    return true;
}

static bool read_input(const struct request *request, struct arena *arena, struct table *table,
                       struct error *err)
{
    char name[sizeof "input:" + NAME_MAX_BYTES];
    struct pack_entry file = {.name = slice_text(table->name)};

    snprintf(name, sizeof name, "input:%s", table->name);
    return request_map(request, name, &file.bytes, err) && add_part(arena, table, 1, file, err);
}

/* One short row, which never leaves the writer's block. */
static bool read_parameters(struct evidence *evidence, struct error *err)
{
    const struct brief *brief = &evidence->policy.brief;

    if (!brief->parameters.field_count)
        return true;
    struct writer *writer = arena_alloc(&evidence->arena, 1, sizeof *writer);

    if (!writer)
        return fail_memory(err);
    if (!brief->values)
        return fail(err, "the policy's parameters have no values");
    writer_init(writer, -1);
    struct rows_writer rows = rows_begin(writer, brief->parameters.kinds);

    rows_add(&rows, 1, brief->values);
    rows_end(&rows);
    struct pack_entry file = {SLICE(PARAMETERS_TABLE), slice_of(writer->block, writer->len)};

    return add_part(&evidence->arena, &evidence->tables[evidence->table_count - 1], 1, file, err);
}

static bool read_pack(const struct request *request, const char *name, bool holds_tables,
                      struct evidence *evidence, struct error *err)
{
    struct slice pack = SLICE("");
    struct pack_entry file;
    size_t count = 0;

    if (request_has_file(request, name) && !request_pack(request, name, &pack, err))
        return false;
    for (struct slice rest = pack; pack_next(&rest, &file);)
        count++;
    if (count > request->limits.snapshot_files)
        return fail(err, "the %s pack has more files than a snapshot may", name);
    while (pack_next(&pack, &file)) {
        const struct output *output = policy_output(&evidence->policy, file.name);

        if (!output || output->kind == OUTPUT_FILE ||
            (output->kind == OUTPUT_TABLE) != holds_tables)
            return fail(err, "the %s pack has a file that the policy does not put there", name);
        if (!add_part(&evidence->arena, evidence_output(evidence, output), count, file, err))
            return false;
    }
    return true;
}

static bool open_spare(const struct request *request, struct evidence *evidence, struct error *err)
{
    int fd;

    if (!request_has_file(request, "spare"))
        return true;
    if (!(evidence->spare = arena_alloc(&evidence->arena, 1, sizeof *evidence->spare)))
        return fail_memory(err);
    if (!request_file(request, "spare", &fd, err))
        return false;
    writer_init(evidence->spare, fd);
    return true;
}

bool evidence_take_spare(struct evidence *evidence, struct slice *out, struct error *err)
{
    struct spare_view *view = arena_alloc(&evidence->arena, 1, sizeof *view);

    if (!view)
        return fail_memory(err);
    if (!writer_flush(evidence->spare, err) || !io_map(evidence->spare->fd, &view->mapping, err))
        return false;
    view->earlier = evidence->views;
    evidence->views = view;
    *out = slice_skip(view->mapping, view->earlier ? view->earlier->mapping.len : 0);
    return true;
}

bool evidence_read(const struct request *request, struct evidence *evidence, struct error *err)
{
    for (size_t i = 0; i < evidence->policy.input_count; i++)
        if ((!evidence->policy.inputs[i].aggregate_only || evidence->has_aggregate_inputs) &&
            !read_input(request, &evidence->arena, &evidence->tables[i], err))
            return false;
    return open_spare(request, evidence, err) &&
           read_pack(request, "tables", true, evidence, err) &&
           read_pack(request, "documents", false, evidence, err) && read_parameters(evidence, err);
}

void evidence_free(struct evidence *evidence)
{
    for (struct spare_view *view = TAKE(evidence->views); view; view = view->earlier)
        io_unmap(&view->mapping);
    arena_free(&evidence->arena);
    policy_free(&evidence->policy);
}

/* Rows that are there already could only be a parser's forgery. */
bool evidence_fill(struct evidence *evidence, const struct output *output, struct slice rows,
                   struct error *err)
{
    struct table *table = evidence_output(evidence, output);
    struct pack_entry file = {slice_text(output->pattern), rows};

    return table->part_count ? fail(err, "the tables pack has a table that is yet to be computed")
                             : add_part(&evidence->arena, table, 1, file, err);
}
