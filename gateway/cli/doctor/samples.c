#include "cli/doctor/samples.h"

#include <fcntl.h>
#include <libgen.h>

#include "backends/sandbox/tree.h"
#include "common/base/embed.h"
#include "common/base/io.h"
#include "common/wire/preview.h"
#include "flow/agent/sample_inputs.h"
#include "inspection/inspect.h"
#include "inspection/reading.h"
#include "state/audit/keys.h"

#define POLICY_FILE "policy.yaml"

extern const struct embedded_file doctor_files[];

/* Each step leaves here what the next ones need. */
struct sample {
    struct inspector inspector;
    struct path folder;
    struct policy policy;
    struct staging staging;
    struct snapshot snapshot;
};

static void sample_free(struct sample *sample)
{
    snapshot_free(&sample->snapshot);
    staging_free(&sample->staging);
    policy_free(&sample->policy);
    inspector_close(&sample->inspector);
    if (sample->folder.text[0])
        tree_remove(sample->folder.text);
}

static bool read_policy(struct sample *sample, struct error *err)
{
    struct sent_text sent = {embedded_find(doctor_files, POLICY_FILE)->bytes, .file = POLICY_FILE};
    AUTO(document_free) struct document document = {0};

    return read_in_worker(&sample->inspector, &sent, &document, err) &&
           policy_from_json(node_root(&document).value, &sample->policy, err);
}

static bool make_inputs(struct sample *sample, struct error *err)
{
    bool is_exact;

    return sample_inputs_stage(&sample->inspector, &sample->policy, &sample->staging, &is_exact,
                               err);
}

static bool disguise(struct sample *sample, struct error *err)
{
    const char *text =
        "{name: p, plans: true, inputs: {a: {fields: [{name: id, neverRelease: true}]}}}";
    AUTO_STAGING struct staging staging = {0};
    AUTO_POLICY struct policy policy = {0};
    bool is_exact;

    return policy_parse(slice_text(text), "doctor", &policy, err) &&
           sample_inputs_stage(&sample->inspector, &policy, &staging, &is_exact, err);
}

static bool collect(struct sample *sample, struct error *err)
{
    for (const struct embedded_file *file = doctor_files; file->name; file++)
        if (strcmp(file->name, POLICY_FILE) != 0 &&
            !io_write_path(path_join(sample->folder.text, file->name).text, file->bytes, err))
            return false;
    AUTO_CLOSE int folder = -1;

    return io_open_path(sample->folder.text, &folder, err) &&
           snapshot_of_folder(&sample->inspector, folder, &sample->snapshot, err);
}

/* What a check that did not finish, or else the first finding, says. */
static const char *first_complaint(const json_t *verdict)
{
    const char *message =
        json_get_text(json_array_get(json_object_get(verdict, "findings"), 0), "message");
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(verdict, "checks"), i, check)
        if (json_text_is(json_object_get(check, "outcome"), "error") &&
            json_get_text(check, "reason"))
            return json_get_text(check, "reason");
    return message ? message : "it has no finding";
}

static bool check_and_render(struct sample *sample, struct error *err)
{
    struct inspection_order order = {&sample->policy, &sample->staging, &sample->snapshot,
                                     sample->policy.classification, .render = true};
    AUTO_INSPECTION struct inspection inspection = {0};

    return inspect_snapshot(&sample->inspector, &order, &inspection, err) &&
           (inspection.verdict.outcome == OUTCOME_PASS ||
            fail(err, "a right sample did not pass: %s",
                 first_complaint(inspection.verdict.document)));
}

static bool draw(struct sample *sample, const char *worker, const char *name, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{si}", "page", 1);
    AUTO_SNAPSHOT struct snapshot alone = {0};
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pixels = -1;
    AUTO_CLOSE int file = -1;

    if (!io_open_path(path_join(sample->folder.text, name).text, &file, err) ||
        !snapshot_of_file(&sample->inspector, name, file, &alone, err) ||
        !io_memory_file(&pixels, err))
        return false;
    struct order order = {worker,
                          "pixels",
                          NAMES(CHECK_PREVIEW),
                          .args = args,
                          .reads = FILES({"snapshot", alone.pack}),
                          .writes = FILES({"pixels", pixels})};

    return call_worker(&sample->inspector, &order, &reply, err) &&
           (json_get_int(reply.data, "width") || fail(err, "the %s worker drew nothing", worker));
}

static bool draw_pictures(struct sample *sample, struct error *err)
{
    return draw(sample, "preview", "passive.png", err) && draw(sample, "svg", "passive.svg", err) &&
           draw(sample, "pdftext", "passive.pdf", err);
}

static bool run_command(struct sample *sample, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{ss s[s] s[sss]}", "task", "doctor", "argv",
                                       "/usr/bin/true", "visible", "/usr", "/lib", "/lib64");
    struct order order = {"invoker", "invoke", NAMES(NULL), .args = args};
    AUTO_REPLY struct reply reply = {0};

    return call_worker(&sample->inspector, &order, &reply, err) &&
           (!json_object_size(reply.data) || fail(err, "the invoker worker could run no program"));
}

/* These have nothing to do without a peer, and `doctor` calls none. To exit cleanly after refusing
 * an order, one must have locked itself down and read it. */
static bool start_callers(struct sample *sample, struct error *err)
{
    for (const char *const *worker = NAMES("fetcher", "broker"); *worker; worker++) {
        AUTO_REPLY struct reply reply = {0};

        if (call_worker(&sample->inspector, &(struct order){*worker, "none", .checks = NAMES(NULL)},
                        &reply, err) ||
            !strstr(err->text, "no operation"))
            return false;
    }
    return true;
}

static bool sign(struct sample *sample, struct error *err)
{
    struct helper_setup setup = {.keys = sample->folder.text};
    AUTO(helper_free) struct helper *signer = NULL;

    return helper_new("signer", setup, &signer, err) && keys_try(signer, err);
}

static const struct step {
    bool (*run)(struct sample *sample, struct error *err);
    const char *const *programs; /* that it is the first to use */
} steps[] = {
    {read_policy, NAMES("launcher", "document")},
    {make_inputs, NAMES("synthetic", "table")},
    {disguise, NAMES("pseudonyms")},
    {collect, NAMES("collect")},
    {check_and_render,
     NAMES("content", "schema", "pdftext", "scan", "rules", "sensitive", "differencing", "render")},
    {draw_pictures, NAMES("preview", "svg")},
    {run_command, NAMES("invoker")},
    {start_callers, NAMES("fetcher", "broker")},
    {sign, NAMES("signer")},
};

/* The runtimes' checks use the first. The others are no workers, and `serve` fails at once without
 * them. */
static const char *const tried_elsewhere[] = {"executor", "restarter", "server", NULL};

/* With the test signatures, since the real ones have a check of their own. */
bool samples_run(struct error *err)
{
    AUTO(sample_free)
    struct sample sample = {.inspector = {.limits = limits_default(), .scratch = "/tmp"}};
    struct path folder = {"/tmp/lazaret-doctor-XXXXXX"};

    if (!mkdtemp(folder.text))
        return fail_errno(err, "make a folder in /tmp");
    sample.folder = folder;
    if (!launcher_start("test", &sample.inspector.launcher, err))
        return false;
    for (const struct step *step = steps; step < steps + COUNT(steps); step++)
        if (!step->run(&sample, err))
            return false;
    return true;
}

static bool has_sample(const char *program)
{
    for (const struct step *step = steps; step < steps + COUNT(steps); step++)
        if (names_find(step->programs, program) >= 0)
            return true;
    return false;
}

bool samples_cover_installed(size_t *count, struct error *err)
{
    struct path any;

    if (!process_locate("launcher", &any, err))
        return false;
    AUTO_FOLDER DIR *folder = opendir(dirname(any.text));

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct slice name = slice_text(entry->d_name);

        if (!slice_strip_prefix(&name, SLICE("lazaret-")))
            continue;
        if (!has_sample((const char *)name.ptr) &&
            names_find(tried_elsewhere, (const char *)name.ptr) < 0)
            return fail(err, "%s is installed, and no sample goes through it", entry->d_name);
        ++*count;
    }
    return folder || fail_errno(err, "list the workers");
}
