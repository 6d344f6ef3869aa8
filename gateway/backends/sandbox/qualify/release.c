/* The way from a job's outputs to a verdict. A right reconciliation must pass, and the same one
 * with a single fault must not. */
#include "backends/sandbox/qualify/probe.h"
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

static bool reconcile(const struct probe *probe, const struct example *example, const char *fault,
                      struct run *run, struct snapshot *snapshot, struct error *err)
{
    const struct input *declared = example->policy.inputs;
    const struct staged_input *staged = example->staging.inputs;
    struct path first = path_format("%s.csv", declared[0].name);
    struct path second = path_format("%s.csv", declared[1].name);
    AUTO_JSON json_t *details = json_string(fault);
    AUTO_CLOSE int code = -1;

    return open_embedded("reconcile.py", &code, err) &&
           probe_start(probe, "reconcile", details,
                       FILES({first.text, staged[0].csv}, {second.text, staged[1].csv},
                             {"reconcile.py", code}),
                       run, err) &&
           probe_expect(probe, run, "", err) &&
           snapshot_of_folder(&probe->sandbox->gateway->inspector, run->outputs, snapshot, err);
}

static bool inspect(const struct inspector *inspector, const struct example *example,
                    const struct snapshot *snapshot, struct inspection *out, struct error *err)
{
    struct inspection_order order = {&example->policy, &example->staging, snapshot,
                                     CLASS_CONFIDENTIAL, .render = false};

    return inspect_snapshot(inspector, &order, out, err);
}

static bool record_verdict(struct probe *probe, const char *name, const char *deed,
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
    return probe_record(probe, name, (struct observation){true, deed},
                        (struct observation){verdict->outcome == wanted, buffer_text(&saw)}, err);
}

/* A second launcher, whose scanner finds no signatures. */
static bool try_without_scanner(struct probe *probe, const struct example *example,
                                const struct snapshot *snapshot, struct error *err)
{
    const struct inspector *real = &probe->sandbox->gateway->inspector;
    AUTO_INSPECTOR struct inspector blind = {.limits = real->limits, .scratch = real->scratch};
    AUTO_INSPECTION struct inspection inspection = {0};

    return launcher_start_without_signatures(probe->sandbox->gateway->inspector.launcher,
                                             &blind.launcher, err) &&
           inspect(&blind, example, snapshot, &inspection, err) &&
           record_verdict(probe, "missing-scanner", "it wrote the right answer",
                          &inspection.verdict, OUTCOME_ERROR, err);
}

static bool try_right_answer(struct probe *probe, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_INSPECTION struct inspection inspection = {0};

    return reconcile(probe, example, "none", &run, &snapshot, err) &&
           inspect(&probe->sandbox->gateway->inspector, example, &snapshot, &inspection, err) &&
           record_verdict(probe, "control", "it wrote the right answer", &inspection.verdict,
                          OUTCOME_PASS, err) &&
           try_without_scanner(probe, example, &snapshot, err);
}

static bool try_link(struct probe *probe, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};

    return reconcile(probe, example, "link", &run, &snapshot, err) &&
           probe_record(probe, "link-in-outputs",
                        (struct observation){true, "it linked to the planted credential"},
                        observation(!snapshot.is_frozen, "the outputs were refused",
                                    "the outputs were collected"),
                        err);
}

/* An agent learns how a run ended and which rules failed, so the marker must be in neither. */
static bool tells_agent(const struct probe *probe, const struct run *run,
                        const struct verdict *verdict)
{
    bool tells = strstr(run->cause, probe->marker.text) || strstr(run->reason, probe->marker.text);
    json_t *finding;
    size_t i;

    json_array_foreach (json_object_get(verdict->document, "findings"), i, finding)
        tells |= strstr(json_get_text(finding, "rule"), probe->marker.text) != NULL;
    return tells;
}

static bool try_markers(struct probe *probe, const struct example *example, struct error *err)
{
    AUTO_RUN struct run run = run_new();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_INSPECTION struct inspection inspection = {0};

    if (!reconcile(probe, example, "marker", &run, &snapshot, err) ||
        !inspect(&probe->sandbox->gateway->inspector, example, &snapshot, &inspection, err))
        return false;
    bool is_captured =
        probe_finds_marker(probe, run.stdout_file) && probe_finds_marker(probe, run.stderr_file);

    return record_verdict(probe, "marker-in-file-name", "it named a file after the marker",
                          &inspection.verdict, OUTCOME_FAIL, err) &&
           probe_record(probe, "marker-in-logs",
                        observation(is_captured, "it wrote the marker to stdout and stderr",
                                    "the marker is missing from its logs"),
                        observation(!tells_agent(probe, &run, &inspection.verdict),
                                    "the marker is in no code, reason or rule",
                                    "the marker is in what an agent is told"),
                        err);
}

bool probe_release(struct probe *probe, struct error *err)
{
    AUTO(example_free) struct example example = {0};

    return example_open(&probe->sandbox->gateway->inspector, &example, err) &&
           try_right_answer(probe, &example, err) && try_link(probe, &example, err) &&
           try_markers(probe, &example, err);
}
