/* `lazaret hold` and `lazaret retention`. */
#include "cli/remote.h"
#include "cli/state.h"
#include "compliance/retention/dispose.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

static bool run_hold_add(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_post(args, "/v1/legal-holds", json_pack("{ss}", "subject", args_operand(args, 0)),
                       NAMES("reason"), err);
}

const struct command command_hold_add = {
    .name = "hold add",
    .operands = "ID",
    .summary = "Place a legal hold on an input and its jobs, or on a job and its inputs",
    .example = "lazaret hold add --reason \"matter 2026-114\" job_9a41...",
    .options = OPTIONS(OPTION_REASON, REMOTE_OPTIONS),
    .run = run_hold_add,
};

static bool run_hold_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = "/v1/legal-holds"}, err);
}

const struct command command_hold_list = {
    .name = "hold list",
    .operands = "",
    .summary = "List the tenant's legal holds",
    .example = "lazaret hold list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_hold_list,
};

static bool run_hold_lift(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_post(args, api_path("/v1/legal-holds/", args_operand(args, 0), "/lift").text,
                       json_object(), NAMES("reason"), err);
}

const struct command command_hold_lift = {
    .name = "hold lift",
    .operands = "HOLD",
    .summary = "Lift a legal hold, as an auditor. What is overdue is then disposed of",
    .example = "lazaret hold lift --reason \"settled\" hold_c81d...",
    .options = OPTIONS(OPTION_REASON, REMOTE_OPTIONS),
    .run = run_hold_lift,
};

static bool run_show(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/retention/", args_operand(args, 0), "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_retention_show = {
    .name = "retention show",
    .operands = "ID",
    .summary = "Show until when an input or a job's data is kept, and what holds it",
    .example = "lazaret retention show in_77c2...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_show,
};

static bool run_dispose(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_post(args, api_path("/v1/retention/", args_operand(args, 0), "/dispose").text,
                       json_object(), NAMES("part", "reason"), err);
}

const struct command command_retention_dispose = {
    .name = "retention dispose",
    .operands = "ID",
    .summary = "Destroy an input or a job's data now, as a data owner",
    .example = "lazaret retention dispose --reason \"uploaded by mistake\" in_77c2...",
    .options = OPTIONS({"part", "snapshot|logs|reports", "of a job (default: all three)", 0},
                       OPTION_REASON, REMOTE_OPTIONS),
    .run = run_dispose,
};

static bool run_erase(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct disposal disposal = {.actor = ACTOR_CONSOLE, .reason = args_value(args, "reason")};
    AUTO_CONSOLE struct console console = {0};
    int64_t erased;

    (void)code;
    if (!console_open_tenant(args, &console, err) ||
        !subject_find(console.db, console.tenant, args_operand(args, 0), &disposal.subject, err) ||
        !dispose_of_details(console.db, &disposal, &erased, err) || !db_commit(console.db, err))
        return false;
    AUTO_JSON json_t *result =
        json_pack("{ss sI}", "job", disposal.subject.id, "events", (json_int_t)erased);

    return blob_sweep(console.gateway.store, err) && print_reply(args, result, err);
}

const struct command command_retention_erase = {
    .name = "retention erase",
    .operands = "JOB",
    .summary =
        "Destroy a job's data, code and receipt, and its events' details. The log still verifies",
    .example = "lazaret retention erase --state /var/lib/lazaret --reason \"order 17\" job_9a41...",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT, OPTION_REASON, OPTION_JSON),
    .run = run_erase,
};
