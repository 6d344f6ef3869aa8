/* The backend that runs a job's code itself, in a sandbox that has passed qualification. */
#include <sys/utsname.h>

#include "backends/job_inputs.h"
#include "backends/sandbox/broker/brokerage.h"
#include "backends/sandbox/environments/catalog.h"
#include "backends/sandbox/qualify/qualify.h"
#include "backends/sandbox/run.h"
#include "common/confine/confine.h"

#define CODE_MISSING_IMPORT "missing_import"
#define CODE_ENVIRONMENT_UNAVAILABLE "environment_unavailable"
#define CODE_BROKER_UNAVAILABLE "broker_unavailable"
#define CODE_UNQUALIFIED "profile_unqualified"

#define STOPPED "the gateway stopped while it ran"

/* By a run's cause. Where there is no reason here, the run's own is used. */
static const struct {
    const char *cause, *code, *reason;
} endings[] = {
    {"cpuTime", "cpu_exceeded", NULL},
    {"wallTime", CODE_DEADLINE, NULL},
    {"memory", "memory_exceeded", NULL},
    {"processes", "processes_exceeded", NULL},
    {"outputs", "disk_exceeded", NULL},
    {"tmp", "disk_exceeded", NULL},
    {"inodes", "inodes_exceeded", NULL},
    {"logs", "logs_exceeded", NULL},
    {CAUSE_EXIT, CODE_JOB_FAILED, NULL},
    {CAUSE_CANCEL, CODE_INTERRUPTED, STOPPED},
    {CAUSE_IMPORT, CODE_MISSING_IMPORT,
     "it imports a module that its environment lacks. The task's contract lists the packages, and "
     "an operator adds others to the catalog with `lazaret env build`"},
};

static bool settle(const struct run *run, struct instance *instance)
{
    for (size_t i = 0; i < COUNT(endings); i++)
        if (strcmp(run->cause, endings[i].cause) == 0)
            return instance_reject(instance, endings[i].code, "%s",
                                   endings[i].reason ? endings[i].reason : run->reason);
    return !run->cause[0] || instance_reject(instance, CODE_RUNTIME_UNAVAILABLE, "%s", run->reason);
}

/* Qualification's positive control needs the scanner, whose absence says nothing of the sandbox. */
static bool is_outage(const struct assignment *job, const struct qualification *qualification,
                      const struct error *problem)
{
    struct order status = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};
    AUTO_REPLY struct reply reply = {0};
    struct error ignored;

    return qualification_failure(qualification)
               ? !call_worker(&job->gateway->inspector, &status, &reply, &ignored)
               : problem->kind == ERROR_UNAVAILABLE;
}

/* Rejects the job unless the sandbox stands, with its environment and with passing evidence. False
 * means that the job should wait. */
static bool open_sandbox(const struct assignment *job, struct sandbox *sandbox,
                         struct qualification *qualification, struct instance *instance)
{
    const struct profile *profile = job->profile;
    struct error problem = {0};

    if (!sandbox_open(job->gateway, profile->runtime, profile->cgroups, sandbox, &problem))
        return instance_reject(instance, CODE_RUNTIME_UNAVAILABLE, "%s", problem.text);
    if (!environment_attach(sandbox, profile->environment, &problem))
        return instance_reject(instance, CODE_ENVIRONMENT_UNAVAILABLE, "%s", problem.text);
    bool has_evidence = qualify_if_needed(sandbox, profile, job->cancel, qualification, &problem);
    const json_t *failure = qualification_failure(qualification);

    if ((!has_evidence || failure) && problem.kind != ERROR_GONE && job->may_wait &&
        is_outage(job, qualification, &problem))
        return false;
    if (!has_evidence)
        return problem.kind == ERROR_GONE
                   ? instance_reject(instance, CODE_INTERRUPTED, STOPPED)
                   : instance_reject(instance, CODE_UNQUALIFIED, "%s", problem.text);
    return !failure ||
           instance_reject(instance, CODE_UNQUALIFIED,
                           "this host failed the check %s for its profile (%s), so no code ran. An "
                           "operator sees the rest with `lazaret qualify`",
                           json_get_text(failure, "name"), json_get_text(failure, "outside"));
}

static json_t *describe(const struct sandbox *sandbox, const struct qualification *qualification,
                        const struct run *run)
{
    const json_t *environment = sandbox->environment;
    struct utsname host;

    if (uname(&host) < 0)
        return NULL;
    json_t *producer = json_pack(
        "{ss ss ss sI ss ss? ss ss so}", "runtime", sandbox->runtime, "runtime_version",
        json_get_text(sandbox->survey, "runtime_version"), "kernel", host.release, "host_uid",
        (json_int_t)(geteuid() ? geteuid() : CONFINE_NOBODY), "python",
        json_get_text(environment, "python_version"), "environment_name",
        json_get_text(environment, "name"), "environment", json_get_text(environment, "digest"),
        "qualification", qualification->digest.text, "enforced_by", sandbox_enforcement(sandbox));

    if (json_object_update(producer, run->facts) != 0)
        json_release(&producer);
    return producer;
}

struct prepared {
    struct sandbox sandbox;
    struct qualification qualification;
};

static void prepared_free(void *memory)
{
    struct prepared *prepared = memory;

    qualification_free(&prepared->qualification);
    sandbox_close(&prepared->sandbox);
    free(prepared);
}

static bool prepare(const struct assignment *job, struct instance *instance, struct error *err)
{
    struct prepared *prepared = calloc(1, sizeof *prepared);

    if (!prepared)
        return fail_memory(err);
    instance->prepared = prepared;
    instance->free_prepared = prepared_free;
    return open_sandbox(job, &prepared->sandbox, &prepared->qualification, instance) ||
           fail_as(err, ERROR_UNAVAILABLE, "the sandbox cannot be qualified just now");
}

static bool run_code(const struct assignment *job, const struct prepared *prepared,
                     struct instance *instance, struct error *err)
{
    const json_t *code = json_object_get(job->source, "code");
    AUTO(job_inputs_free) struct job_inputs inputs = {0};
    AUTO_RUN struct run run = run_new();
    AUTO_BROKERAGE struct brokerage *brokerage = NULL;
    struct run_order order = {slice_of(json_string_value(code), json_string_length(code)),
                              inputs.files, .profile = job->profile};

    if (!job_inputs_make(job, &inputs, instance, err))
        return instance_reject(instance, CODE_RUNTIME_UNAVAILABLE, "%s", err->text);
    if (instance->code)
        return true;
    if (!run_start(&prepared->sandbox, &order, &run, err))
        return instance_reject(instance, CODE_RUNTIME_UNAVAILABLE, "%s", err->text);
    if (run.broker >= 0 &&
        !brokerage_open(job->gateway, job->profile, job->job, run.broker, &brokerage, err))
        return instance_reject(instance, CODE_BROKER_UNAVAILABLE, "%s", err->text);
    close_fd(&run.broker);
    run_finish(&run, job->cancel);
    brokerage_close(&brokerage);
    instance->cpu_ms = run.cpu_ms;
    instance->outputs = take_fd(&run.outputs);
    instance->stdout_file = take_fd(&run.stdout_file);
    instance->stderr_file = take_fd(&run.stderr_file);
    instance->producer = describe(&prepared->sandbox, &prepared->qualification, &run);
    return instance->producer ? settle(&run, instance) : fail_memory(err);
}

static bool produce(const struct assignment *job, struct instance *instance, struct error *err)
{
    struct prepared *prepared = TAKE(instance->prepared);
    bool has_ended = instance->code || run_code(job, prepared, instance, err);

    prepared_free(prepared);
    return has_ended;
}

static bool collect(const struct assignment *job, struct instance *instance, struct snapshot *out,
                    struct error *err)
{
    if (instance->outputs < 0)
        return instance_reject(instance, CODE_INTERRUPTED,
                               "its outputs were lost before they could be collected");
    return snapshot_of_folder(job->inspector, instance->outputs, out, err);
}

/* The processes were gone when `produce` returned, and this descriptor is all that holds the files.
 */
static bool dispose(const struct assignment *job, struct instance *instance, struct error *err)
{
    (void)job, (void)err;
    close_fd(&instance->outputs);
    return true;
}

const struct backend executor_backend = {.is_remote = false, prepare, produce, collect, dispose};
