#include "helpers/executor/syscalls.h"

#include <sched.h>
#include <sys/socket.h>

#include "common/confine/allowlist.h"
#include "helpers/executor/files.h"

#define NEW_NAMESPACES                                                                             \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS |     \
     CLONE_NEWCGROUP)

/* A network namespace does not hold every socket family (AF_VSOCK reaches the hypervisor), so only
 * these three are open. */
static const struct call_condition conditions[] = {
    {"clone", NEW_NAMESPACES, 0},        {"socket", UINT32_MAX, AF_UNIX},
    {"socket", UINT32_MAX, AF_INET},     {"socket", UINT32_MAX, AF_INET6},
    {"socketpair", UINT32_MAX, AF_UNIX}, {0},
};

static json_t *plain_names(void)
{
    struct slice text = executor_file("syscalls.txt"), line, word;
    json_t *names = json_array();

    while (slice_split(&text, '\n', &line))
        while (line.len && !slice_starts_with(line, SLICE("#"))) {
            slice_split(&line, ' ', &word);
            if (json_array_append_new(names, json_stringn((const char *)word.ptr, word.len)) != 0)
                json_release(&names);
        }
    return names;
}

/* runsc makes every SCMP_ACT_ERRNO an EPERM, which the C library does not fall back from. A trace
 * with no tracer gives ENOSYS. */
json_t *syscalls_oci(void)
{
    json_t *rules = json_pack("[{so ss}]", "names", plain_names(), "action", "SCMP_ACT_ALLOW");

    for (const struct call_condition *c = conditions; c->name; c++) {
        json_t *rule = json_pack("{s[s] ss s[{si sI sI ss}]}", "names", c->name, "action",
                                 "SCMP_ACT_ALLOW", "args", "index", 0, "value", (json_int_t)c->mask,
                                 "valueTwo", (json_int_t)c->value, "op", "SCMP_CMP_MASKED_EQ");

        if (json_array_append_new(rules, rule) != 0)
            json_release(&rules);
    }
    return json_pack("{ss so}", "defaultAction", "SCMP_ACT_TRACE", "syscalls", rules);
}

bool syscalls_prepare(void **state, struct error *err)
{
    if (*state)
        return true;
    AUTO_JSON json_t *names = plain_names();
    int *fd = *state = malloc(sizeof *fd);

    return fd ? allowlist_compile(names, conditions, fd, err) : fail_memory(err);
}
