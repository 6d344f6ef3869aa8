/* The operation `parse`: a job's tables, read strictly into typed rows. Nothing is repaired. */
#include <inttypes.h>

#include "common/base/names.h"
#include "common/policy/policy.h"
#include "common/wire/pack.h"
#include "validators/table/csv.h"
#include "validators/table/heading.h"
#include "validators/table/operations.h"
#include "validators/table/table.h"

#define BOM SLICE("\uFEFF")
#define UNPLACED SIZE_MAX

struct parser {
    const struct output *output;
    struct findings findings;
    struct table table;
    size_t *positions; /* of each field in the file; NULL until the header is read */
    struct rows_writer rows;
    struct tally short_rows, long_rows;
    uint64_t row_count;
};

static size_t find_field(const struct schema *schema, struct slice heading)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (slice_is(heading, schema->fields[i].name))
            return i;
    return UNPLACED;
}

static const char *fix_for_heading(const struct schema *schema, const struct record *header,
                                   size_t at)
{
    struct slice heading = header->cells[at];

    if (at == 0 && (heading.len == 0 || slice_is(heading, "index") ||
                    slice_starts_with(heading, SLICE("Unnamed: "))))
        return "It looks like the pandas index: write the file with index=False.";
    if (header->count == 1 &&
        (memchr(heading.ptr, ';', heading.len) || memchr(heading.ptr, '\t', heading.len)))
        return "Separate the cells with commas.";
    if (find_field(schema, heading) != UNPLACED)
        return "Write each column once.";
    for (size_t i = 0; i < schema->field_count; i++)
        if (heading_matches(heading, schema->fields[i].name))
            return "Headings must match exactly, in case and spaces too.";
    return "Write only the policy's columns, under a header row.";
}

static void explain_header(const struct parser *parser, const struct record *header,
                           size_t first_extra, size_t extras)
{
    const struct schema *schema = parser->table.schema;
    AUTO_BUFFER struct buffer missing = buffer_new(REPLY_MAX_TEXT / 2);
    const char *first_missing = NULL;

    if (extras)
        findings_add(&parser->findings, header->line, NULL, extras,
                     "column %zu of the header, %s, is not one that the policy expects%s. %s",
                     first_extra + 1, quote(header->cells[first_extra]).text,
                     extras > 1 ? ", and there are more" : "",
                     fix_for_heading(schema, header, first_extra));
    for (size_t i = 0; i < schema->field_count; i++) {
        if (parser->positions[i] != UNPLACED)
            continue;
        buffer_printf(&missing, "%s%s", first_missing ? ", " : "", schema->fields[i].name);
        first_missing = first_missing ? first_missing : schema->fields[i].name;
    }
    if (first_missing)
        findings_add(&parser->findings, header->line, first_missing, 1,
                     "the header lacks %s. Write every column, even in a table with no rows.",
                     buffer_text(&missing));
}

static bool read_header(struct parser *parser, const struct record *header)
{
    struct table *table = &parser->table;
    size_t extras = 0, first_extra = 0;

    if (!(parser->positions = arena_alloc(&table->arena, table->width, sizeof(size_t)))) {
        table->out_of_memory = true;
        return false;
    }
    for (size_t i = 0; i < table->width; i++)
        parser->positions[i] = UNPLACED;
    for (size_t at = 0; at < header->count; at++) {
        size_t field = find_field(table->schema, header->cells[at]);

        if (field != UNPLACED && parser->positions[field] == UNPLACED)
            parser->positions[field] = at;
        else if (extras++ == 0)
            first_extra = at;
    }
    explain_header(parser, header, first_extra, extras);
    return extras == 0 && header->count == table->width;
}

static void read_row(struct parser *parser, const struct record *record)
{
    struct table *table = &parser->table;

    for (size_t i = 0; i < table->width; i++) {
        struct column *column = &table->columns[i];
        struct slice text = record->cells[parser->positions[i]];
        enum cause cause = CAUSE_NONE;

        if (column_is_missing(column, text))
            table->row[i] = (struct cell){.kind = CELL_MISSING};
        else
            cause = value_read(column->field, text, &column->scratch, &table->row[i]);
        table_finish_cell(table, i, cause, record->line, text);
    }
    table_finish_row(table, record->line);
    if (!table->faulty)
        rows_add(&parser->rows, record->line, table->row);
}

/* A blank line is no row, as it is none to Python's DictReader or to pandas. */
static bool on_record(void *context, const struct record *record)
{
    struct parser *parser = context;

    if (record->count == 0)
        return true;
    if (!parser->positions)
        return read_header(parser, record);
    if (++parser->row_count > parser->output->max_rows) {
        findings_add(&parser->findings, record->line, NULL, 1,
                     "there are more than %" PRIu64 " rows, which is the policy's maxRows.",
                     parser->output->max_rows);
        return false;
    }
    if (record->count == parser->table.width)
        read_row(parser, record);
    else
        tally_add(record->count < parser->table.width ? &parser->short_rows : &parser->long_rows,
                  record->line, SLICE(""));
    return !parser->table.out_of_memory;
}

static void explain_width(const struct parser *parser, const struct tally *tally,
                          const char *comparison, const char *fix)
{
    if (tally->count)
        findings_add(&parser->findings, tally->line, NULL, tally->count,
                     "%s: there are %s cells than the header's %zu. %s", tally_cases(tally).text,
                     comparison, parser->table.width, fix);
}

static bool parse_file(struct parser *parser, struct text text, const struct limits *limits,
                       struct writer *out, struct error *err)
{
    const struct schema *schema = &parser->output->schema;
    struct pack_mark mark = pack_begin(out, parser->findings.file);
    struct flaw flaw;

    parser->rows = rows_begin(out, schema->kinds);
    if (!table_open(schema, &parser->table, err) ||
        !csv_read(text, (struct csv_dialect){.delimiter = ','}, limits, on_record, parser, &flaw,
                  err))
        return false;
    rows_end(&parser->rows);
    pack_end(out, mark);

    findings_add_flaw(&parser->findings, flaw, limits);
    if (!parser->positions && !flaw.kind)
        findings_add(&parser->findings, 1, NULL, 1,
                     "the file is empty. Write the header even when there are no rows: with "
                     "pandas, give the DataFrame its columns.");
    explain_width(parser, &parser->short_rows, "fewer", "Write an empty cell for a missing value.");
    explain_width(parser, &parser->long_rows, "more",
                  "A cell with a comma needs quotes: write the file with the csv module.");
    return table_explain(&parser->table, &parser->findings, err);
}

static void parser_free(struct parser *parser)
{
    table_free(&parser->table);
}

bool table_parse(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct findings findings = {.reply = reply, .rule = CHECK_TABLE};
    struct slice snapshot;
    struct pack_entry entry;
    struct writer out;
    int snapshot_fd, tables_fd;

    (void)state;
    if (!policy_from_json(request->policy, &policy, err) ||
        !request_pack(request, "snapshot", &snapshot, err) ||
        !request_file(request, "snapshot", &snapshot_fd, err) ||
        !request_file(request, "tables", &tables_fd, err))
        return false;
    writer_init(&out, tables_fd);
    for (struct slice rest = snapshot; pack_next(&rest, &entry);) {
        AUTO(parser_free) struct parser parser = {.output = policy_output(&policy, entry.name)};
        /* Read by descriptor, so that the file's pages never count as ours. */
        struct text text = {.fd = snapshot_fd, .end = snapshot.len - rest.len};

        if (!parser.output || parser.output->kind != OUTPUT_TABLE ||
            output_awaits_fields(parser.output))
            continue;
        slice_strip_prefix(&entry.bytes, BOM);
        text.offset = text.end - entry.bytes.len;
        findings.file = entry.name;
        parser.findings = findings;
        if (!parse_file(&parser, text, &request->limits, &out, err))
            return false;
    }
    findings_finish(&findings);
    return writer_flush(&out, err);
}
