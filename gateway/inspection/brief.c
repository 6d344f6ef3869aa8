#include "inspection/brief.h"

#include "common/base/lines.h"
#include "common/base/utf8.h"

/* The table worker judges each value as it would a cell, and gives its standard spelling. */
static bool spell_values(const struct inspector *inspector, const struct policy *policy,
                         json_t *values, struct error *err)
{
    struct order order = {"table", "parameters", NAMES(CHECK_INPUT), policy, .args = values};
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(inspector, &order, &reply, err))
        return false;
    const json_t *fault = json_array_get(reply.findings, 0);

    if (fault)
        return fail_as(err, ERROR_INVALID, "%s", json_get_text(fault, "message"));
    for (const char *const *name = policy->brief.parameters.names; *name; name++) {
        const char *text = json_get_text(reply.data, *name);

        if (!text || text_characters(slice_text(text)) > BRIEF_VALUE_CHARACTERS ||
            !utf8_is_plain_line(slice_text(text)))
            return fail_as(err, ERROR_INVALID, "the parameter %s cannot be written out", *name);
        if (!json_put(values, *name, json_string(text), err))
            return false;
    }
    return true;
}

bool brief_accept(const struct inspector *inspector, const struct policy *policy,
                  const json_t *order, json_t **out, struct error *err)
{
    AUTO_JSON json_t *brief = NULL;

    if (!brief_gather(policy, order, &brief, err))
        return false;
    json_t *values = json_object_get(brief, "parameters");

    if (values && !spell_values(inspector, policy, values, err))
        return false;
    *out = TAKE(brief);
    return true;
}

bool brief_adopt(const struct inspector *inspector, struct policy *policy, const json_t *order,
                 struct error *err)
{
    AUTO_JSON json_t *brief = NULL;

    return brief_accept(inspector, policy, order, &brief, err) && brief_apply(policy, brief, err);
}
