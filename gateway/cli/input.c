/* `lazaret input`. */
#include <stdio.h>

#include "cli/remote.h"
#include "common/base/names.h"
#include "common/policy/settings.h"

static bool run_upload(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *path = args_operand(args, 0);
    const char *name = args_has(args, "name") ? args_value(args, "name") : basename(path);
    AUTO_JSON json_t *input = NULL;
    AUTO_CLOSE int fd = -1;

    (void)code;
    if (!remote_open_upload(path, &fd, err) || !remote_upload(args, fd, name, &input, err))
        return false;
    if (args_has(args, "json") || !name_is_valid(json_get_text(input, "id")))
        return print_json(input, err);
    puts(json_get_text(input, "id"));
    return true;
}

const struct command command_input_upload = {
    .name = "input upload",
    .operands = "FILE",
    .summary = "Upload an export, and print its id",
    .example = "ledger=$(lazaret input upload ledger.csv)",
    .options =
        OPTIONS({"name", "NAME", "what to call it (default: the file's name)", 0}, REMOTE_OPTIONS),
    .run = run_upload,
};

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show_list(args, "/v1/inputs", "inputs", err);
}

const struct command command_input_list = {
    .name = "input list",
    .operands = "",
    .summary = "List the inputs that you can see, with their terms",
    .example = "lazaret input list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_list,
};

static bool run_remove(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/inputs/", args_operand(args, 0), "/remove");

    (void)code;
    return remote_show(args, &(struct api_call){"POST", .path = path.text}, err);
}

const struct command command_input_remove = {
    .name = "input remove",
    .operands = "INPUT",
    .summary = "Destroy an upload that no legal hold or undecided job needs",
    .example = "lazaret input remove \"$ledger\"",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_remove,
};

static const struct option_spec terms_options[] = {
    {"classification", "CLASS", "public, internal, confidential or restricted", 0},
    {"user", "NAME", "who may order reports from it; \"\" for nobody", OPTION_REPEATS},
    {"group", "NAME", "which groups may; \"\" for none", OPTION_REPEATS},
    {"reader", "NAME", "who may also see its rows, as its uploader can", OPTION_REPEATS},
    {"reader-group", "NAME", "which groups may", OPTION_REPEATS},
    {"policy", "NAME", "under which policies; \"\" for none", OPTION_REPEATS},
    {"add", NULL, "add these names to the lists, in place of replacing them", 0},
    {"remove", NULL, "take these names out of the lists", 0},
    REMOTE_OPTIONS,
    {0},
};

/* With no option, only shows the terms. */
static bool change_terms(const struct arguments *args, const char *path, struct error *err)
{
    static const struct {
        const char *option, *key;
    } lists[] = {{"user", "users"},
                 {"group", "groups"},
                 {"reader", "readers"},
                 {"reader-group", "reader_groups"},
                 {"policy", "policies"}};
    AUTO_JSON json_t *change =
        json_pack("{ss*}", "classification", args_value(args, "classification"));
    const char *verb = args_has(args, "add") ? "add" : args_has(args, "remove") ? "remove" : NULL;
    AUTO_JSON json_t *edits = verb ? json_object() : json_incref(change);
    AUTO_JSON json_t *reply = NULL;

    for (size_t i = 0; i < COUNT(lists); i++) {
        json_t *names = NULL;

        if (!args_list(args, lists[i].option, &names, err) ||
            (names && !json_put(edits, lists[i].key, names, err)))
            return false;
    }
    if (verb && (!json_object_size(edits) || args_has(args, "add") == args_has(args, "remove")))
        return fail_as(err, ERROR_INVALID,
                       "give one of --add and --remove, with names such as --policy NAME");
    if (verb && !json_put(change, verb, TAKE(edits), err))
        return false;
    bool changes = json_object_size(change) > 0;

    return remote_change(
        args, &(struct api_call){changes ? "PATCH" : "GET", path, .json = changes ? change : NULL},
        &reply, err);
}

static bool run_terms(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return change_terms(args, api_path("/v1/inputs/", args_operand(args, 0), "").text, err);
}

const struct command command_input_terms = {
    .name = "input terms",
    .operands = "INPUT",
    .summary = "Show or change an input's classification, users, readers and policies",
    .example = "lazaret input terms \"$ledger\" --group accounts --policy invoice-reconciliation",
    .options = terms_options,
    .run = run_terms,
};

static bool run_settings(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/inputs/", args_operand(args, 0), "/settings");
    bool changes = args_has(args, "set") || args_has(args, "clear");
    AUTO_JSON json_t *settings = json_object();

    (void)code;
    for (size_t i = 0; args_nth(args, "set", i); i++) {
        AUTO_JSON json_t *more = NULL;

        if (!setting_parse(args_nth(args, "set", i), &more, err) ||
            !settings_merge(settings, more, err))
            return false;
    }
    return remote_show(
        args,
        &(struct api_call){changes ? "POST" : "GET", path.text, .json = changes ? settings : NULL},
        err);
}

const struct command command_input_settings = {
    .name = "input settings",
    .operands = "INPUT",
    .summary = "Show or replace how an upload is read, when an order does not say",
    .example =
        "lazaret input settings \"$ledger\" --set encoding=Windows-1251 --set amount.column=3",
    .options = OPTIONS({"set", "KEY=VALUE", "a setting, or FIELD.KEY=VALUE", OPTION_REPEATS},
                       {"clear", NULL, "remove them all", 0}, REMOTE_OPTIONS),
    .run = run_settings,
};

static bool run_defaults(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return change_terms(args, "/v1/input-defaults", err);
}

const struct command command_input_defaults = {
    .name = "input defaults",
    .operands = "",
    .summary = "Show or change the terms that the tenant's uploads start with",
    .example = "lazaret input defaults --add --policy grouped-spending",
    .options = terms_options,
    .run = run_defaults,
};
