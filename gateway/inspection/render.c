#include "inspection/render.h"

#include "common/base/io.h"
#include "inspection/included.h"

static const char *const render_checks[] = {CHECK_RENDER, NULL};

/* Up to this size of typed rows, starting a worker costs more than most formats do. */
#define SMALL_TABLES_BYTES (64 * KIB)

struct rendering {
    const char *const *formats;
    json_t *withheld;                  /* borrowed from the verdict */
    int packs[INSPECTION_MAX_FORMATS]; /* one for each format */
    size_t count;
};

static void rendering_free(struct rendering *rendering)
{
    while (rendering->count)
        close_fd(&rendering->packs[--rendering->count]);
}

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
    return policy_computes(order->policy);
}

/* One worker, for `count` formats from `first` on. */
static void start(const struct inspector *inspector, const struct inspection_order *order,
                  int tables, const struct rendering *rendering, size_t first, size_t count,
                  struct call *call)
{
    struct named_fd packs[INSPECTION_MAX_FORMATS + 1] = {0};
    const char *formats[INSPECTION_MAX_FORMATS + 1] = {0};

    for (size_t i = 0; i < count; i++) {
        formats[i] = rendering->formats[first + i];
        packs[i] = (struct named_fd){formats[i], rendering->packs[first + i]};
    }
    AUTO_JSON json_t *args =
        json_pack("{so ss sO*}", "formats", json_array_of_texts(formats), "classification",
                  classification_names[order->classification], "withheld", rendering->withheld);
    struct order work = {
        .worker = "render",
        .operation = "render",
        .checks = render_checks,
        .policy = order->policy,
        .args = args,
        .reads = FILES({"tables", tables}),
        .writes = packs,
    };

    call_start(inspector, &work, call);
}

static bool finish(struct call *call, struct reply *merged, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    if (!call_finish(call, &reply, err))
        return false;
    return (json_object_update(merged->checks, reply.checks) == 0 &&
            json_array_extend(merged->findings, reply.findings) == 0 &&
            json_array_extend(merged->notices, reply.notices) == 0) ||
           fail_memory(err);
}

/* Large tables get a worker for each format, side by side. */
static bool run_workers(const struct inspector *inspector, const struct inspection_order *order,
                        int tables, const struct rendering *rendering, struct reply *merged,
                        struct error *err)
{
    struct call calls[INSPECTION_MAX_FORMATS];
    struct error later;
    bool rendered = true;
    uint64_t size;

    if (!io_size(tables, &size, err))
        return false;
    size_t each = size <= SMALL_TABLES_BYTES ? rendering->count : 1;

    for (size_t i = 0; i < rendering->count; i += each)
        start(inspector, order, tables, rendering, i, each, &calls[i]);
    for (size_t i = 0; i < rendering->count; i += each)
        rendered &= finish(&calls[i], merged, rendered ? err : &later);
    return rendered;
}

/* The renderer's files get the same scrutiny of names as a job's, and are hashed here. */
static bool freeze(const struct inspector *inspector, int pack, struct snapshot *reports,
                   struct error *err)
{
    struct inspector roomy = *inspector;

    roomy.limits.snapshot_bytes = inspector->limits.worker_file_bytes;
    if (!snapshot_of_pack(&roomy, pack, reports, err))
        return false;
    return (reports->is_frozen && reports->file_count > 0) ||
           fail(err, "the render worker wrote no report, or one with a name that is not allowed");
}

static bool render_reports(const struct inspector *inspector, const struct inspection_order *order,
                           struct inspection *out, struct reply *merged, struct error *err)
{
    AUTO(rendering_free)
    struct rendering rendering = {
        .formats = order->policy->release.formats,
        .withheld = json_object_get(out->verdict.document, "withheld"),
    };

    while (rendering.count < INSPECTION_MAX_FORMATS && rendering.formats[rendering.count])
        if (!io_scratch_file(inspector->scratch, &rendering.packs[rendering.count++], err))
            return false;
    if (!included_add(inspector, order, out->tables, merged, err) ||
        !run_workers(inspector, order, out->tables, &rendering, merged, err))
        return false;
    for (size_t i = 0; i < rendering.count && !reply_has(merged, ACTION_REJECT); i++)
        if (!freeze(inspector, rendering.packs[i], &out->reports[i], err))
            return false;
    return true;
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
