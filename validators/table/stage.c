/* The operation `stage`: an export, read forgivingly into typed rows and clean CSV.
 *
 * One pass is the rule. Another follows only if a late row shows that a column's
 * convention is not the one in use, and each such row leaves fewer to choose from. */
#include "validators/table/operations.h"
#include "validators/table/pass.h"
#include "validators/table/spelling.h"

struct stage {
    const struct input *input;
    struct findings findings;
    struct export export;
    unsigned *readings; /* still open, for each field */
    int rows_fd, csv_fd;
};

static void stage_free(struct stage *stage)
{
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

static bool read_rows(struct stage *stage, const struct header *header, bool *again,
                      struct error *err)
{
    struct export *export = &stage->export;
    AUTO_PASS struct pass pass = {
        .input = stage->input,
        .header = header,
        .is_sheet = export->workbook,
        .delimiter = export->workbook ? 0 : export->delimiters[header->view],
    };
    struct writer rows, csv;
    struct flaw flaw;

    if (!start_over(&rows, stage->rows_fd, err) || !start_over(&csv, stage->csv_fd, err) ||
        !pass_begin(&pass, stage->readings, &rows, stage->csv_fd < 0 ? NULL : &csv, err) ||
        !export_read(export, header->view, pass_add, &pass, &flaw, err))
        return false;
    if (pass.flaw.kind)
        flaw = pass.flaw;
    if (flaw.kind) {
        *again = false;
        findings_add_flaw(&stage->findings, flaw, export->limits);
        return true;
    }
    pass_end(&pass);
    if ((*again = pass_is_stale(&pass, stage->readings)))
        return true;
    export_explain(export, header->view, &stage->findings);
    header_explain(header, &stage->input->schema, &stage->findings);
    reply_data(stage->findings.reply, "rows", json_integer((json_int_t)pass.rows.count));
    return pass_explain(&pass, &stage->findings, err) && writer_flush(&rows, err) &&
           (stage->csv_fd < 0 || writer_flush(&csv, err));
}

static bool read_export(struct stage *stage, struct error *err)
{
    const struct schema *schema = &stage->input->schema;

    if (!(stage->readings = calloc(schema->field_count, sizeof *stage->readings)))
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++)
        stage->readings[i] = ALL_READINGS;
    for (bool again = true; again;) {
        AUTO_HEADER struct header header = {0};

        if (!header_find(&stage->export, schema, &header, err))
            return false;
        if (header.positions && !read_rows(stage, &header, &again, err))
            return false;
        again &= header.positions != NULL;
        findings_add_flaw(&stage->findings, header.flaw, stage->export.limits);
    }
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
    return export_conclude(export_open(fd, &stage.export, err) && read_export(&stage, err),
                           &stage.findings, err);
}
