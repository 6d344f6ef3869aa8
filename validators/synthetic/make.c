#include "common/base/io.h"
#include "validators/synthetic/operations.h"
#include "validators/synthetic/synthetic.h"

static bool write_exports(const struct request *request, const struct policy *policy,
                          const json_t *texts, struct error *err)
{
    for (size_t i = 0; i < policy->input_count; i++) {
        int fd;

        if (!request_file(request, policy->inputs[i].name, &fd, err) ||
            !io_write(fd, slice_text(json_string_value(json_array_get(texts, i))), err))
            return false;
    }
    return true;
}

bool synthetic_make(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy plain = {0};
    AUTO_JSON json_t *texts = NULL;
    bool is_strict = json_is_true(json_object_get(request->args, "strict"));

    (void)state;
    reply_check(reply, CHECK_INPUT, "synthetic " LAZARET_VERSION);
    if (!policy_from_json(request->policy, &policy, err) ||
        !synthetic_policy(&policy, is_strict, &plain, err))
        return false;
    if (!synthetic_exports(&policy, &texts, err)) {
        reply_finding(reply, &(struct finding){.rule = CHECK_INPUT}, "%s", err->text);
        return err->kind == ERROR_CONFLICT;
    }
    reply_data(reply, "policy", json_incref(plain.document));
    return write_exports(request, &policy, texts, err);
}
