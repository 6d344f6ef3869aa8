/* The operation `stage`: an export, read forgivingly into typed rows and clean CSV.
 *
 * One pass is the rule. Another follows only if a late row shows that a column's convention is not
 * the one in use, and each such row leaves fewer to choose from. */
#include "validators/lib/archive/member.h"
#include "validators/table/operations.h"
#include "validators/table/pass.h"
#include "validators/table/spelling.h"

struct stage {
    const struct input *input;
    struct findings findings;
    struct export export;
    struct header header;
    unsigned *readings; /* still open, for each field of each sheet */
    bool is_stale;
    int rows_fd, csv_fd;
};

static void stage_free(struct stage *stage)
{
    header_free(&stage->header);
    export_free(&stage->export);
    free(stage->readings);
}

static bool start_over(struct writer *writer, int fd, struct error *err)
{
    writer_init(writer, fd);
    return fd < 0 || lseek(fd, 0, SEEK_CUR) == 0 ||
           (ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0) ||
           fail_errno(err, "empty the staged table");
}

/* Of several sheets, each message says which it is about. */
static bool name_sheet(json_t *items, size_t from, const char *sheet, struct error *err)
{
    for (size_t i = from; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);

        if (!json_put(item, "message",
                      json_sprintf("Sheet \"%s\": %s", sheet, json_get_text(item, "message")), err))
            return false;
        json_object_del(item, "choices"); /* one would hold for the other sheets too */
    }
    return true;
}

static bool read_sheet(struct stage *stage, struct pass *pass, const struct header *header,
                       unsigned *readings, struct error *err)
{
    const struct findings *findings = &stage->findings;
    size_t found = json_array_size(findings->reply->findings);
    size_t noticed = json_array_size(findings->reply->notices);
    const char *sheet = export_sheet(&stage->export, header->view);
    struct flaw flaw;

    if (!pass_begin_sheet(pass, header, readings, err) ||
        !export_read(&stage->export, header->view, pass_add, pass, &flaw, err))
        return false;
    if (pass->sheet->flaw.kind || flaw.kind) {
        findings_add_flaw(findings, flaw.kind ? flaw : pass->sheet->flaw, stage->export.limits);
    } else {
        stage->is_stale |= pass_is_stale(pass, readings);
        export_explain(&stage->export, header->view, findings);
        header_explain(header, &stage->input->schema, findings);
        if (!pass_explain(pass, findings, err))
            return false;
    }
    return !stage->header.next || (name_sheet(findings->reply->findings, found, sheet, err) &&
                                   name_sheet(findings->reply->notices, noticed, sheet, err));
}

/* For the gateway, which must not join files in different currencies. */
static json_t *list_currencies(const struct pass *pass)
{
    json_t *list = json_array();

    for (size_t i = 0; i < pass->table.width; i++) {
        const struct currencies *found = &pass->columns[i].currencies;

        if (found->first.text[0])
            json_array_append_new(
                list,
                json_pack("{ss so sb}", "field", pass->table.columns[i].field->name, "sign",
                          found->others.count ? json_string("*")
                                              : json_visible(slice_text(found->first.text), KIB),
                          "is_said", !found->is_unsaid));
    }
    return list;
}

static bool read_sheets(struct stage *stage, struct error *err)
{
    AUTO_PASS struct pass pass = {.input = stage->input};
    struct reply *reply = stage->findings.reply;
    unsigned *readings = stage->readings;
    struct writer rows, csv;

    stage->is_stale = false;
    json_array_clear(reply->findings);
    json_array_clear(reply->notices);
    if (!start_over(&rows, stage->rows_fd, err) || !start_over(&csv, stage->csv_fd, err) ||
        !pass_begin(&pass, &stage->header, &rows, stage->csv_fd < 0 ? NULL : &csv, err))
        return false;
    for (const struct header *header = &stage->header;
         header && (stage->is_stale || !json_array_size(reply->findings)); header = header->next) {
        if (!read_sheet(stage, &pass, header, readings, err))
            return false;
        readings += pass.table.width;
    }
    rows_end(&pass.rows);
    reply_data(reply, "rows", json_integer((json_int_t)pass.rows.count));
    AUTO_JSON json_t *currencies = list_currencies(&pass);

    if (json_array_size(currencies))
        reply_data(reply, "currencies", TAKE(currencies));
    return writer_flush(&rows, err) && (stage->csv_fd < 0 || writer_flush(&csv, err));
}

static bool read_export(struct stage *stage, struct error *err)
{
    const struct input *input = stage->input;
    size_t count = 0;

    if (!header_find(&stage->export, &input->schema, &stage->header, err))
        return false;
    findings_add_flaw(&stage->findings, stage->header.flaw, stage->export.limits);
    if (!stage->header.positions)
        return true;
    for (const struct header *header = &stage->header; header; header = header->next) {
        count += input->schema.field_count;
        if (input->all_columns && !header_is_alike(header, &stage->header))
            return refuse(err, "the job gets all columns, so each sheet needs the same headings.");
    }
    if (stage->header.next && (input->skip_rows.line_count || input->keep_rows.line_count))
        return refuse(err,
                      "a line could be in any of the sheets: name rows by the text of a cell.");
    if (!(stage->readings = calloc(count, sizeof *stage->readings)))
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        stage->readings[i] = ALL_READINGS;
    do {
        if (!read_sheets(stage, err))
            return false;
    } while (stage->is_stale);
    return true;
}

bool table_stage(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    const char *name = json_get_text(request->args, "input");
    AUTO(stage_free)
    struct stage stage = {
        .findings = {reply, CHECK_INPUT, slice_text(name)},
        .export = {.limits = &request->limits},
        .csv_fd = -1,
    };
    int fd;

    (void)state;
    if (!policy_from_json(request->policy, &policy, err))
        return false;
    if (!name || !(stage.input = policy_input(&policy, name)))
        return fail(err, "the policy has no such input");
    if (!request_file(request, "export", &fd, err) ||
        !request_file(request, "rows", &stage.rows_fd, err) ||
        (request_has_file(request, "csv") && !request_file(request, "csv", &stage.csv_fd, err)) ||
        !export_settings_read(stage.input, &stage.export.settings, err))
        return false;
    bool done = export_open(fd, &stage.export, err) && read_export(&stage, err);

    stage.findings.choices = stage.export.choices ? stage.export.choices : stage.header.choices;
    return export_conclude(done, &stage.findings, err);
}
