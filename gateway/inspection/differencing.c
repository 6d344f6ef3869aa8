#include "inspection/differencing.h"

#include "common/base/io.h"
#include "inspection/compute.h"

static const char *const checks[] = {CHECK_DIFFERENCING, NULL};

static size_t count_totals(const struct policy *policy)
{
    size_t count = 0;

    for (size_t i = 0; i < policy->output_count; i++)
        count += output_totals(&policy->outputs[i], 0) != NULL;
    return count;
}

bool policy_has_totals(const struct policy *policy)
{
    return count_totals(policy) > 0;
}

static bool call_comparer(const struct inspector *inspector, const struct inspection_order *order,
                          struct inspection *out, struct reply *reply, struct error *err)
{
    const struct policy *policy = order->policy;
    const struct sent_groups *sent = order->sent;
    AUTO_JSON json_t *args = json_pack("{ss sb}", "key", sent ? sent->key : "", "must_compare",
                                       !sent || sent->must_compare);
    struct input_files reads = {.files = {{"tables", out->tables}}, .count = 1};

    input_files_add(&reads, policy, order->staging, INPUTS_WHOLE);
    if (sent)
        reads.files[reads.count++] = (struct named_fd){"history", sent->history};
    if (!args)
        return fail_memory(err);
    if (!io_scratch_file(inspector->scratch, &out->groups, err))
        return false;
    out->has_groups = true;
    struct order work = {"differencing",
                         "compare",
                         checks,
                         policy,
                         args,
                         reads.files,
                         .writes = FILES({"groups", out->groups})};

    return call_worker(inspector, &work, reply, err);
}

/* The worker's word is taken only for which of the jobs that it was given. */
static bool add_compared(const struct sent_groups *sent, const json_t *claims,
                         struct verdict *verdict, struct error *err)
{
    AUTO_JSON json_t *jobs = json_array();
    json_t *job;
    size_t i;

    json_array_foreach (sent->jobs, i, job)
        if (json_array_size(jobs) < DIFFERENCING_MAX_PAIRS &&
            json_array_has_text(claims, json_string_value(job)) &&
            !json_push(jobs, json_incref(job), err))
            return false;
    return json_put(verdict->document, "compared_with", TAKE(jobs), err);
}

bool differencing_check(const struct inspector *inspector, const struct inspection_order *order,
                        struct inspection *out, struct error *err)
{
    const struct sent_groups *sent = order->sent;
    AUTO_REPLY struct reply reply = {0};
    struct error failure;

    /* With no recipient, there is only the report itself to compare with. */
    if (order->skips_differencing || count_totals(order->policy) < (sent ? 1 : 2))
        return true;
    if (!call_comparer(inspector, order, out, &reply, &failure))
        return verdict_add_error(&out->verdict, checks, failure.text, err);
    if (sent && sent->is_cut_short)
        reply_finding(&reply, &(struct finding){.rule = CHECK_DIFFERENCING, .action = ACTION_HOLD},
                      "the recipients have been sent more totals than can be compared at once (the "
                      "limit sentGroupsBytes), so the oldest were left out. An operator can raise "
                      "the limit.");
    return verdict_add(&out->verdict, &reply, err) &&
           (!sent || add_compared(sent, json_object_get(reply.data, "jobs"), &out->verdict, err));
}
