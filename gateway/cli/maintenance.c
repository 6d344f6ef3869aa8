/* `lazaret fsck`, `backup`, `restore` and `migrate`. */
#include <stdio.h>

#include "cli/maintenance/backup.h"
#include "cli/maintenance/fsck.h"
#include "cli/maintenance/migrate.h"
#include "cli/state.h"

static bool check(const struct arguments *args, int64_t prune_before, enum exit_code *code,
                  struct error *err)
{
    AUTO_GATEWAY struct gateway gateway = {0};
    AUTO_JSON json_t *report = NULL;

    if (!(prune_before ? gateway_open : gateway_open_to_read)(args_value(args, "state"), &gateway,
                                                              err) ||
        !fsck_run(&gateway, prune_before, &report, err))
        return false;
    if (json_get_int(report, "problem_count"))
        *code = EXIT_FAIL;
    return print_reply(args, report, err);
}

static bool run_fsck(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *prune = args_value(args, "prune");
    uint64_t age = 0;

    if (prune && (!units_parse(UNIT_MILLISECONDS, slice_text(prune), &age) || age > INT64_MAX))
        return fail_as(err, ERROR_INVALID, "--prune takes an age, such as 24h");
    return check(args, prune ? clock_now() - (int64_t)age : 0, code, err);
}

const struct command command_fsck = {
    .name = "fsck",
    .operands = "",
    .summary = "Check blobs, rows and audit logs against each other",
    .example = "lazaret fsck --state /var/lib/lazaret --prune 24h",
    .options = OPTIONS(OPTION_STATE,
                       {"prune", "AGE", "delete stored bytes that nothing names, if this old", 0},
                       OPTION_JSON),
    .run = run_fsck,
};

static bool run_backup(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_GATEWAY struct gateway gateway = {0};
    AUTO_JSON json_t *contents = NULL;

    if (!gateway_open_to_read(args_value(args, "state"), &gateway, err) ||
        !backup_make(&gateway, args_operand(args, 0), &contents, err))
        return false;
    if (json_array_size(json_object_get(contents, "damaged"))) {
        fputs("The backup holds everything but the damaged blobs. Run `lazaret fsck`.\n", stderr);
        *code = EXIT_FAIL;
    }
    return print_reply(args, contents, err);
}

const struct command command_backup = {
    .name = "backup",
    .operands = "FOLDER",
    .summary = "Copy the whole installation into a new folder, while it serves",
    .example = "lazaret backup --state /var/lib/lazaret /srv/backups/monday",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_backup,
};

static bool run_restore(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *contents = NULL;

    return backup_restore(args_operand(args, 0), args_value(args, "state"),
                          args_value(args, "config"), &contents, err) &&
           check(args, 0, code, err);
}

const struct command command_restore = {
    .name = "restore",
    .operands = "FOLDER",
    .summary = "Make a new state folder from a backup, and check it",
    .example = "lazaret restore --state /var/lib/lazaret /srv/backups/monday",
    .options = OPTIONS(OPTION_STATE,
                       {"config", "FILE", "a configuration to use in place of the backup's", 0},
                       OPTION_JSON),
    .run = run_restore,
};

static bool run_migrate(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *state = args_value(args, "state");
    AUTO_JSON json_t *contents = NULL;

    if (!migrate_to_shared(state, &contents, err))
        return false;
    fprintf(stderr,
            "The embedded store is now in %s/" MIGRATED_FOLDER
            ". Retention does not reach it, so delete it once you are satisfied.\n",
            state);
    return check(args, 0, code, err);
}

const struct command command_migrate = {
    .name = "migrate",
    .operands = "",
    .summary = "Move the embedded store to the configured PostgreSQL and S3, and check it",
    .example = "lazaret migrate --state /var/lib/lazaret",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_migrate,
};
