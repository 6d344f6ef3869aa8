#include "backends/sandbox/environments/make.h"

#include <glob.h>
#include <stdio.h>

#include "backends/sandbox/environments/catalog.h"
#include "backends/sandbox/run.h"
#include "common/base/embed.h"
#include "common/base/io.h"

#define IMPORTED "/env"

extern const struct embedded_file environment_scripts[];

static const struct profile budgets = {
    .cpus = 2,
    .cpu_ms = 2 * HOUR_MS,
    .wall_ms = HOUR_MS,
    .memory_bytes = 32 * GIB,
    .processes = 256,
    .outputs_bytes = 16 * GIB,
    .tmp_bytes = 16 * GIB,
    .inodes = 1000000,
    .log_bytes = 64 * MIB,
};

/* What it takes to find an index and to trust it. */
static const char *const network_files[] = {"/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf",
                                            "/etc/ssl/certs/ca-certificates.crt", NULL};

/* An environment in the making, in a folder beside the finished ones. */
struct draft {
    struct sandbox sandbox;
    const json_t *system; /* of the sandbox's survey */
    struct path folder, tree;
};

static void draft_free(struct draft *draft)
{
    sandbox_close(&draft->sandbox);
    if (draft->tree.text[0])
        tree_remove(draft->folder.text);
}

static bool draft_open(const struct gateway *gateway, const char *name, struct draft *out,
                       struct error *err)
{
    const char *state = gateway->config.state;

    if (!name_is_valid(name))
        return fail_as(err, ERROR_INVALID, "an environment's name must be " NAME_RULE);
    if (!sandbox_open(gateway, "bubblewrap", CGROUPS_PREFERRED, &out->sandbox, err) ||
        !io_make_folder(path_format("%s/environments", state).text, err))
        return false;
    out->system = json_object_get(out->sandbox.survey, "system");
    out->folder = path_format("%s/environments/.draft-XXXXXX", state);
    if (!mkdtemp(out->folder.text))
        return fail_errno(err, "make a folder in %s/environments", state);
    out->tree = path_format("%s/tree", out->folder.text);
    return true;
}

static bool draft_add(const struct draft *draft, const char *from, const char *path_inside,
                      struct error *err)
{
    return tree_install(from, path_format("%s%s", draft->tree.text, path_inside).text, err);
}

/* `list` is a key of the survey. */
static bool add_from_host(const struct draft *draft, const char *list, struct error *err)
{
    json_t *path;
    size_t i;

    json_array_foreach (json_object_get(draft->system, list), i, path)
        if (!draft_add(draft, json_string_value(path), json_string_value(path), err))
            return false;
    return true;
}

static bool run_script(const struct draft *draft, const char *script, struct run_order order,
                       struct run *run, struct error *err)
{
    AUTO_BUFFER struct buffer said = buffer_new(MIB);

    order.code = embedded_find(environment_scripts, script)->bytes;
    order.profile = &budgets;
    if (!run_start(&draft->sandbox, &order, run, err))
        return false;
    run_finish(run, -1);
    if (!run->cause[0])
        return true;
    if (strcmp(run->cause, CAUSE_EXIT) != 0 || !run_read_log(run->stderr_file, &said, err))
        return fail_as(err, ERROR_INVALID, "%s", run->reason);
    AUTO_JSON json_t *text = json_visible(slice_trim(buffer_slice(&said)), 900);

    return fail_as(err, ERROR_INVALID, "%s", json_string_value(text));
}

static bool check_packages_seen(const struct draft *draft, struct error *err)
{
    AUTO_RUN struct run run = run_new();

    return run_script(draft, "unseen.py", (struct run_order){0}, &run, err) ||
           fail_within(err, "a job would not see the environment's packages");
}

/* Asking the environment what it holds also shows that it runs. */
static bool finish(struct draft *draft, const char *name, const char *interpreter,
                   const char *origin, struct error *err)
{
    AUTO_BUFFER struct buffer answer = buffer_new(MIB);
    AUTO_RUN struct run run = run_new();
    AUTO_JSON json_t *description = NULL;
    json_t *parts;

    if (!environment_parts(draft->tree.text, &parts, err))
        return false;
    json_release(&draft->sandbox.environment);
    draft->sandbox.environment = json_pack("{ss so}", "python", interpreter, "parts", parts);
    if (!run_script(draft, "describe.py", (struct run_order){0}, &run, err) ||
        !run_read_log(run.stdout_file, &answer, err) ||
        !json_parse(buffer_slice(&answer), &description, err))
        return fail_within(err, "the environment does not run by itself");
    if (!json_get_text(description, "python") ||
        !json_is_array(json_object_get(description, "packages")))
        return fail_as(err, ERROR_INVALID, "the environment's Python does not describe itself");
    return check_packages_seen(draft, err) &&
           json_put(description, "interpreter", json_string(interpreter), err) &&
           json_put(description, "origin", json_string(origin), err) &&
           environment_publish(draft->sandbox.gateway, name, draft->tree.text, description, err);
}

static bool show_pip(const struct draft *draft, json_t *parts, struct error *err)
{
    const char *pattern = json_get_text(draft->system, "pip_wheels");
    AUTO(globfree) glob_t found = {0};

    if (glob(pattern, 0, NULL, &found) != 0)
        return fail_as(err, ERROR_INVALID, "there is no %s. Install the package python3-pip-whl",
                       pattern);
    return json_put(parts, "/build/pip.whl", json_string(found.gl_pathv[found.gl_pathc - 1]), err);
}

/* The wheels are copied, since the sandbox's user may have no right to the originals. Nothing else
 * in their folder goes in. */
static bool show_wheels(const struct draft *draft, const char *folder, json_t *parts,
                        struct error *err)
{
    struct path copies = path_format("%s/wheels", draft->folder.text);
    AUTO(globfree) glob_t found = {0};

    if (glob(path_format("%s/*.whl", folder).text, 0, NULL, &found) != 0)
        return fail_as(err, ERROR_INVALID, "%s is not a folder with .whl files in it", folder);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!tree_install(found.gl_pathv[i],
                          path_format("%s%s", copies.text, strrchr(found.gl_pathv[i], '/')).text,
                          err))
            return false;
    return json_put(parts, "/build/wheels", json_string(copies.text), err);
}

static bool show_network(json_t *parts, struct error *err)
{
    for (const char *const *path = network_files; *path; path++)
        if (access(*path, R_OK) == 0 && !json_put(parts, *path, json_string(*path), err))
            return false;
    return true;
}

static bool install(struct draft *draft, const struct build_order *order, struct error *err)
{
    AUTO_JSON json_t *parts = json_object();
    AUTO_RUN struct run run = run_new();
    AUTO_CLOSE int requirements = -1;
    AUTO_CLOSE int index = -1;

    if (!io_open_path(order->requirements, &requirements, err) || !io_memory_file(&index, err) ||
        !io_write(index, slice_text(order->index_url), err) || !show_pip(draft, parts, err) ||
        (order->wheels && !show_wheels(draft, order->wheels, parts, err)) ||
        (order->index_url && !show_network(parts, err)) ||
        !environment_attach(&draft->sandbox, NULL, err))
        return false;
    struct run_order build = {
        .inputs = FILES({"requirements.txt", requirements}, {"index-url", index}),
        .more_parts = parts,
        .is_online = order->index_url != NULL,
    };

    return run_script(draft, "install.py", build, &run, err) &&
           draft_add(draft, path_format("/proc/self/fd/%d", run.outputs).text,
                     json_get_text(draft->system, "site"), err);
}

bool environment_build(const struct gateway *gateway, const struct build_order *order,
                       struct error *err)
{
    AUTO(draft_free) struct draft draft = {0};

    return draft_open(gateway, order->name, &draft, err) && install(&draft, order, err) &&
           add_from_host(&draft, "paths", err) &&
           finish(&draft, order->name, json_get_text(draft.system, "python"), "build", err);
}

/* A virtual environment has no interpreter of its own: it links to the host's. */
bool environment_import(const struct gateway *gateway, const char *name, const char *source,
                        struct error *err)
{
    bool is_virtual = access(path_format("%s/pyvenv.cfg", source).text, F_OK) == 0;
    AUTO(draft_free) struct draft draft = {0};

    if (access(path_format("%s/bin/python3", source).text, X_OK) < 0)
        return fail_as(err, ERROR_INVALID,
                       "%s has no bin/python3. Name a conda or virtual environment's folder",
                       source);
    return draft_open(gateway, name, &draft, err) && draft_add(&draft, source, IMPORTED, err) &&
           add_from_host(&draft, is_virtual ? "paths" : "c_runtime", err) &&
           finish(&draft, name, IMPORTED "/bin/python3", "import", err);
}
