#include "inspection/inspect.h"

#include "inspection/checks.h"
#include "inspection/differencing.h"
#include "inspection/evidence.h"
#include "inspection/files.h"
#include "inspection/render.h"

void inspection_free(struct inspection *inspection)
{
    verdict_free(&inspection->verdict);
    for (size_t i = 0; i < INSPECTION_MAX_FORMATS; i++)
        snapshot_free(&inspection->reports[i]);
    if (inspection->has_tables)
        close_fd(&inspection->tables);
    if (inspection->has_groups)
        close_fd(&inspection->groups);
    computed_free(&inspection->computed);
    arena_free(&inspection->arena);
    *inspection = (struct inspection){0};
}

static void require(struct buffer *required, const char *check)
{
    buffer_add(required, slice_of(&check, sizeof check));
}

static bool inspect_frozen(const struct inspector *inspector, const struct inspection_order *order,
                           struct stagers *stagers, struct inspection *out, struct buffer *required,
                           struct error *err)
{
    AUTO_REPLY struct reply files = reply_new();
    struct verdict *verdict = &out->verdict;
    struct inspection_order resolved = *order;

    check_files(order->policy, order->snapshot, &files);
    if (!verdict_add(verdict, &files, err) ||
        !run_checks(inspector, &resolved, stagers, out, required, err))
        return false;
    if (!verdict->rejects && !verdict->unfinished &&
        !differencing_check(inspector, &resolved, out, err))
        return false;
    if (!order->render)
        return true;
    require(required, CHECK_RENDER);
    return verdict->rejects || verdict->unfinished ||
           render_deliverables(inspector, &resolved, out, err);
}

bool inspect_while_staging(const struct inspector *inspector, const struct inspection_order *order,
                           struct stagers *stagers, struct inspection *out, struct error *err)
{
    AUTO_BUFFER struct buffer required = buffer_new(64 * KIB);
    struct verdict *verdict = &out->verdict;

    require(&required, CHECK_SNAPSHOT);
    require(&required, CHECK_FILES);
    if (!verdict_open(verdict, err) || !evidence_add_subjects(verdict, order, err) ||
        !verdict_add(verdict, &order->snapshot->collection, err) ||
        (order->snapshot->is_frozen &&
         !inspect_frozen(inspector, order, stagers, out, &required, err)))
        return false;
    require(&required, NULL);
    verdict->recipients_read_inputs = order->recipients_read_inputs;
    if (!buffer_ok(&required, err) || !stage_await(stagers, err) ||
        !evidence_add_inputs(verdict, order, err) ||
        !verdict_close(verdict, &order->policy->release, (const char *const *)required.ptr, err))
        return false;
    if (verdict->outcome != OUTCOME_PASS)
        out->file_count = 0;
    return true;
}

bool inspect_snapshot(const struct inspector *inspector, const struct inspection_order *order,
                      struct inspection *out, struct error *err)
{
    return inspect_while_staging(inspector, order, NULL, out, err);
}

static bool finish_lint(struct call *call, json_t *data, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    if (!call_finish(call, &reply, err))
        return false;
    const json_t *first = json_array_get(reply.findings, 0);

    if (data && json_object_update(data, reply.data) != 0)
        return fail_memory(err);
    return !first || fail_as(err, ERROR_INVALID, "%s", json_get_text(first, "message"));
}

static bool lint_resolved(const struct inspector *inspector, const struct policy *policy,
                          struct error *err)
{
    static const char *const workers[] = {"table", "schema", "rules", "sensitive"};
    static const char *const checks[] = {CHECK_POLICY, NULL};
    struct call calls[COUNT(workers)];
    struct error later;
    bool sound = true;

    for (size_t i = 0; i < COUNT(workers); i++) {
        struct order order = {workers[i], "lint", checks, .policy = policy};

        call_start(inspector, &order, &calls[i]);
    }
    for (size_t i = 0; i < COUNT(workers); i++)
        sound &= finish_lint(&calls[i], NULL, sound ? err : &later);
    return sound;
}

/* With no data, a query's columns get the types that its text suggests. */
bool inspect_policy(const struct inspector *inspector, const struct policy *policy,
                    struct error *err)
{
    if (policy_is_resolved(policy))
        return lint_resolved(inspector, policy, err);
    struct order order = {"rules", "lint", NAMES(CHECK_POLICY), .policy = policy};
    AUTO_POLICY struct policy resolved = {0};
    AUTO_JSON json_t *data = json_object();
    AUTO_JSON json_t *fields = json_object();
    struct call call;

    call_start(inspector, &order, &call);
    return finish_lint(&call, data, err) &&
           compute_resolve(policy, json_object_get(data, "fields"), fields, &resolved, err) &&
           lint_resolved(inspector, &resolved, err);
}
