/* `lazaret approval`. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/job.h"
#include "common/base/io.h"
#include "common/base/utf8.h"
#include "common/crypto/encoding.h"
#include "server/http/target.h"

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show_list(args, "/v1/approvals", "approvals", err);
}

const struct command command_approval_list = {
    .name = "approval list",
    .operands = "",
    .summary = "List the held jobs that you may approve, newest first",
    .example = "lazaret approval list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_list,
};

/* For people: the findings without the rest of the verdict, and then the code line by line. */
static bool print_case(const struct arguments *args, json_t *view, struct error *err)
{
    AUTO_JSON json_t *code = json_incref(json_object_get(json_object_get(view, "source"), "code"));
    AUTO_JSON json_t *plan = json_incref(json_object_get(json_object_get(view, "source"), "plan"));

    if (!json_put(view, "findings",
                  json_incref(json_object_get(json_object_get(view, "verdict"), "findings")), err))
        return false;
    json_object_set(view, "freedom", json_object_get(json_object_get(view, "verdict"), "freedom"));
    json_object_del(view, "verdict");
    json_object_del(json_object_get(view, "producer"), "command");
    json_object_del(json_object_get(view, "source"), "plan");
    if (!json_object_get(json_object_get(view, "source"), "pull"))
        json_object_del(view, "source");
    if (!print_reply(args, view, err))
        return false;
    print_plan(plan);
    fputs(code ? "code:\n" : "", stdout);
    print_lines("  | ", json_string_value(code));
    return true;
}

static bool run_show(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/approvals/", args_operand(args, 0), "");
    AUTO_JSON json_t *view = NULL;

    (void)code;
    return remote_call(args, &(struct api_call){.method = "GET", .path = path.text}, &view, err) &&
           (args_has(args, "json") ? print_json(view, err) : print_case(args, view, err));
}

const struct command command_approval_show = {
    .name = "approval show",
    .operands = "JOB",
    .summary = "Show a held job: its findings, its files, its plan and its code",
    .example = "lazaret approval show job_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_show,
};

static bool save_image(const struct arguments *args, const char *path, struct error *err)
{
    AUTO_UNMAP struct slice png = {0};
    AUTO_JSON json_t *problem = NULL;
    AUTO_CLOSE int fd = -1;

    return io_memory_file(&fd, err) &&
           remote_call(args, &(struct api_call){"GET", path, .sink = &fd}, &problem, err) &&
           io_map(fd, &png, err) && io_write_path(args_value(args, "image"), png, err);
}

/* A line, or the cells of a row. The text is a job's, so it must not steer the terminal. */
static bool print_row(const json_t *row, struct error *err)
{
    AUTO_BUFFER struct buffer line = buffer_new(16 * MIB);
    json_t *cell;
    size_t i;

    utf8_add_visible(&line, slice_text(json_string_value(row)));
    json_array_foreach (row, i, cell) {
        buffer_add_text(&line, i ? "\t" : "");
        utf8_add_visible(&line, slice_text(json_string_value(cell)));
    }
    return buffer_ok(&line, err) &&
           (puts(buffer_text(&line)) >= 0 || fail_errno(err, "write the output"));
}

static bool print_pictures(const json_t *pictures, struct error *err)
{
    AUTO_BUFFER struct buffer lines = buffer_new(16 * MIB);
    json_t *picture;
    size_t i;

    json_array_foreach (pictures, i, picture) {
        buffer_add_text(&lines, "to see ");
        utf8_add_visible(&lines, slice_text(json_get_text(picture, "name")));
        buffer_add_text(&lines, ": --image FILE");
        if (json_get_int(picture, "member"))
            buffer_printf(&lines, " --member %" PRId64, json_get_int(picture, "member"));
        if (json_get_int(picture, "pages") > 1)
            buffer_printf(&lines, " --page N, from 1 to %" PRId64, json_get_int(picture, "pages"));
        buffer_add_byte(&lines, '\n');
    }
    fputs(buffer_text(&lines), stderr);
    return buffer_ok(&lines, err);
}

static bool print_page(const json_t *page, struct error *err)
{
    const json_t *columns = json_object_get(page, "columns");
    int64_t next = json_get_int(page, "next_offset");
    json_t *row;
    size_t i;

    if (columns && !print_row(columns, err))
        return false;
    json_array_foreach (json_object_get(page, columns ? "rows" : "lines"), i, row)
        if (!print_row(row, err))
            return false;
    if (fflush(stdout) == 0 && next)
        fprintf(stderr, "%" PRId64 " more: go on with --offset %" PRId64 "\n",
                json_get_int(page, "total") - next, next);
    return print_pictures(json_object_get(page, "pictures"), err);
}

static void add_number(struct buffer *path, const char *key, const struct arguments *args,
                       const char *option, const char *otherwise)
{
    buffer_add_text(path, key);
    percent_encode(path, slice_text(args_has(args, option) ? args_value(args, option) : otherwise),
                   "");
}

static bool run_preview(const struct arguments *args, enum exit_code *code, struct error *err)
{
    bool is_image = args_has(args, "image");
    AUTO_BUFFER struct buffer path = buffer_new(TARGET_MAX_BYTES);
    AUTO_JSON json_t *page = NULL;

    (void)code;
    buffer_add_text(&path, api_path("/v1/approvals/", args_operand(args, 0),
                                    is_image ? "/images/" : "/previews/")
                               .text);
    percent_encode(&path, slice_text(args_operand(args, 1)), "/");
    if (is_image) {
        add_number(&path, "?member=", args, "member", "0");
        add_number(&path, "&page=", args, "page", "1");
        return buffer_ok(&path, err) && save_image(args, buffer_text(&path), err);
    }
    add_number(&path, args_has(args, "text") ? "?view=text&offset=" : "?offset=", args, "offset",
               "0");
    return buffer_ok(&path, err) &&
           remote_call(args, &(struct api_call){.method = "GET", .path = buffer_text(&path)}, &page,
                       err) &&
           (args_has(args, "json") ? print_json(page, err) : print_page(page, err));
}

const struct command command_approval_preview = {
    .name = "approval preview",
    .operands = "JOB FILE",
    .summary = "Look at a held file without fetching its bytes",
    .example = "lazaret approval preview job_5f0c... summary.csv",
    .options =
        OPTIONS({"offset", "N", "the first row or line to show, from 0", 0},
                {"text", NULL, "show a table as text, with nothing cut or hidden", 0},
                {"image", "FILE", "save a picture, drawn afresh, as this PNG file", 0},
                {"page", "N", "with --image: the page of a PDF, from 1", 0},
                {"member", "N", "with --image: a picture inside the file", 0}, REMOTE_OPTIONS),
    .run = run_preview,
};

static bool vote(const struct arguments *args, const char *decision, struct error *err)
{
    struct api_path path = api_path("/v1/approvals/", args_operand(args, 0), "/votes");

    return remote_post(args, path.text, json_pack("{ss}", "decision", decision),
                       NAMES("reason", "verdict"), err);
}

static bool run_approve(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return vote(args, "approve", err);
}

static bool run_reject(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return vote(args, "reject", err);
}

static const struct option_spec vote_options[] = {
    OPTION_REASON,
    {"verdict", "DIGEST", "the verdict_digest that `approval show` gave you", OPTION_REQUIRED},
    REMOTE_OPTIONS,
    {0},
};

const struct command command_approval_approve = {
    .name = "approval approve",
    .operands = "JOB",
    .summary = "Vote to release a held job",
    .example =
        "lazaret approval approve --reason \"totals only\" --verdict sha256:9b1e... job_5f0c...",
    .options = vote_options,
    .run = run_approve,
};

const struct command command_approval_reject = {
    .name = "approval reject",
    .operands = "JOB",
    .summary = "Reject a held job, whatever any other approver says",
    .example =
        "lazaret approval reject --reason \"names staff\" --verdict sha256:9b1e... job_5f0c...",
    .options = vote_options,
    .run = run_reject,
};
