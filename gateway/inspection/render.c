#include "inspection/render.h"

#include "base/io.h"

static const char *const render_checks[] = {CHECK_RENDER, NULL};

struct rendering {
    struct call call;
    int pack;
};

static bool is_original(const struct policy *policy, const struct snapshot_file *file)
{
    const struct output *output = policy_output(policy, slice_text(file->name));

    return output && output->original;
}

static bool has_rendered_table(const struct inspection_order *order)
{
    for (size_t i = 0; i < order->snapshot->file_count; i++) {
        const struct output *output =
            policy_output(order->policy, slice_text(order->snapshot->files[i].name));

        if (output && output->kind == OUTPUT_TABLE && !output->original)
            return true;
    }
    return false;
}

static bool start(const struct inspector *inspector, const struct inspection_order *order,
                  const char *format, int tables, struct rendering *rendering, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{ss ss}", "format", format, "classification",
                                       classification_names[order->classification]);

    if (!io_scratch_file(inspector->scratch, &rendering->pack, err))
        return false;
    struct order call = {
        .worker = "render",
        .operation = "render",
        .checks = render_checks,
        .policy = order->policy,
        .args = args,
        .reads = FILES({"tables", tables}),
        .writes = FILES({"reports", rendering->pack}),
    };

    call_start(inspector, &call, &rendering->call);
    return true;
}

/* The renderer's files get the same scrutiny of names as a job's, and are hashed here. */
static bool finish(const struct inspector *inspector, struct rendering *rendering,
                   struct reply *merged, struct snapshot *reports, struct error *err)
{
    AUTO_CLOSE int pack = rendering->pack;
    AUTO_REPLY struct reply reply = {0};
    struct inspector roomy = *inspector;

    roomy.limits.snapshot_bytes = inspector->limits.worker_file_bytes;
    if (!call_finish(&rendering->call, &reply, err))
        return false;
    if (json_object_update(merged->checks, reply.checks) != 0 ||
        json_array_extend(merged->findings, reply.findings) != 0 ||
        json_array_extend(merged->notices, reply.notices) != 0)
        return fail_memory(err);
    if (reply_has(&reply, ACTION_REJECT))
        return true;
    if (!snapshot_of_pack(&roomy, pack, reports, err))
        return false;
    return (reports->is_frozen && reports->file_count > 0) ||
           fail(err, "the render worker wrote no report, or one with a name that is not allowed");
}

/* Every format at once. */
static bool render_reports(const struct inspector *inspector, const struct inspection_order *order,
                           struct inspection *out, struct reply *merged, struct error *err)
{
    const char *const *formats = order->policy->release.formats;
    struct rendering renderings[INSPECTION_MAX_FORMATS];
    struct error later;
    size_t count = 0;
    bool rendered = true;

    while (rendered && count < INSPECTION_MAX_FORMATS && formats[count]) {
        rendered = start(inspector, order, formats[count], out->tables, &renderings[count], err);
        count += rendered;
    }
    for (size_t i = 0; i < count; i++)
        rendered &=
            finish(inspector, &renderings[i], merged, &out->reports[i], rendered ? err : &later);
    return rendered;
}

static void deliver(struct inspection *out, const struct snapshot *from,
                    const struct snapshot_file *file, bool original, struct reply *reply)
{
    for (size_t i = 0; i < out->file_count; i++)
        if (strcmp(out->files[i].name, file->name) == 0)
            reply_finding(reply,
                          &(struct finding){.rule = CHECK_RENDER, .file = slice_text(file->name)},
                          "a rendered report has this name too. Give the file another one");
    out->files[out->file_count++] = (struct deliverable){
        file->name, from->pack, file->offset, file->size, file->digest, original,
    };
}

static bool list_deliverables(const struct inspection_order *order, struct inspection *out,
                              struct reply *reply, struct error *err)
{
    const struct snapshot *snapshot = order->snapshot;
    size_t room = snapshot->file_count;

    for (size_t i = 0; i < INSPECTION_MAX_FORMATS; i++)
        room += out->reports[i].file_count;
    if (!(out->files = arena_alloc(&out->arena, room, sizeof *out->files)))
        return fail_memory(err);
    for (size_t i = 0; i < INSPECTION_MAX_FORMATS; i++)
        for (size_t j = 0; j < out->reports[i].file_count; j++)
            deliver(out, &out->reports[i], &out->reports[i].files[j], false, reply);
    for (size_t i = 0; i < snapshot->file_count; i++)
        if (is_original(order->policy, &snapshot->files[i]))
            deliver(out, snapshot, &snapshot->files[i], true, reply);
    if (out->file_count == 0)
        reply_finding(reply, &(struct finding){.rule = CHECK_RENDER},
                      "the policy releases none of these files, so there is nothing to deliver");
    return true;
}

/* Binds the delivered files to the verdict. */
static bool record_deliverables(struct inspection *out, struct error *err)
{
    json_t *list = json_array();

    if (!json_put(out->verdict.document, "deliverables", list, err))
        return false;
    for (const struct deliverable *file = out->files; file < out->files + out->file_count; file++)
        if (!json_push(list,
                       json_pack("{ss sI ss sb}", "name", file->name, "size",
                                 (json_int_t)file->size, "digest",
                                 digest_format(&file->digest).text, "original", file->original),
                       err))
            return false;
    return true;
}

bool render_deliverables(const struct inspector *inspector, const struct inspection_order *order,
                         struct inspection *out, struct error *err)
{
    AUTO_REPLY struct reply reply = reply_new();
    struct error failure;

    reply_check(&reply, CHECK_RENDER, "lazaret " LAZARET_VERSION);
    if (out->has_tables && has_rendered_table(order) &&
        !render_reports(inspector, order, out, &reply, &failure))
        return verdict_add_error(&out->verdict, render_checks, failure.text, err);
    if (!reply_has(&reply, ACTION_REJECT) &&
        !(list_deliverables(order, out, &reply, err) && record_deliverables(out, err)))
        return false;
    return verdict_add(&out->verdict, &reply, err);
}
