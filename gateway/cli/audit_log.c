/* `lazaret audit export`, `audit checkpoint` and `audit verify`: the log as evidence. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/evidence.h"
#include "cli/remote.h"
#include "common/base/io.h"
#include "state/audit/check.h"

#define LINE_MAX_BYTES (32 * MIB)
enum { MAX_KEPT = 256 };

static bool run_export(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return evidence_fetch(args, "/v1/audit/log", err);
}

const struct command command_audit_export = {
    .name = "audit export",
    .operands = "",
    .summary = "Print the tenant's whole audit log, for `audit verify`",
    .example = "lazaret audit export > audit-log.jsonl",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_export,
};

static bool check_extension(const struct checkpoint *kept, const json_t *reply,
                            const struct keyring *ring, struct error *err)
{
    const json_t *hashes = json_object_get(reply, "proof");
    struct hashes proof = {0};
    struct checkpoint now;

    if (!checkpoint_open(slice_text(json_get_text(reply, "checkpoint")), ring, &now, err))
        return false;
    if (strcmp(now.origin.text, kept->origin.text) != 0)
        return fail_as(err, ERROR_INVALID, "your token is for the log %s, and you kept one of %s",
                       now.origin.text, kept->origin.text);
    while (proof.count < COUNT(proof.at) &&
           hash_read(slice_text(json_string_value(json_array_get(hashes, proof.count))),
                     &proof.at[proof.count]))
        proof.count++;
    return (proof.count == json_array_size(hashes) &&
            merkle_extends(&kept->head, &now.head, &proof)) ||
           fail_as(err, ERROR_CONFLICT,
                   "history was rewritten: the log no longer begins with the %" PRIu64
                   " events of the checkpoint that you kept",
                   kept->head.size);
}

static bool run_checkpoint(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};
    AUTO_JSON json_t *reply = NULL;
    struct checkpoint kept;
    char path[64];

    (void)code;
    if (args_has(args, "since") != args_has(args, "key"))
        return fail_as(err, ERROR_INVALID, "--since and --key go together");
    if (!args_has(args, "since"))
        return evidence_fetch(args, "/v1/audit/checkpoint", err);
    if (!evidence_read_keys(args, &ring, err) ||
        !evidence_read_checkpoint(args_value(args, "since"), &ring, &kept, err))
        return false;
    snprintf(path, sizeof path, "/v1/audit/consistency?size=%" PRIu64, kept.head.size);
    return remote_call(args, &(struct api_call){"GET", .path = path}, &reply, err) &&
           check_extension(&kept, reply, &ring, err) &&
           io_write(STDOUT_FILENO, slice_text(json_get_text(reply, "checkpoint")), err);
}

const struct command command_audit_checkpoint = {
    .name = "audit checkpoint",
    .operands = "",
    .summary = "Print the log's signed checkpoint, to keep where the operator cannot reach it",
    .example = "lazaret audit checkpoint --key all.pem --since march.txt > april.txt",
    .options =
        OPTIONS({"since", "FILE", "print it only if it extends this earlier one", 0},
                {"key", "KEYS.pem", "the gateway's public keys, for --since", 0}, REMOTE_OPTIONS),
    .run = run_checkpoint,
};

static bool check_line(struct log_check *check, struct buffer *line, struct error *err)
{
    struct slice text = slice_trim(buffer_slice(line));
    AUTO_JSON json_t *entry = NULL;

    slice_strip_prefix(&text, SLICE("\xEF\xBB\xBF"));
    if (slice_starts_with(text, SLICE("\xFF\xFE")))
        return fail_as(err, ERROR_INVALID, "it was saved as UTF-16. Save it as UTF-8");
    if (text.len && !json_parse(text, &entry, err) && check->log[0]) {
        check->suspect_first = check->suspect_last = check->frontier.size;
        return fail_as(err, ERROR_CONFLICT,
                       "the line for event %" PRIu64 " is damaged or cut short",
                       check->frontier.size);
    }
    bool is_sound = text.len == 0 || log_check_add(check, entry, err);

    buffer_clear(line);
    return is_sound;
}

static bool check_lines(struct log_check *check, int fd, struct error *err)
{
    AUTO_BUFFER struct buffer line = buffer_new(LINE_MAX_BYTES);
    uint8_t block[64 * KIB];
    struct slice part;
    size_t got;

    do {
        if (!io_read(fd, block, sizeof block, &got, err))
            return fail_as(err, ERROR_INVALID, "%s", err->text);
        for (struct slice rest = slice_of(block, got); rest.len;) {
            bool is_whole = slice_split(&rest, '\n', &part);

            buffer_add(&line, part);
            if (line.failed)
                return fail_as(err, ERROR_INVALID, "a line is longer than any that an export has");
            if (is_whole && !check_line(check, &line, err))
                return false;
        }
    } while (got);
    return check_line(check, &line, err) && log_check_finish(check, err);
}

static bool print_sound(const struct arguments *args, const struct log_check *check,
                        struct error *err)
{
    AUTO_JSON json_t *result =
        json_pack("{sb ss sI sI sI sI sI}", "verified", true, "log", check->log, "events",
                  (json_int_t)check->frontier.size, "checkpoints", (json_int_t)check->checkpoints,
                  "confirmed", (json_int_t)check->confirmed, "erased", (json_int_t)check->bare,
                  "withheld", (json_int_t)check->withheld);

    if (args_has(args, "json"))
        return print_json(result, err);
    printf("VERIFIED: all %" PRIu64 " events in the log of %s are as the gateway signed them.\n",
           check->frontier.size, check->log);
    if (check->kept_count)
        printf("The first %" PRIu64 " are also those of the checkpoint that you kept.\n",
               check->confirmed);
    else
        puts("Not checked: that its tail is whole, and that it was never signed anew. That takes "
             "--checkpoint, with one that you kept.");
    if (check->bare)
        printf("The details of %" PRIu64 " were erased, and the log records that.\n", check->bare);
    if (check->withheld)
        printf("Not checked: the details of %" PRIu64
               ", which are marked as above your clearance, or as for readers of an input.\n",
               check->withheld);
    return true;
}

static bool run_verify(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *path = args_operand(args, 0), *kept_path;
    AUTO_KEYRING struct keyring ring = {0};
    struct checkpoint kept[MAX_KEPT];
    struct log_check check = {.ring = &ring, .kept = kept};
    AUTO_CLOSE int fd = -1;

    if (!evidence_read_keys(args, &ring, err))
        return false;
    if (!keyring_newest(&ring, KEY_ED25519))
        return fail_as(err, ERROR_INVALID,
                       "--key has no log key. Use the keys from /v1/keys/all.pem");
    if (args_nth(args, "checkpoint", MAX_KEPT))
        return fail_as(err, ERROR_INVALID, "give at most %d checkpoints", MAX_KEPT);
    while ((kept_path = args_nth(args, "checkpoint", check.kept_count)))
        if (!evidence_read_checkpoint(kept_path, &ring, &kept[check.kept_count++], err))
            return false;
    if (strcmp(path, "-") != 0 && !io_open_path(path, &fd, err))
        return false;
    if (check_lines(&check, fd < 0 ? STDIN_FILENO : fd, err))
        return print_sound(args, &check, err);
    error_prefix(err, "%s", path);
    return evidence_refuse(args,
                           json_pack("{sI sI}", "first", (json_int_t)check.suspect_first, "last",
                                     (json_int_t)check.suspect_last),
                           code, err);
}

const struct command command_audit_verify = {
    .name = "audit verify",
    .operands = "FILE",
    .summary = "Check an exported log, offline, and locate any tampering",
    .example = "lazaret audit verify --key all.pem --checkpoint march.txt audit-log.jsonl",
    .options =
        OPTIONS(OPTION_KEY,
                {"checkpoint", "FILE", "a checkpoint or a receipt that you kept", OPTION_REPEATS},
                OPTION_JSON),
    .run = run_verify,
};
