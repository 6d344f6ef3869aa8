#include <inttypes.h>
#include <stdio.h>

#include "backends/sandbox/environments/catalog.h"
#include "backends/sandbox/qualify/qualify.h"
#include "cli/state.h"
#include "state/catalog/catalog.h"

static bool load_profile(struct store *store, const char *text, struct profile *out,
                         struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct reference reference;

    if (!reference_parse(text, &reference))
        return fail_as(err, ERROR_INVALID, "a profile is named NAME or NAME@VERSION");
    if (!db_connect(store, &db, err) ||
        !catalog_profile(db, reference.name, reference.version, out, err))
        return fail_as(err, err->kind == ERROR_NOT_FOUND ? ERROR_INVALID : err->kind, "%s",
                       err->text);
    return out->runtime ||
           fail_as(err, ERROR_INVALID, "%s runs no code, so it needs no qualification", text);
}

static void print_evidence(const struct profile *profile, const struct qualification *qualification)
{
    const json_t *basis = json_object_get(qualification->evidence, "basis");
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(qualification->evidence, "checks"), i, check)
        printf("%-6s %-20s inside: %s\n%27s outside: %s\n", json_get_text(check, "result"),
               json_get_text(check, "name"), json_get_text(check, "inside"), "",
               json_get_text(check, "outside"));
    printf("\n%s@%" PRIu64 " %s under %s, on Linux %s.\nEvidence: %s\n", profile->name,
           profile->version, qualification_failure(qualification) ? "FAILED" : "passed",
           json_get_text(json_object_get(basis, "runtime"), "version"),
           json_get_text(json_object_get(basis, "host"), "kernel"), qualification->digest.text);
}

static bool run_qualify(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_GATEWAY struct gateway gateway = {0};
    AUTO_PROFILE struct profile profile = {0};
    AUTO_SANDBOX struct sandbox sandbox = {0};
    AUTO_QUALIFICATION struct qualification qualification = {0};

    if (!gateway_open_with_workers(args_value(args, "state"), &gateway, err) ||
        !load_profile(gateway.store, args_operand(args, 0), &profile, err) ||
        !sandbox_open(&gateway, profile.runtime, profile.cgroups, &sandbox, err) ||
        !environment_attach(&sandbox, profile.environment, err) ||
        !qualify_now(&sandbox, &profile, -1, &qualification, err))
        return false;
    *code = qualification_failure(&qualification) ? EXIT_FAIL : EXIT_PASS;
    if (!args_has(args, "json")) {
        print_evidence(&profile, &qualification);
        return true;
    }
    AUTO_JSON json_t *answer =
        json_pack("{so ss}", "profile", json_sprintf("%s@%" PRIu64, profile.name, profile.version),
                  "digest", qualification.digest.text);

    return (json_object_update(answer, qualification.evidence) == 0 || fail_memory(err)) &&
           print_json(answer, err);
}

const struct command command_qualify = {
    .name = "qualify",
    .operands = "PROFILE",
    .summary = "Prove that a profile's sandbox holds on this host, and store the evidence",
    .example = "lazaret qualify --state /var/lib/lazaret reconciliation@1",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_qualify,
};
