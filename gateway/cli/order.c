#include "cli/order.h"

#include "cli/remote.h"

static bool is_upload_id(const char *source)
{
    return slice_starts_with(slice_text(source), SLICE("in_")) && name_is_valid(source) &&
           access(source, F_OK) != 0;
}

/* `uploads` keeps the ids that the files' sources then borrow. */
static bool upload_files(const struct arguments *args, struct exports *exports, json_t *uploads,
                         struct error *err)
{
    struct export_file *end = exports->files + exports->count;

    for (struct export_file *file = exports->files; file < end; file++)
        if (!is_upload_id(file->source) && !remote_open_upload(file->source, &file->fd, err))
            return false;
    for (struct export_file *file = exports->files; file < end; file++) {
        json_t *input = NULL;

        if (file->fd < 0)
            continue;
        if (!remote_upload(args, file->fd, basename(file->source), &input, err) ||
            !json_push(uploads, input, err))
            return false;
        file->source = json_get_text(input, "id");
    }
    return true;
}

bool order_from_args(const struct arguments *args, json_t **out, struct error *err)
{
    AUTO_EXPORTS struct exports exports = {0};
    AUTO_JSON json_t *uploads = json_array();

    if (!args_has(args, "profile") && !args_has(args, "policy") && !args_has(args, "from"))
        return fail_as(err, ERROR_INVALID, "--profile is missing. Give it, or --policy, or --from");
    if (!inputs_from_args(args, &exports, err) || !upload_files(args, &exports, uploads, err))
        return false;
    *out = json_pack("{ss* ss* ss* so}", "profile", args_value(args, "profile"), "policy",
                     args_value(args, "policy"), "from", args_value(args, "from"), "inputs",
                     exports_order(&exports));
    return *out || fail_as(err, ERROR_INVALID, "every argument must be text in UTF-8");
}

bool task_from_args(const struct arguments *args, json_t **out, struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;

    return args_list(args, "recipient", &recipients, err) && order_from_args(args, out, err) &&
           brief_from_args(args, *out, err) &&
           (!recipients || json_put(*out, "recipients", TAKE(recipients), err));
}
