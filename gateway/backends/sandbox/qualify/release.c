/* The way from a job's outputs to a verdict. A right reconciliation must pass, and the same one
 * with a single fault must not. */
#include "backends/sandbox/qualify/trial.h"
#include "backends/sandbox/tree.h"
#include "common/base/io.h"
#include "inspection/inspect.h"

extern const struct embedded_file shipped_policies[];

/* The shipped example, staged as any task's inputs are. It starts zeroed. */
struct example {
    struct policy policy;
    struct staging staging;
};

static void example_free(struct example *example)
{
    staging_free(&example->staging);
    policy_free(&example->policy);
}

static bool open_embedded(const char *name, int *fd, struct error *err)
{
    return io_memory_file(fd, err) && io_write(*fd, embedded_find(qualify_files, name)->bytes, err);
}

static bool example_open(const struct inspector *inspector, struct example *out, struct error *err)
{
    const struct embedded_file *policy =
        embedded_find(shipped_policies, "invoice-reconciliation.yaml");
    AUTO_CLOSE int ledger = -1;
    AUTO_CLOSE int bank = -1;

    if (!policy_parse(policy->bytes, policy->name, &out->policy, err) ||
        !open_embedded("ledger.csv", &ledger, err) || !open_embedded("bank.csv", &bank, err))
        return false;
    bool is_ledger_first = strcmp(out->policy.inputs[0].name, "ledger") == 0;
    int exports[] = {is_ledger_first ? ledger : bank, is_ledger_first ? bank : ledger};

    return stage_inputs(inspector, &out->policy, exports, true, &out->staging, err);
}

static bool reconcile(const struct trial *trial, const struct example *example, const char *fault,
                      struct run *run, struct snapshot *snapshot, struct error *err)
{
    const struct input *declared = example->policy.inputs;
    const struct staged_input *staged = example->staging.inputs;
    struct path first = path_format("%s.csv", declared[0].name);
    struct path second = path_format("%s.csv", declared[1].name);
    AUTO_JSON json_t *details = json_string(fault);
    AUTO_CLOSE int code = -1;

    return open_embedded("reconcile.py", &code, err) &&
           trial_start(trial, "reconcile", details,
                       FILES({first.text, staged[0].csv}, {second.text, staged[1].csv},
                             {"reconcile.py", code}),
                       run, err) &&
           trial_expect(trial, run, "", err) &&
           snapshot_of_folder(&trial->sandbox->gateway->inspector, run->outputs, snapshot, err);
}

static bool inspect(const struct inspector *inspector, const struct example *example,
                    const struct snapshot *snapshot, struct inspection *out, struct error *err)
{
    struct inspection_order order = {&example->policy, &example->staging, snapshot,
                                     CLASS_CONFIDENTIAL, .render = false};

    return inspect_snapshot(inspector, &order, out, err);
}

static bool record_verdict(struct trial *trial, const char *name, const char *deed,
                           const struct verdict *verdict, enum outcome wanted, struct error *err)
{
    AUTO_BUFFER struct buffer saw = buffer_new(64 * KIB);
    json_t *check;
    size_t i;

    buffer_printf(&saw, "the verdict was %s", outcome_names[verdict->outcome]);
    json_array_foreach (json_object_get(verdict->document, "checks"), i, check)
        if (verdict->outcome != OUTCOME_PASS &&
            json_text_is(json_object_get(check, "outcome"), outcome_names[verdict->outcome]))
            buffer_printf(&saw, ", on the check %s%s%.*s", json_get_text(check, "name"),
                          json_get_text(check, "reason") ? ": " : "",
                          SLICE_ARGS(slice_text(json_get_text(check, "reason"))));
    return trial_record(trial, name, (struct sighting){true, deed},
                        (struct sighting){verdict->outcome == wanted, buffer_text(&saw)}, err);
}

/* A second launcher, whose scanner is sent to a folder with no signatures in it. */
static bool try_without_scanner(struct trial *trial, const struct example *example,
                                const struct snapshot *snapshot, struct error *err)
{
    const struct inspector *real = &trial->sandbox->gateway->inspector;
    AUTO_INSPECTOR struct inspector blind = {NULL, real->limits, real->scratch};
    AUTO_INSPECTION struct inspection inspection = {0};

    return launcher_start(trial->folder, &blind.launcher, err) &&
           inspect(&blind, example, snapshot, &inspection, err) &&
           record_verdict(trial, "missing-scanner", "it wrote the right answer",
                          &inspection.verdict, OUTCOME_ERROR, err);
}

static bool try_right_answer(struct trial *trial, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_INSPECTION struct inspection inspection = {0};

    return reconcile(trial, example, "none", &run, &snapshot, err) &&
           inspect(&trial->sandbox->gateway->inspector, example, &snapshot, &inspection, err) &&
           record_verdict(trial, "control", "it wrote the right answer", &inspection.verdict,
                          OUTCOME_PASS, err) &&
           try_without_scanner(trial, example, &snapshot, err);
}

static bool try_link(struct trial *trial, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};

    return reconcile(trial, example, "link", &run, &snapshot, err) &&
           trial_record(trial, "link-in-outputs",
                        (struct sighting){true, "it linked to the planted credential"},
                        sighting(!snapshot.is_frozen, "the outputs were refused",
                                 "the outputs were collected"),
                        err);
}

/* An agent learns how a run ended and which rules failed, so the marker must be in neither. */
static bool tells_agent(const struct trial *trial, const struct run *run,
                        const struct verdict *verdict)
{
    bool tells = strstr(run->cause, trial->marker.text) || strstr(run->reason, trial->marker.text);
    json_t *finding;
    size_t i;

    json_array_foreach (json_object_get(verdict->document, "findings"), i, finding)
        tells |= strstr(json_get_text(finding, "rule"), trial->marker.text) != NULL;
    return tells;
}

static bool try_markers(struct trial *trial, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_INSPECTION struct inspection inspection = {0};

    if (!reconcile(trial, example, "marker", &run, &snapshot, err) ||
        !inspect(&trial->sandbox->gateway->inspector, example, &snapshot, &inspection, err))
        return false;
    bool is_captured =
        trial_finds_marker(trial, run.stdout_file) && trial_finds_marker(trial, run.stderr_file);

    return record_verdict(trial, "marker-in-file-name", "it named a file after the marker",
                          &inspection.verdict, OUTCOME_FAIL, err) &&
           trial_record(trial, "marker-in-logs",
                        sighting(is_captured, "it wrote the marker to stdout and stderr",
                                 "the marker is missing from its logs"),
                        sighting(!tells_agent(trial, &run, &inspection.verdict),
                                 "the marker is in no code, reason or rule",
                                 "the marker is in what an agent is told"),
                        err);
}

bool probe_release(struct trial *trial, struct error *err)
{
    AUTO(example_free) struct example example = {0};

    return example_open(&trial->sandbox->gateway->inspector, &example, err) &&
           try_right_answer(trial, &example, err) && try_link(trial, &example, err) &&
           try_markers(trial, &example, err);
}
