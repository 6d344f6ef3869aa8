/* The copy of an input that a plan sees. The real rows stay, so that outputs can be searched for
 * their values. */
#include "common/base/io.h"
#include "inspection/stage_parts.h"

static bool disguise(const struct inspector *inspector, const struct policy *policy,
                     const struct input *input, const struct secret *key, bool with_csv,
                     struct staged_input *staged, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{ss ss}", "input", input->name, "key", key->text);
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int rows = -1;

    if (with_csv)
        close_fd(&staged->csv);
    if (!io_scratch_file(inspector->scratch, &rows, err) ||
        (with_csv && !io_scratch_file(inspector->scratch, &staged->csv, err)))
        return false;
    struct order order = {"pseudonyms",
                          "disguise",
                          stage_checks,
                          policy,
                          args,
                          .reads = FILES({"rows", staged->rows}),
                          .writes = FILES({"out", rows}, {with_csv ? "csv" : NULL, staged->csv})};

    if (!call_worker(inspector, &order, &reply, err))
        return false;
    staged->disguised_rows = take_fd(&rows);
    staged->is_disguised = true;
    return true;
}

bool stage_pseudonyms(const struct inspector *inspector, const struct policy *policy, bool with_csv,
                      struct staging *staging, struct error *err)
{
    for (size_t i = 0; i < policy->input_count; i++) {
        if (!policy->inputs[i].disguised || staging->inputs[i].is_disguised)
            continue;
        if ((!staging->key.text[0] && !secret_new("pseudonyms", &staging->key, err)) ||
            !disguise(inspector, policy, &policy->inputs[i], &staging->key, with_csv,
                      &staging->inputs[i], err))
            return false;
    }
    return true;
}
