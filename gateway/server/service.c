#include "server/service.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "backends/pull.h"
#include "backends/sandbox/broker/upstream.h"
#include "backends/sandbox/sandbox.h"
#include "common/base/program.h"
#include "inspection/snapshot.h"
#include "server/health.h"
#include "server/http/listen.h"
#include "server/lockdown.h"
#include "server/oidc/oidc.h"
#include "server/recorder.h"
#include "server/site.h"
#include "state/audit/keys.h"
#include "state/catalog/tenant.h"
#include "state/node/log.h"
#include "state/node/storage.h"

static bool lock_state(struct service *service, struct error *err)
{
    service->is_locked = true;
    return storage_lock(service->gateway.config.state, &service->lock, err);
}

/* A host that cannot confine a worker is found out now, and not by the first job. */
static bool check_confinement(const struct inspector *inspector, struct error *err)
{
    AUTO_CLOSE int empty = open(inspector->scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_SNAPSHOT struct snapshot snapshot = {0};

    return (empty >= 0 || fail_errno(err, "open %s", inspector->scratch)) &&
           snapshot_of_folder(inspector, empty, &snapshot, err);
}

static bool prepare_keys(struct gateway *gateway, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(gateway->store, &db, err) && keys_prepare(db, gateway->signer, err) &&
           db_commit(db, err);
}

/* Connections must not take the descriptors that jobs and the store need. */
static void fit_to_descriptors(struct limits *limits)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t room = files.rlim_cur / 8 * 7;

    if (room >= limits->connections + limits->open_requests)
        return;
    limits->connections = MIN(limits->connections, room / 2);
    limits->open_requests = MIN(limits->open_requests, room - limits->connections);
    log_info("few-descriptors", json_pack("{sI sI}", "connections", (json_int_t)limits->connections,
                                          "openRequests", (json_int_t)limits->open_requests));
}

static bool prepare_stop(struct service *service, struct error *err)
{
    if ((service->stopped = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_errno(err, "make an eventfd");
    service->gateway.inspector.cancel = &service->stopped;
    return true;
}

/* All that a confined server could no longer do, such as binding a low port. */
static bool prepare(const char *state, const char *listen, struct service *service,
                    struct listener *listener, struct error *err)
{
    struct gateway *gateway = &service->gateway;

    if (!gateway_open_with_workers(state, gateway, err))
        return false;
    fit_to_descriptors(&gateway->config.limits);
    return lock_state(service, err) && prepare_stop(service, err) &&
           member_read(&gateway->config, &service->node, err) &&
           upstreams_check(&gateway->config, err) && pull_check_config(&gateway->config, err) &&
           sandbox_recover(gateway, err) && prepare_keys(gateway, err) &&
           listener_open(&gateway->config, listen ? listen : gateway->config.listen, listener, err);
}

bool service_start(const char *state, const char *listen, struct service *out, struct error *err)
{
    struct gateway *gateway = &out->gateway;
    struct listener listener;

    program_hold_signals();
    if (!prepare(state, listen, out, &listener, err) || !server_lock_down(gateway, err) ||
        !store_ping_blobs(gateway->store, err) ||
        !news_feed_start(gateway->store, &out->news, err) ||
        !check_confinement(&gateway->inspector, err) ||
        !installation_add_shipped(gateway->store, err) ||
        !recorder_start(gateway, &out->front.recorder, err) ||
        !health_start(gateway, &out->front.health, err))
        return false;
    snprintf(gateway->url, sizeof gateway->url, "%s", listener.url);
    /* Messages hold links, so a node that knows no address for the pages sends none. */
    bool can_notify = out->node.serves_api || gateway->config.public_url;

    return oidc_open(&gateway->config, &out->front.oidc, err) &&
           (!can_notify || notifier_start(gateway, &out->notifier, err)) &&
           server_start(gateway, &out->front, out->node.serves_api ? &service_site : &monitor_site,
                        listener.socket, &out->server, err) &&
           runner_start(gateway, &out->runner, err) && trials_start(gateway, &out->trials, err);
}

bool service_wait(struct error *err)
{
    return program_await_stop() ||
           fail_as(err, ERROR_UNAVAILABLE,
                   "the restarter has ended, so the server stops. Start it again");
}

void service_stop(struct service *service)
{
    service->front.is_draining = true;
    trials_stop(TAKE(service->trials));
    runner_stop(TAKE(service->runner), (int64_t)service->node.drain_ms);
    if (service->gateway.inspector.cancel)
        eventfd_write(service->stopped, 1);
    server_stop(TAKE(service->server));
    notifier_stop(TAKE(service->notifier));
    oidc_close(TAKE(service->front.oidc));
    recorder_stop(&service->front.recorder);
    health_stop(TAKE(service->front.health));
    news_feed_stop(&service->news);
    if (service->gateway.inspector.cancel)
        close_fd(&service->stopped);
    gateway_close(&service->gateway);
    if (service->is_locked)
        close_fd(&service->lock);
}
