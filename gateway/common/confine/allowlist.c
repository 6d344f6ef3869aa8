#include "common/confine/allowlist.h"

#include <seccomp.h>

#include "common/base/io.h"
#include "common/confine/filter.h"

/* A call that this architecture lacks has a negative number. */
static bool add_rules(scmp_filter_ctx filter, const json_t *names, const struct call_condition *c)
{
    int failures = 0;

    for (size_t i = 0; i < json_array_size(names); i++) {
        int number = seccomp_syscall_resolve_name(json_string_value(json_array_get(names, i)));

        failures |= number >= 0 ? seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0) : 0;
    }
    for (; c->name; c++)
        failures |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(c->name),
                                     1, SCMP_A0(SCMP_CMP_MASKED_EQ, c->mask, c->value));
    return names && !failures;
}

bool allowlist_compile(const json_t *names, const struct call_condition *conditions, int *fd,
                       struct error *err)
{
    if (!io_memory_file(fd, err))
        return false;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    bool compiled = filter &&
                    seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, FILTER_AS_TREE) == 0 &&
                    add_rules(filter, names, conditions) && seccomp_export_bpf(filter, *fd) == 0 &&
                    lseek(*fd, 0, SEEK_SET) == 0;

    seccomp_release(filter);
    return compiled || fail(err, "cannot compile the job's seccomp filter");
}
