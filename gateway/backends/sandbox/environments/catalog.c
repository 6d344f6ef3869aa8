#include "backends/sandbox/environments/catalog.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "backends/sandbox/memo.h"
#include "common/base/io.h"
#include "state/audit/audit.h"

enum { DESCRIPTION_FORMAT = 1 };

static struct path folder_of(const char *state, const char *name)
{
    return path_format("%s/environments/%s", state, name);
}

static bool find(struct db *db, const char *name, json_t **row, struct error *err)
{
    if (!db_one(db, row, err,
                "SELECT name, digest, description_json FROM environments WHERE name = $1", name))
        return false;
    return *row || fail_as(err, ERROR_NOT_FOUND,
                           "the catalog has no environment %s. `lazaret env list` shows what it "
                           "has, and `lazaret env build` or `env import` adds one",
                           name);
}

bool environment_parts(const char *tree, json_t **out, struct error *err)
{
    AUTO_FREE char *absolute = realpath(tree, NULL);
    AUTO_FOLDER DIR *folder = absolute ? opendir(absolute) : NULL;
    AUTO_JSON json_t *parts = json_object();

    if (!folder)
        return fail_errno(err, "open %s", tree);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' &&
            !json_put(parts, path_format("/%s", entry->d_name).text,
                      json_sprintf("%s/%s", absolute, entry->d_name), err))
            return false;
    *out = TAKE(parts);
    return true;
}

static bool digest_folder(const char *state, const char *name, const char *folder,
                          struct digest *out, struct error *err)
{
    AUTO_JSON json_t *whole = json_pack("{ss}", "/", folder);

    return memo_digest(state, path_format("environment-%s", name).text, whole, out, err);
}

static bool attach_system(struct sandbox *sandbox, struct error *err)
{
    const json_t *system = json_object_get(sandbox->survey, "system");
    AUTO_JSON json_t *parts = json_object();
    struct digest digest;
    json_t *path;
    size_t i;

    json_array_foreach (json_object_get(system, "paths"), i, path)
        if (!json_put(parts, json_string_value(path), json_copy(path), err))
            return false;
    if (!memo_digest(sandbox->gateway->config.state, "system", parts, &digest, err))
        return false;
    sandbox->environment =
        json_pack("{sn ss ss ss sO}", "name", "digest", digest_format(&digest).text, "python",
                  json_get_text(system, "python"), "python_version",
                  json_get_text(system, "python_version"), "parts", parts);
    return sandbox->environment || fail_memory(err);
}

static bool attach_approved(struct sandbox *sandbox, const json_t *row, struct error *err)
{
    const char *state = sandbox->gateway->config.state, *name = json_get_text(row, "name");
    const json_t *description = json_object_get(row, "description");
    struct path folder = folder_of(state, name);
    struct digest digest;
    json_t *parts;

    if (!digest_folder(state, name, folder.text, &digest, err))
        return fail_within(err, "the files of the environment %s are not on this host", name);
    if (!json_text_is(json_object_get(row, "digest"), digest_format(&digest).text))
        return fail(err,
                    "the environment %s has changed since it was approved. Build or import it "
                    "again from the same files, which restores it",
                    name);
    if (!environment_parts(folder.text, &parts, err))
        return false;
    sandbox->environment =
        json_pack("{ss ss ss ss so}", "name", name, "digest", json_get_text(row, "digest"),
                  "python", json_get_text(description, "interpreter"), "python_version",
                  json_get_text(description, "python"), "parts", parts);
    return sandbox->environment || fail_memory(err);
}

bool environment_attach(struct sandbox *sandbox, const char *name, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    json_release(&sandbox->environment);
    if (!name)
        return attach_system(sandbox, err);
    if (!db_connect(sandbox->gateway->store, &db, err) || !find(db, name, &row, err))
        return false;
    db_release(&db);
    return attach_approved(sandbox, row, err);
}

static json_t *summarise(const json_t *row)
{
    const json_t *description = json_object_get(row, "description");

    return json_pack("{ss? ss? ss? so}", "name", json_get_text(row, "name"), "digest",
                     json_get_text(row, "digest"), "python", json_get_text(description, "python"),
                     "packages",
                     row ? json_incref(json_object_get(description, "packages")) : json_array());
}

bool environment_describe(struct db *db, const char *name, json_t **out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return (!name || find(db, name, &row, err)) && ((*out = summarise(row)) || fail_memory(err));
}

bool environment_list(struct db *db, json_t **out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    if (!db_all(db, &rows, err,
                "SELECT name, digest, description_json, published_by, published_at"
                " FROM environments ORDER BY name"))
        return false;
    json_array_foreach (rows, i, row) {
        json_t *origin = json_object_get(json_object_get(row, "description"), "origin");

        if (json_object_update_new(row, summarise(row)) || json_object_set(row, "origin", origin))
            return fail_memory(err);
        json_object_del(row, "description");
    }
    *out = TAKE(rows);
    return true;
}

static bool record(struct db *db, const char *name, const char *digest, json_t *description,
                   struct error *err)
{
    struct audit_event event = {OPERATOR_TENANT, "environment-published", ACTOR_CONSOLE, NULL};
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT digest FROM environments WHERE name = $1", name))
        return false;
    if (row)
        return json_text_is(json_object_get(row, "digest"), digest) ||
               fail_as(err, ERROR_CONFLICT,
                       "the environment %s is published with other files, and cannot change. "
                       "Choose a new name",
                       name);
    return json_put(description, "format", json_integer(DESCRIPTION_FORMAT), err) &&
           db_run(db, err,
                  "INSERT INTO environments (name, digest, description_json, published_by,"
                  " published_at) VALUES ($1, $2, $3, $4, $5)",
                  name, digest, description, ACTOR_CONSOLE, clock_now()) &&
           audit_record(db, &event, json_pack("{ss ss}", "name", name, "digest", digest), err);
}

/* Files that were there before are left at `tree`, for its owner to remove. */
static bool move_in(const char *tree, const char *folder, struct error *err)
{
    return renameat2(AT_FDCWD, tree, AT_FDCWD, folder, RENAME_EXCHANGE) == 0 ||
           (errno == ENOENT && rename(tree, folder) == 0) ||
           fail_errno(err, "move the environment to %s", folder);
}

bool environment_publish(const struct gateway *gateway, const char *name, const char *tree,
                         json_t *description, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct digest digest;

    return digest_folder(NULL, name, tree, &digest, err) && db_begin(gateway->store, &db, err) &&
           record(db, name, digest_format(&digest).text, description, err) &&
           move_in(tree, folder_of(gateway->config.state, name).text, err) && db_commit(db, err);
}
