#include "server/lockdown.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common/confine/self.h"

/* Root keeps what it needs to collect and remove the files that another user's sandbox wrote. */
#define KEPT_CAPABILITIES (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH | 1U << CAP_FOWNER)

/* No new process or program, no debugger, mount or namespace, and no change of a mode or an owner
 * by path, which Landlock would not stop. Anything else fails with ENOSYS. */
/* clang-format off */
static const char *const calls[] = {
    /* Descriptors */
    "read", "readv", "pread64", "write", "writev", "pwrite64", "sendfile", "lseek", "close", "dup",
    "dup2", "dup3", "fcntl", "flock", "fstat", "fstatfs", "fsync", "fdatasync", "ftruncate",
    "fallocate", "fadvise64", "fchmod", "getdents64", "memfd_create", "eventfd2", "pipe2",
    /* Paths */
    "open", "openat", "openat2", "stat", "lstat", "newfstatat", "statx", "statfs", "access",
    "faccessat", "faccessat2", "readlink", "readlinkat", "getcwd", "mkdir", "mkdirat", "rmdir",
    "linkat", "rename", "renameat", "renameat2", "unlink", "unlinkat", "umask",
    /* Sockets, and waiting */
    "socketpair", "bind", "listen", "accept", "accept4", "connect", "shutdown", "getsockname",
    "getpeername", "getsockopt", "setsockopt", "sendto", "sendmsg", "sendmmsg", "recvfrom",
    "recvmsg", "poll", "ppoll", "select", "pselect6", "epoll_create1", "epoll_ctl", "epoll_wait",
    "epoll_pwait", "timerfd_create", "timerfd_settime",
    /* Memory, threads and signals */
    "brk", "mmap", "mprotect", "munmap", "mremap", "madvise", "futex", "set_robust_list", "rseq",
    "sched_yield", "sched_getaffinity", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn",
    "rt_sigtimedwait", "sigaltstack", "restart_syscall", "pidfd_send_signal", "waitid", "exit",
    "exit_group",
    /* Facts */
    "getrandom", "clock_gettime", "clock_getres", "clock_nanosleep", "nanosleep", "gettimeofday",
    "time", "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrusage", "uname",
    "sysinfo",
#ifdef LAZARET_SANITIZED /* the leak check stops the threads with a debugger of its own */
    "clone", "ptrace", "prctl", "wait4", "getppid", "getdents", "prlimit64", "getrlimit",
#endif
    NULL,
};
/* clang-format on */

static bool check_keys_are_shut(const struct config *config, struct error *err)
{
    AUTO_CLOSE int first = open(path_join(config->keys, "1.pem").text, O_RDONLY | O_CLOEXEC);

    return first < 0 || fail_as(err, ERROR_INVALID,
                                "the server could still read %s, through a link or a mount in a "
                                "folder that it needs. Keep the keys apart",
                                config->keys);
}

bool server_lock_down(struct gateway *gateway, struct error *err)
{
    /* ioctl is left out whole: glibc and curl do without what they ask through it. */
    const struct call_condition conditions[] = {
        {"clone", CLONE_THREAD, CLONE_THREAD},
        {"unshare", UINT32_MAX, CLONE_FS},
        {"tgkill", UINT32_MAX, (uint32_t)getpid()},
        {"prctl", UINT32_MAX, PR_SET_NAME},
        {"socket", UINT32_MAX, AF_INET},
        {"socket", UINT32_MAX, AF_INET6},
        {"socket", UINT32_MAX, AF_UNIX},
        {0},
    };
    AUTO_CLOSE int ruleset = -1;

    if (!landlock_begin(&ruleset, err))
        return false;
    if (!landlock_can_move() && !store_is_shared(gateway->store))
        return fail_as(err, ERROR_UNAVAILABLE,
                       "the server needs Linux 5.19 or later, to store blobs under Landlock");
    return server_allow_paths(gateway, ruleset, err) &&
           confine_self(ruleset, KEPT_CAPABILITIES, calls, conditions, err) &&
           check_keys_are_shut(&gateway->config, err);
}
