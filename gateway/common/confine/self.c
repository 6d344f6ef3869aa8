#include "common/confine/self.h"

#include <linux/capability.h>
#include <linux/filter.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "common/base/io.h"
#include "common/confine/filter.h"

/* The kernel lets a process stop sharing its threads only if it has no other. */
static bool check_alone(struct error *err)
{
#ifdef __SANITIZE_THREAD__ /* which has a thread of its own */
    return err;
#else
    return unshare(CLONE_THREAD) == 0 || fail_errno(err, "confine a process that has threads");
#endif
}

static bool keep_capabilities(uint32_t keep, struct error *err)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2];

    return (syscall(SYS_capget, &header, sets) == 0 || fail_errno(err, "read the capabilities")) &&
           confine_drop_privileges(false, keep & sets[0].effective, err);
}

static bool compile(const char *const *calls, const struct call_condition *conditions,
                    struct buffer *program, struct error *err)
{
    AUTO_JSON json_t *names = json_array();
    AUTO_CLOSE int fd = -1;

    for (; *calls; calls++)
        if (!json_push(names, json_string(*calls), err))
            return false;
    return allowlist_compile(names, conditions, &fd, err) && io_read_all(fd, program, err);
}

bool confine_self(int ruleset, uint32_t keep, const char *const *calls,
                  const struct call_condition *conditions, struct error *err)
{
    AUTO_BUFFER struct buffer program = buffer_new(BPF_MAXINSNS * sizeof(struct sock_filter));

    return check_alone(err) && compile(calls, conditions, &program, err) &&
           keep_capabilities(keep, err) &&
           (prctl(PR_SET_DUMPABLE, 0) == 0 || fail_errno(err, "refuse debuggers")) &&
           landlock_enforce(ruleset, err) && filter_apply(buffer_slice(&program), err);
}
