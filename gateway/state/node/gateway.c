#include "state/node/gateway.h"

#include <glob.h>
#include <sys/stat.h>

#include "state/catalog/tenant.h"
#include "state/node/storage.h"

void gateway_close(struct gateway *gateway)
{
    inspector_close(&gateway->inspector);
    helper_free(&gateway->signer);
    helper_free(&gateway->restarter);
    quotas_free(&gateway->quotas);
    store_close(&gateway->store);
    config_free(&gateway->config);
}

/* What another user made in the folder, the service could not read afterwards. */
static bool load_config(const char *state, struct config *config, struct error *err)
{
    struct stat folder;

    if (stat(state, &folder) == 0 && folder.st_uid != geteuid())
        return fail_as(
            err, ERROR_INVALID,
            "%s belongs to another user. Run this as its owner: sudo -u '#%u' lazaret ...", state,
            folder.st_uid);
    if (storage_is_read_only(state))
        return fail_as(err, ERROR_INVALID,
                       "%s is read-only. Only `backup`, and `fsck` without --prune, can use it",
                       state);
    return config_load(state, config, err) && quotas_check_config(config, err);
}

static bool open_store(struct gateway *gateway, bool is_read_only, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    umask(077);
    if (!storage_open(&gateway->config, &gateway->inspector, is_read_only, &gateway->store, err))
        return false;
    gateway->inspector.limits = gateway->config.limits;
    gateway->inspector.scratch = store_scratch(gateway->store);
    return db_begin(gateway->store, &db, err) && installation_prepare(db, err) &&
           db_commit(db, err);
}

static bool prepare_signer(struct gateway *gateway, struct error *err)
{
    return helper_new("signer", (struct helper_setup){.keys = gateway->config.keys},
                      &gateway->signer, err);
}

bool gateway_open(const char *state, struct gateway *out, struct error *err)
{
    return load_config(state, &out->config, err) && prepare_signer(out, err) &&
           open_store(out, false, err);
}

bool gateway_open_to_read(const char *state, struct gateway *out, struct error *err)
{
    if (!storage_is_read_only(state))
        return gateway_open(state, out, err);
    return config_load(state, &out->config, err) && prepare_signer(out, err) &&
           open_store(out, true, err);
}

static bool has_system_signatures(void)
{
    glob_t found;
    bool exists = glob(SYSTEM_SIGNATURES "/*.c[vl]d", 0, NULL, &found) == 0;

    globfree(&found);
    return exists;
}

/* Without the opt-in, the scanner is never allowed to fall back to its test set. */
static bool choose_signatures(const struct config *config, const char **out, struct error *err)
{
    const char *chosen = getenv("LAZARET_SIGNATURES");

    if (!chosen || !chosen[0])
        chosen = config->signatures;
    *out = chosen || config->allow_test_signatures ? chosen : "system";
    if (config->allow_test_signatures ||
        (chosen ? strcmp(chosen, "test") != 0 : has_system_signatures()))
        return true;
    return fail_as(err, ERROR_INVALID,
                   "the service needs real ClamAV signatures. Install clamav-freshclam and run "
                   "freshclam, or set `signatures` to a folder in %s. For a trial, set "
                   "`allowTestSignatures: true` there",
                   config->document.file);
}

bool gateway_open_with_workers(const char *state, struct gateway *out, struct error *err)
{
    struct helper_setup setup = {0};

    if (!load_config(state, &out->config, err) ||
        !choose_signatures(&out->config, &setup.signatures, err))
        return false;
    setup.keys = out->config.keys;
    if (!helper_new("restarter", setup, &out->restarter, err) || !helper_start(out->restarter, err))
        return false;
    setup.restarter = out->restarter;
    return launcher_start_with(setup, &out->inspector.launcher, err) &&
           helper_new("signer", setup, &out->signer, err) && open_store(out, false, err);
}
