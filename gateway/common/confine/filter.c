#include "common/confine/filter.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "common/base/io.h"

/* Conditions beyond the grants in confine.h. */
enum { ALWAYS = 1 << 16, WITH_PATHS = 1 << 17, WITH_THREADS = GRANT_THREADS | GRANT_NETWORK };

/* A rule for each call in `calls` when one of the `when` bits holds. Otherwise the calls fail with
 * `refusal`, for those that libraries try in passing and do without, or kill if that is zero. */
static const struct group {
    unsigned when;
    int refusal;
    const char *const *calls;
} groups[] = {
    {ALWAYS, 0,
     NAMES("read", "readv", "pread64", "write", "writev", "pwrite64", "sendfile", "lseek", "close",
           "dup", "fstat", "newfstatat", "statx", "ftruncate", "sendmsg", "recvmsg", "poll",
           "ppoll")},
    {ALWAYS, 0, NAMES("brk", "munmap", "mremap", "madvise")},
    {ALWAYS, 0,
     NAMES("exit", "exit_group", "futex", "sched_yield", "sched_getaffinity", "getrandom",
           "clock_gettime", "clock_getres", "gettimeofday", "time", "clock_nanosleep", "nanosleep",
           "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrusage", "times",
           "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall")},
    {WITH_PATHS, EACCES,
     NAMES("open", "openat", "openat2", "stat", "lstat", "access", "faccessat", "faccessat2",
           "readlink", "readlinkat", "getdents64", "fstatfs", "getcwd", "fadvise64")},
    {GRANT_TMP, EACCES, NAMES("mkdir", "mkdirat", "unlink", "unlinkat", "rmdir", "umask")},
    {GRANT_NETWORK, 0,
     NAMES("connect", "shutdown", "getsockopt", "setsockopt", "getsockname", "getpeername",
           "sendto", "sendmmsg", "recvfrom", "pipe2", "eventfd2", "dup3")},
    {WITH_THREADS, ENOSYS, NAMES("set_robust_list", "rseq")},
    /* Without clone3, glibc falls back to clone, whose flags a filter can read. */
    {0, ENOSYS,
     NAMES("clone3", "ioctl", "sysinfo", "uname", "prlimit64", "prctl", "chmod", "fchmod", "statfs",
           "sched_getattr", "sched_setattr", "tgkill", "fsync")},
};

#define NAMESPACE_FLAGS                                                                            \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |  \
     CLONE_NEWNET)

static int add_groups(scmp_filter_ctx filter, unsigned conditions)
{
    int failures = 0;

    for (const struct group *group = groups; group < groups + COUNT(groups); group++) {
        bool allowed = group->when & conditions;
        uint32_t action = allowed ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO((uint32_t)group->refusal);

        for (const char *const *call = group->calls; *call && (allowed || group->refusal); call++)
            failures |= seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(*call), 0);
    }
    return failures;
}

/* No new executable memory, and no shared anonymous memory, which RLIMIT_DATA does not count. A
 * file may be given room on the disk only in the one way that RLIMIT_FSIZE counts. */
static int add_memory(scmp_filter_ctx filter)
{
    struct scmp_arg_cmp plain = SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0);
    struct scmp_arg_cmp executable = SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC);

    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, plain,
                            SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED | MAP_GROWSDOWN, 0)) |
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, plain,
                            SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, 0)) |
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mprotect), 1, plain) |
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fallocate), 1,
                            SCMP_A1(SCMP_CMP_EQ, 0)) |
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(mmap), 1, executable) |
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(mprotect), 1, executable);
}

/* Not F_SETOWN, F_SETLEASE or F_NOTIFY, which make the kernel send signals. */
static int add_fcntl(scmp_filter_ctx filter)
{
    static const unsigned commands[] = {F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC};
    int failures = 0;

    for (size_t i = 0; i < COUNT(commands); i++)
        failures |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1,
                                     SCMP_A1(SCMP_CMP_EQ, commands[i]));
    return failures;
}

static int add_threads(scmp_filter_ctx filter)
{
    return seccomp_rule_add(
        filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), 1,
        SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD | NAMESPACE_FLAGS, CLONE_THREAD));
}

/* The host's abstract Unix sockets come with its network, so there are none but connected pairs.
 * The resolver tries nscd and netlink first, and does without them. */
static int add_sockets(scmp_filter_ctx filter)
{
    static const unsigned families[] = {AF_INET, AF_INET6}, refused[] = {AF_UNIX, AF_NETLINK};
    static const unsigned protocols[] = {0, IPPROTO_TCP, IPPROTO_UDP};
    const unsigned type_mask = ~(unsigned)(SOCK_CLOEXEC | SOCK_NONBLOCK);
    int failures = 0;

    for (size_t i = 0; i < COUNT(families); i++)
        for (size_t j = 0; j < COUNT(protocols); j++)
            for (unsigned type = SOCK_STREAM; type <= SOCK_DGRAM; type++)
                failures |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 3,
                                             SCMP_A0(SCMP_CMP_EQ, families[i]),
                                             SCMP_A1(SCMP_CMP_MASKED_EQ, type_mask, type),
                                             SCMP_A2(SCMP_CMP_EQ, protocols[j]));
    for (size_t i = 0; i < COUNT(refused); i++)
        failures |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket), 1,
                                     SCMP_A0(SCMP_CMP_EQ, refused[i]));
    return failures |
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socketpair), 2,
                            SCMP_A0(SCMP_CMP_EQ, AF_UNIX),
                            SCMP_A1(SCMP_CMP_MASKED_EQ, type_mask, SOCK_STREAM)) |
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1,
                            SCMP_A1(SCMP_CMP_EQ, F_SETFL));
}

static void release_filter(scmp_filter_ctx *filter)
{
    seccomp_release(*filter);
}

bool filter_compile(const struct confinement *confinement, struct buffer *program,
                    struct error *err)
{
    AUTO(release_filter) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    bool has_paths =
        confinement->readable || confinement->grants & (GRANT_TMP | GRANT_FOLDER | GRANT_NETWORK);
    AUTO_CLOSE int fd = -1;

    if (!filter || seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, FILTER_AS_TREE) ||
        add_groups(filter, confinement->grants | ALWAYS | (has_paths ? WITH_PATHS : 0)) ||
        add_memory(filter) || add_fcntl(filter) ||
        (confinement->grants & WITH_THREADS && add_threads(filter)) ||
        (confinement->grants & GRANT_NETWORK && add_sockets(filter)))
        return fail(err, "cannot build the seccomp filter");
    if (!io_memory_file(&fd, err))
        return false;
    if (seccomp_export_bpf(filter, fd) != 0 || lseek(fd, 0, SEEK_SET) < 0)
        return fail(err, "cannot compile the seccomp filter");
    *program = buffer_new(BPF_MAXINSNS * sizeof(struct sock_filter));
    return io_read_all(fd, program, err);
}

bool filter_apply(struct slice program, struct error *err)
{
    struct sock_fprog code = {(unsigned short)(program.len / sizeof(struct sock_filter)),
                              (struct sock_filter *)program.ptr};

    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &code) == 0 ||
           fail_errno(err, "apply the seccomp filter, which needs CONFIG_SECCOMP_FILTER");
}
