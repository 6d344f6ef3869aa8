/* `lazaret verify` and `lazaret receipt`. */
#include <stdio.h>

#include "cli/evidence.h"
#include "cli/remote.h"
#include "common/base/io.h"
#include "common/base/utf8.h"
#include "compliance/receipts/envelope.h"
#include "compliance/receipts/explain.h"

#define OPTION_RECEIPT                                                                             \
    {                                                                                              \
        "receipt", "FILE", "as the gateway gave it, or its envelope alone", OPTION_REQUIRED        \
    }

static bool open_receipt(const struct arguments *args, struct proven *out, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};
    AUTO_JSON json_t *receipt = NULL;

    return evidence_read_keys(args, &ring, err) &&
           evidence_read_json(args_value(args, "receipt"), &receipt, err) &&
           receipt_verify(receipt, &ring, out, err);
}

/* It reads to the end, so a pipe will do. */
static bool digest_path(const char *path, struct digest *out, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};
    AUTO_CLOSE int fd = -1;
    uint8_t block[64 * KIB];
    size_t got;

    if (!io_open_path(path, &fd, err))
        return false;
    do {
        if (!io_read(fd, block, sizeof block, &got, err))
            return fail_as(err, ERROR_INVALID, "%s: %s", path, err->text);
        hasher_add(&hasher, slice_of(block, got));
    } while (got);
    return hasher_finish(&hasher, out, err);
}

static bool check_report(const struct proven *proven, const char *path, json_t *files,
                         struct error *err)
{
    struct digest digest;

    if (!digest_path(path, &digest, err))
        return false;
    if (!proven->is_release)
        return fail_as(err, ERROR_CONFLICT,
                       "this receipt is for a job that was rejected, so it vouches for no file. "
                       "`lazaret receipt explain` shows it");
    const char *name = proven_subject(proven, &digest);

    if (!name)
        return fail_as(err, ERROR_CONFLICT,
                       "%s is not one of the files in this receipt. It was changed, which saving "
                       "it from a spreadsheet is enough to do, or it is from another release",
                       path);
    return json_push(files,
                     json_pack("{so so ss}", "path", json_visible(slice_text(path), 4 * KIB),
                               "name", json_visible(slice_text(name), 4 * KIB), "digest",
                               digest_format(&digest).text),
                     err);
}

static bool print_proven(const struct arguments *args, const struct proven *proven, json_t *files,
                         struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);
    AUTO_JSON json_t *result = json_pack(
        "{sb sb sO ss sO}", "verified", true, "logged", proven->inclusion.leaf != NULL, "files",
        files, "key", digest_format(&proven->signer).text, "statement", proven->statement);
    json_t *file;
    size_t i;

    if (args_has(args, "json"))
        return print_json(result, err);
    json_array_foreach (files, i, file)
        buffer_printf(&text, "VERIFIED: %s is, byte for byte, the %s that the gateway released.\n",
                      json_get_text(file, "path"), json_get_text(file, "name"));
    buffer_add_text(
        &text, json_array_size(files) ? "\n" : "No report was checked against this receipt.\n\n");
    receipt_explain(proven, &text);
    fputs(buffer_text(&text), stdout);
    return buffer_ok(&text, err);
}

static bool run_verify(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_PROVEN struct proven proven = {0};
    AUTO_JSON json_t *files = json_array();
    bool holds = open_receipt(args, &proven, err);

    for (size_t i = 0; holds && args_operand(args, i); i++)
        holds = check_report(&proven, args_operand(args, i), files, err);
    return holds ? print_proven(args, &proven, files, err) : evidence_refuse(args, NULL, code, err);
}

const struct command command_verify = {
    .name = "verify",
    .operands = "REPORT...",
    .summary = "Check a report against its receipt, offline, and explain the decision",
    .example = "lazaret verify --key all.pem --receipt receipt.json report.csv",
    .options = OPTIONS(OPTION_KEY, OPTION_RECEIPT, OPTION_JSON),
    .run = run_verify,
};

const struct command command_receipt_explain = {
    .name = "receipt explain",
    .operands = "",
    .summary = "Check and explain a receipt with no report, such as a rejection's",
    .example = "lazaret receipt explain --key all.pem --receipt receipt.json",
    .options = OPTIONS(OPTION_KEY, OPTION_RECEIPT, OPTION_JSON),
    .run = run_verify,
};

static bool run_get(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *id = args_operand(args, 0);
    bool is_job = slice_starts_with(slice_text(id), SLICE("job_"));
    struct api_path path = api_path(is_job ? "/v1/jobs/" : "/v1/releases/", id, "/receipt");
    AUTO_JSON json_t *receipt = NULL;

    (void)code;
    return remote_call(args, &(struct api_call){"GET", .path = path.text}, &receipt, err) &&
           print_json(args_has(args, "envelope") ? json_object_get(receipt, "envelope") : receipt,
                      err);
}

const struct command command_receipt_get = {
    .name = "receipt get",
    .operands = "ID",
    .summary = "Print the receipt of a release, or of a job that was released or rejected",
    .example = "lazaret receipt get rel_5f0c... > receipt.json",
    .options =
        OPTIONS({"envelope", NULL, "only the envelope, as cosign takes it", 0}, REMOTE_OPTIONS),
    .run = run_get,
};
