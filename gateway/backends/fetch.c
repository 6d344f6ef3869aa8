/* Calls to the fetcher and the invoker. Their replies are believed only as far as a fixed code and
 * a reason, which takes the job's classification. */
#include "backends/type.h"
#include "common/base/io.h"
#include "inspection/manifest.h"

static void take_refusal(struct instance *instance, const json_t *refusal)
{
    static const char *const codes[] = {CODE_BACKEND_UNAVAILABLE, CODE_NO_REFERENCE,
                                        CODE_PRODUCER_REFUSED, CODE_OUTPUTS_CHANGED, NULL};
    int position = names_find(codes, json_get_text(refusal, "code"));

    instance_reject(instance, codes[position < 0 ? 0 : position], "%.*s",
                    SLICE_ARGS(slice_text(json_get_text(refusal, "reason"))));
}

bool pull_call(struct pull *pull, struct order order, json_t **data, struct error *err)
{
    static const char *const no_checks[] = {NULL};
    AUTO_JSON json_t *args = json_copy(pull->settings);
    AUTO_REPLY struct reply reply = {0};
    struct call call;

    if (!args || (order.args && json_object_update(args, order.args) != 0))
        return fail_memory(err);
    order.args = args;
    order.checks = no_checks;
    order.time_ms = (uint64_t)json_get_int(args, "timeout");
    call_start(pull->inspector, &order, &call);
    if (!call_finish(&call, &reply, err))
        return call.ending.kind == ENDING_TIMED_OUT
                   ? fail(err, "a step took longer than the backend's timeout of %s",
                          units_format(UNIT_MILLISECONDS, order.time_ms).text)
                   : false;
    if (json_object_get(reply.data, "refusal"))
        take_refusal(pull->instance, json_object_get(reply.data, "refusal"));
    if (data)
        *data = json_incref(reply.data);
    return true;
}

static bool refuse_oversize(const struct limits *limits, struct snapshot *out, struct error *err)
{
    struct manifest unused;

    if (!manifest_begin(limits, out, &unused, err))
        return false;
    reply_finding(&out->collection, &(struct finding){.rule = CHECK_SNAPSHOT},
                  "the files pass %s (the limit snapshotBytes)",
                  units_format(UNIT_BYTES, limits->snapshot_bytes).text);
    return true;
}

/* Nothing is unpacked until the whole stream has come and its sender has ended well. */
bool pull_tar(struct pull *pull, struct order order, struct snapshot *out, struct error *err)
{
    struct named_fd writes[4] = {0};
    AUTO_JSON json_t *data = NULL;
    AUTO_CLOSE int spool = -1;

    if (!io_scratch_file(pull->inspector->scratch, &spool, err))
        return false;
    writes[0] = (struct named_fd){"spool", spool};
    for (size_t i = 0; i + 2 < COUNT(writes) && order.writes && order.writes[i].name; i++)
        writes[i + 1] = order.writes[i];
    order.writes = writes;
    if (!pull_call(pull, order, &data, err))
        return false;
    if (json_get_bool(data, "oversize"))
        return refuse_oversize(&pull->inspector->limits, out, err);
    struct order unpack = {"collect", "tar", .reads = FILES({"archive", spool})};

    return pull->instance->code || snapshot_collect(pull->inspector, &unpack, out, err);
}
