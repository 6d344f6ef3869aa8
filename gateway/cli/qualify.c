#include <stdio.h>

#include "backends/kubernetes/kubernetes.h"
#include "backends/sandbox/qualify/qualify.h"
#include "backends/sandbox/qualify/trial.h"
#include "cli/state.h"
#include "common/base/path.h"

static bool qualify_profile(const struct gateway *gateway, const char *text,
                            struct qualification *out, struct path *name, struct error *err)
{
    AUTO_JSON json_t *result = NULL;
    const char *profile, *digest;

    if (!trial_run(gateway, TRIAL_PROFILE, text, &result, err))
        return false;
    if (json_unpack(result, "{ss ss sO}", "name", &profile, "digest", &digest, "evidence",
                    &out->evidence) != 0)
        return fail(err, "the service's answer is malformed");
    *name = path_format("%s", profile);
    snprintf(out->digest.text, sizeof out->digest.text, "%s", digest);
    return true;
}

static void print_evidence(const char *name, const struct qualification *qualification)
{
    const json_t *basis = json_object_get(qualification->evidence, "basis");
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(qualification->evidence, "checks"), i, check)
        printf("%-6s %-20s inside: %s\n%27s outside: %s\n", json_get_text(check, "result"),
               json_get_text(check, "name"), json_get_text(check, "inside"), "",
               json_get_text(check, "outside"));
    printf("\n%s %s ", name, qualification_failure(qualification) ? "FAILED" : "passed");
    if (json_get_text(basis, "namespace"))
        printf("in the namespace %s, on Kubernetes %s.\n", json_get_text(basis, "namespace"),
               json_get_text(basis, "version"));
    else
        printf("under %s, on Linux %s.\n",
               json_get_text(json_object_get(basis, "runtime"), "version"),
               json_get_text(json_object_get(basis, "host"), "kernel"));
    printf("Evidence: %s\n", qualification->digest.text);
}

static bool run_qualify(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *backend = args_value(args, "backend"), *profile = args_operand(args, 0);
    AUTO_GATEWAY struct gateway gateway = {0};
    AUTO_QUALIFICATION struct qualification qualification = {0};
    struct path name = path_format("%s", backend ? backend : "");

    if (!backend == !profile)
        return fail_as(err, ERROR_INVALID, "name either a PROFILE or a --backend");
    if (!gateway_open_with_workers(args_value(args, "state"), &gateway, err) ||
        !(backend ? kubernetes_qualify_backend(&gateway, backend, &qualification, err)
                  : qualify_profile(&gateway, profile, &qualification, &name, err)))
        return false;
    *code = qualification_failure(&qualification) ? EXIT_FAIL : EXIT_PASS;
    if (!args_has(args, "json")) {
        print_evidence(name.text, &qualification);
        return true;
    }
    AUTO_JSON json_t *answer = json_pack("{ss ss}", backend ? "backend" : "profile", name.text,
                                         "digest", qualification.digest.text);

    return (json_object_update(answer, qualification.evidence) == 0 || fail_memory(err)) &&
           print_json(answer, err);
}

const struct command command_qualify = {
    .name = "qualify",
    .operands = "[PROFILE]",
    .summary = "Prove that a profile's sandbox, or a cluster, holds, and store the evidence",
    .example = "lazaret qualify --state /var/lib/lazaret reconciliation@1",
    .options =
        OPTIONS(OPTION_STATE, {"backend", "NAME", "a kubernetes backend, in place of a profile", 0},
                OPTION_JSON),
    .run = run_qualify,
};
