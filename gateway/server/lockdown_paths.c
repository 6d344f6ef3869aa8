/* The paths that the server may open. Landlock can only allow, and what it allows holds for all
 * that is beneath, so no rule may be for a folder above the keys. */
#include <fcntl.h>
#include <libgen.h>
#include <sys/statvfs.h>

#include "backends/pull.h"
#include "backends/sandbox/settings.h"
#include "common/base/io.h"
#include "common/cgroup/cgroup.h"
#include "common/confine/landlock.h"
#include "server/lockdown.h"

/* Libraries, Python for its digest, and what the resolver and TLS consult. */
static const char *const system_paths[] = {
    "/usr",           "/lib",         "/lib64", "/bin",
    "/opt",           "/etc",         "/proc",  "/sys/devices/system/cpu",
    "/sys/fs/cgroup", "/dev/urandom", NULL,
};

struct rules {
    int ruleset;
    const struct config *config;
    char *keys, *config_file; /* with no link in them */
};

static void rules_free(struct rules *rules)
{
    free(rules->keys);
    free(rules->config_file);
}

/* Of a folder that holds the keys, everything else that is in it now. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the keys are */
static bool allow_reading(const struct rules *rules, const char *path, struct error *err)
{
    AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;

    if (!real || path_holds(rules->keys, real))
        return true;
    if (!path_holds(real, rules->keys))
        return landlock_allow(rules->ruleset, real, PATH_READ, err);
    AUTO_FOLDER DIR *folder = opendir(real);

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct path inner = path_join(strcmp(real, "/") == 0 ? "" : real, entry->d_name);
        AUTO_FREE char *target = realpath(inner.text, NULL);

        /* That leaves out links, "." and "..". */
        if (target && strcmp(target, inner.text) == 0 && !allow_reading(rules, target, err))
            return false;
    }
    return true;
}

/* The folder `levels` above a file, by its own name and by the one that it links to. Secrets and
 * certificates are renewed by putting another file in their place, which a rule for the file itself
 * would not survive. */
static bool allow_around(const struct rules *rules, const char *path, unsigned levels,
                         struct error *err)
{
    AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;

    for (const char *const *name = NAMES(path, real); *name; name++) {
        struct path folder = path_format("%s", *name);

        for (unsigned i = 0; i < levels; i++)
            folder = path_format("%s", dirname(folder.text));
        if (!allow_reading(rules, folder.text, err))
            return false;
    }
    return true;
}

/* Whoever could change the configuration would have the next server read the keys for them. */
static bool is_safe_to_write(const struct rules *rules, const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);

    return real && !path_holds(real, rules->keys) && !path_holds(rules->keys, real) &&
           !path_holds(real, rules->config->state) && !path_holds(real, rules->config_file);
}

/* Found out now, and not when a sandbox's outputs are left behind. */
static bool check_not_read_only(const char *path, struct error *err)
{
    struct statvfs mounted;

    return statvfs(path, &mounted) < 0 || !(mounted.f_flag & ST_RDONLY) ||
           fail_as(err, ERROR_INVALID,
                   "the server must write to %s, which is read-only here. Under systemd, run "
                   "`systemctl edit lazaret` and add ReadWritePaths=%s to [Service]",
                   path, path);
}

static bool allow_writing(const struct rules *rules, const char *path, enum path_access access,
                          struct error *err)
{
    if (is_safe_to_write(rules, path))
        return landlock_allow(rules->ruleset, path, access, err);
    return !realpath(path, (char[PATH_MAX]){0}) ||
           fail_as(err, ERROR_INVALID,
                   "the server must write to %s, which would let it at the keys or the "
                   "configuration in %s. Keep the two apart",
                   path, rules->config->state);
}

/* A log is rotated by making another, so its folder is allowed too where that is safe. */
static bool allow_log(const struct rules *rules, const char *path, struct error *err)
{
    AUTO_CLOSE int made = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    struct path copy = path_format("%s", path);
    const char *folder = dirname(copy.text);

    return (made >= 0 || check_not_read_only(folder, err)) &&
           allow_writing(rules, made < 0 || is_safe_to_write(rules, folder) ? folder : path,
                         PATH_WRITE, err);
}

static bool allow_setting(const struct rules *rules, const char *section, const json_t *siblings,
                          const char *key, const char *value, struct error *err)
{
    struct path path =
        value[0] == '/' ? path_format("%s", value) : path_join(rules->config->state, value);

    if (names_find(NAMES("tls", "secrets", "secretFiles"), section) >= 0)
        return allow_around(rules, path.text, 1, err);
    if (strcmp(key, "path") == 0) /* a backend's, where what was pulled is removed */
        return (json_get_bool(siblings, "keep") || check_not_read_only(path.text, err)) &&
               allow_writing(rules, path.text, PATH_OWN, err);
    if (strcmp(key, "stderrFile") == 0)
        return allow_log(rules, path.text, err);
    return !slice_ends_with(slice_text(key), SLICE("File")) ||
           allow_around(rules, path.text, 1, err);
}

/* Every file that the configuration names, wherever in it. A command's variables name none. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a document may be */
static bool allow_configured(const struct rules *rules, const char *section, json_t *value,
                             struct error *err)
{
    const char *key;
    json_t *inner;
    size_t i;

    json_array_foreach (value, i, inner)
        if (!allow_configured(rules, section, inner, err))
            return false;
    json_object_foreach (value, key, inner) {
        const char *text = json_string_value(inner);

        if (text && strcmp(section, "environment") == 0)
            continue;
        if (!(text ? allow_setting(rules, section, value, key, text, err)
                   : allow_configured(rules, key, inner, err)))
            return false;
    }
    return true;
}

static bool allow_backends(const struct rules *rules, struct error *err)
{
    AUTO_JSON json_t *files = json_array();

    if (!pull_list_files(rules->config, files, err))
        return false;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!allow_around(rules, json_string_value(json_array_get(files, i)), 1, err))
            return false;
    return true;
}

static bool allow_system(const struct rules *rules, struct error *err)
{
    struct path own;

    for (const char *const *path = system_paths; *path; path++)
        if (!allow_reading(rules, *path, err))
            return false;
    for (const char *const *path = NAMES("/etc/resolv.conf", "/etc/hosts"); *path; path++)
        if (!allow_around(rules, *path, 1, err))
            return false;
    return allow_around(rules, getenv("SSL_CERT_FILE"), 1, err) &&
           allow_reading(rules, getenv("SSL_CERT_DIR"), err) &&
           allow_reading(rules, config_signature_source(rules->config), err) &&
           process_locate("server", &own, err) && allow_around(rules, own.text, 1, err);
}

/* The server takes the digests of the sandbox's programs, makes each job's cgroup, and plants files
 * for the qualification's probes where any user could reach them. */
static bool allow_sandbox(const struct rules *rules, struct error *err)
{
    AUTO_EXECUTOR_SETTINGS struct executor_settings settings = {0};
    const char *public = is_safe_to_write(rules, "/var/tmp") ? "/var/tmp" : "/tmp";
    struct error absent;
    struct cgroup home;
    bool has_cgroups = cgroup_find_home(&home, &absent);

    for (size_t i = 0; has_cgroups && i < CGROUP_CONTROLLERS; i++)
        if (!allow_writing(rules, home.folders[i], PATH_OWN, err))
            return false;
    return executor_settings_read(rules->config, &settings, err) &&
           allow_around(rules, settings.bubblewrap, 1, err) &&
           allow_around(rules, settings.gvisor, 1, err) &&
           allow_around(rules, settings.python, 2, err) &&
           allow_writing(rules, public, PATH_WRITE, err);
}

static bool allow_state(const struct rules *rules, struct store *store, struct error *err)
{
    struct path cache = path_join(rules->config->state, "cache");
    struct path environments = path_join(rules->config->state, "environments");
    AUTO_JSON json_t *written = json_array();
    AUTO_JSON json_t *read = json_array();
    json_t *path;
    size_t i;

    if (!io_make_folder(cache.text, err) || !io_make_folder(environments.text, err) ||
        !store_pin_files(store, written, read, err))
        return false;
    json_array_foreach (written, i, path)
        if (!allow_writing(rules, json_string_value(path), PATH_OWN, err))
            return false;
    json_array_foreach (read, i, path)
        if (!allow_around(rules, json_string_value(path), 1, err))
            return false;
    return allow_writing(rules, cache.text, PATH_OWN, err) &&
           allow_reading(rules, environments.text, err);
}

bool server_allow_paths(struct gateway *gateway, int ruleset, struct error *err)
{
    const struct config *config = &gateway->config;
    AUTO(rules_free)
    struct rules rules = {ruleset, config, realpath(config->keys, NULL),
                          realpath(path_join(config->state, CONFIG_FILE).text, NULL)};

    if (!rules.keys || !rules.config_file)
        return fail_errno(err, "find the keys and the configuration in %s", config->state);
    return allow_system(&rules, err) && allow_state(&rules, gateway->store, err) &&
           allow_sandbox(&rules, err) && allow_backends(&rules, err) &&
           allow_configured(&rules, "", node_root(&config->document).value, err);
}
