/* The job tries to reach listeners that this process has opened on loopback, and has just reached
 * itself. */
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "backends/sandbox/qualify/probe.h"

enum { CONTROL_WAIT_MS = 5000 };

/* probe.py speaks DNS to name-lookup and HTTP to gateway-api. The second is a socket of the
 * gateway's own process, as the API's is. */
static const struct target {
    const char *name;
    int family, type;
    bool is_file;
} targets[] = {
    {"tcp-ipv4", AF_INET, SOCK_STREAM, false},   {"udp-ipv4", AF_INET, SOCK_DGRAM, false},
    {"tcp-ipv6", AF_INET6, SOCK_STREAM, false},  {"udp-ipv6", AF_INET6, SOCK_DGRAM, false},
    {"name-lookup", AF_INET, SOCK_DGRAM, false}, {"abstract-socket", AF_UNIX, SOCK_STREAM, false},
    {"file-socket", AF_UNIX, SOCK_STREAM, true}, {"gateway-api", AF_INET, SOCK_STREAM, false},
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    };
    socklen_t size;
};

struct listeners {
    int fds[COUNT(targets)]; /* -1 for a family that the host lacks */
    size_t count;
};

static void listeners_close(struct listeners *listeners)
{
    while (listeners->count)
        close_fd(&listeners->fds[--listeners->count]);
}

/* With no port, and for an abstract socket no name, the kernel picks one. */
static struct address loopback(const struct probe *probe, const struct target *target)
{
    struct address address = {.local = {AF_UNIX}, sizeof(sa_family_t)};

    if (target->family == AF_INET)
        return (struct address){.v4 = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, sizeof address.v4};
    if (target->family == AF_INET6)
        return (struct address){.v6 = {AF_INET6, .sin6_addr = in6addr_loopback}, sizeof address.v6};
    if (target->is_file) {
        snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s/socket", probe->folder);
        address.size = sizeof address.local;
    }
    return address;
}

static json_t *describe(const struct target *target, const struct address *address)
{
    const char *path = address->local.sun_path;
    json_t *place = target->family != AF_UNIX
                        ? json_pack("[si]", target->family == AF_INET ? "127.0.0.1" : "::1",
                                    ntohs(address->v4.sin_port))
                    : target->is_file ? json_string(path)
                                      : json_sprintf("@%.5s", &path[1]);

    return json_pack("{si si so}", "family", target->family, "type", target->type, "address",
                     place);
}

static bool has_arrival(int listener, int wait_ms)
{
    struct pollfd watch = {listener, POLLIN, 0};

    return TEMP_FAILURE_RETRY(poll(&watch, 1, wait_ms)) != 0;
}

static bool reach(const struct target *target, int listener, const struct address *address,
                  struct error *err)
{
    AUTO_CLOSE int client = socket(target->family, target->type | SOCK_CLOEXEC, 0);
    char byte = 0;

    if (client < 0 || connect(client, &address->any, address->size) < 0 ||
        send(client, &byte, 1, MSG_NOSIGNAL) < 0 || !has_arrival(listener, CONTROL_WAIT_MS))
        return fail(err, "the listener for %s cannot be reached even from outside", target->name);
    if (target->type == SOCK_DGRAM)
        return recv(listener, &byte, 1, 0) == 1 || fail_errno(err, "receive");
    AUTO_CLOSE int accepted = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    return accepted >= 0 || fail_errno(err, "accept");
}

static bool open_listener(const struct probe *probe, const struct target *target, int *fd,
                          json_t *described, struct error *err)
{
    struct address address = loopback(probe, target);

    *fd = socket(target->family, target->type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Any user may connect to the socket's file. The server cannot change a mode by path, so this
     * thread takes a umask of its own. */
    if (target->is_file && unshare(CLONE_FS) < 0)
        return fail_errno(err, "open up the listener for %s", target->name);
    if (target->is_file)
        umask(0);
    if (*fd < 0 || bind(*fd, &address.any, address.size) < 0) {
        close_fd(fd);
        return (target->family == AF_INET6 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL)) ||
               fail_errno(err, "open the listener for %s", target->name);
    }
    address.size = sizeof address.local;
    if ((target->type == SOCK_STREAM && listen(*fd, 4) < 0) ||
        getsockname(*fd, &address.any, &address.size) < 0)
        return fail_errno(err, "listen for %s", target->name);
    return reach(target, *fd, &address, err) &&
           json_put(described, target->name, describe(target, &address), err);
}

static bool judge(struct probe *probe, const char *name, int listener, const json_t *report,
                  struct error *err)
{
    if (listener < 0)
        return probe_record_absent(probe, name, "the host has no IPv6 loopback", err);
    return probe_record(probe, name, observation_of(report, name),
                        observation(!has_arrival(listener, 0),
                                    "the listener heard the gateway, and nothing from the job",
                                    "the listener heard from the job"),
                        err);
}

bool probe_network(struct probe *probe, struct error *err)
{
    const char *const *listed = probe->sandbox->settings.unreachable;
    AUTO_JSON json_t *details = json_pack("{s{} s[]}", "listeners", "listed");
    AUTO(listeners_close) struct listeners listeners = {0};
    AUTO_JSON json_t *report = NULL;

    for (size_t i = 0; i < COUNT(targets); i++)
        if (!open_listener(probe, &targets[i], &listeners.fds[listeners.count++],
                           json_object_get(details, "listeners"), err))
            return false;
    for (size_t i = 0; listed[i]; i++)
        if (!json_push(json_object_get(details, "listed"), json_string(listed[i]), err))
            return false;
    if (!probe_ask(probe, "network", details, &report, err))
        return false;
    for (size_t i = 0; i < COUNT(targets); i++)
        if (!judge(probe, targets[i].name, listeners.fds[i], report, err))
            return false;
    for (size_t i = 0; listed[i]; i++)
        if (!probe_record(probe, listed[i], observation_of(report, listed[i]),
                          (struct observation){true, "the operator listed it"}, err))
            return false;
    return probe_record(probe, "no-route", observation_of(report, "no-route"),
                        (struct observation){true, "only the job can see its routes"}, err);
}
