#include "cli/reasoned.h"

bool post_options(const struct arguments *args, const char *path, json_t *body,
                  const char *const *options, struct error *err)
{
    AUTO_JSON json_t *owned = body;

    for (; *options; options++)
        if (args_has(args, *options) &&
            !json_put(owned, *options, json_string(args_value(args, *options)), err))
            return fail_as(err, ERROR_INVALID, "every argument must be text in UTF-8");
    return remote_show(args, &(struct api_call){"POST", path, .json = owned}, err);
}
