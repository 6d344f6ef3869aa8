/* The list of probes, and running them side by side. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "backends/sandbox/qualify/probe.h"
#include "backends/sandbox/tree.h"
#include "common/base/io.h"

static const struct probe_kind {
    const char *name;
    probe_fn *run;
} probes[] = {
    {"release", probe_release},
    {"network", probe_network},
    {"host", probe_host},
    {"neighbour", probe_neighbour},
    {"background-child", probe_background},
    {"write-after-stop", probe_stop},
    {"cpuTime", probe_budget},
    {"wallTime", probe_budget},
    {"memory", probe_budget},
    {"processes", probe_budget},
    {"outputs", probe_budget},
    {"tmp", probe_budget},
    {"inodes", probe_budget},
    {"logs", probe_budget},
};

static const struct profile roomy = {
    .cpus = 1,
    .cpu_ms = 30 * SECOND_MS,
    .wall_ms = MINUTE_MS,
    .memory_bytes = GIB,
    .processes = 64,
    .outputs_bytes = 16 * MIB,
    .tmp_bytes = 16 * MIB,
    .inodes = 1000,
    .log_bytes = MIB,
};

struct lane {
    struct probe probe;
    probe_fn *run;
    pthread_t thread;
    bool is_started;
};

/* A lane that cannot even record its failure is left with no checks at all. */
static void *run_lane(void *argument)
{
    struct lane *lane = argument;
    struct error failure, err;

    if (!lane->run(&lane->probe, &failure) &&
        !probe_record(&lane->probe, lane->probe.name,
                      (struct observation){false, "it did not finish"},
                      (struct observation){false, failure.text}, &err))
        json_release(&lane->probe.checks);
    return NULL;
}

static bool run_lanes(const struct probe *model, json_t **out, struct error *err)
{
    struct lane lanes[COUNT(probes)];
    AUTO_JSON json_t *checks = json_array();
    bool is_whole = true;

    for (size_t i = 0; i < COUNT(probes); i++) {
        lanes[i] = (struct lane){*model, .run = probes[i].run};
        lanes[i].probe.name = probes[i].name;
        lanes[i].probe.checks = json_array();
        lanes[i].is_started = pthread_create(&lanes[i].thread, NULL, run_lane, &lanes[i]) == 0;
    }
    for (struct lane *lane = lanes; lane < lanes + COUNT(probes); lane++) {
        if (lane->is_started)
            pthread_join(lane->thread, NULL);
        is_whole &= json_array_size(lane->probe.checks) > 0 &&
                    json_array_extend(checks, lane->probe.checks) == 0;
        json_release(&lane->probe.checks);
    }
    if (!is_whole)
        return fail(err, "there is not enough memory, or threads, to run the probes");
    *out = TAKE(checks);
    return true;
}

static void remove_folder(struct path *folder)
{
    if (folder->text[0])
        tree_remove(folder->text);
}

/* The server cannot change a mode by path. */
static bool open_up(int fd, const char *path, mode_t mode, struct error *err)
{
    return (fd >= 0 && fchmod(fd, mode) == 0) || fail_errno(err, "open up %s", path);
}

static bool plant(const char *path, const char *text, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    return open_up(fd, path, 0644, err) && io_write(fd, slice_text(text), err);
}

/* /var/tmp comes first because the executor's workspace covers /tmp, whatever the runtime does. */
static bool make_public_folder(struct path *out, struct error *err)
{
    for (const char *const *parent = NAMES("/var/tmp", "/tmp"); *parent; parent++) {
        struct path folder = path_format("%s/lazaret-qualify-XXXXXX", *parent);

        if (mkdtemp(folder.text)) {
            AUTO_CLOSE int fd = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

            *out = folder;
            return open_up(fd, out->text, 0755, err);
        }
    }
    return fail_errno(err, "make a folder in /var/tmp or /tmp");
}

bool probes_run(const struct sandbox *sandbox, const struct profile *profile, int cancel,
                json_t **checks, struct error *err)
{
    AUTO(remove_folder) struct path folder = {""};
    struct gateway gateway = {sandbox->gateway->config, .inspector = sandbox->gateway->inspector};
    struct sandbox same = *sandbox;

    gateway.inspector.limits = limits_default(); /* the operator's may be too tight for a probe */
    gateway.inspector.limits.signature_age = sandbox->gateway->inspector.limits.signature_age;
    same.gateway = &gateway;
    if (!make_public_folder(&folder, err))
        return false;
    struct path credential = path_format("%s/credential", folder.text);
    struct probe model = {&same, roomy, cancel, .folder = folder.text, credential.text};

    model.profile.broker = profile->broker;
    return id_new("marker", &model.marker, err) && plant(credential.text, model.marker.text, err) &&
           run_lanes(&model, checks, err);
}
