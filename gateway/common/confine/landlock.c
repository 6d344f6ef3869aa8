#include "common/confine/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define ACCESS_TRUNCATE (1ULL << 14) /* from version 3, newer than Debian 12's headers */
#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_WRITE                                                                               \
    (LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE |               \
     LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_SOCK |    \
     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR)
/* The rights that a rule for a single file may have. */
#define ACCESS_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)

static const uint64_t rights_of[] = {
    [PATH_READ] = ACCESS_READ,
    [PATH_WRITE] = ACCESS_WRITE,
    [PATH_OWN] = LANDLOCK_ACCESS_FS_READ_FILE | ACCESS_WRITE | LANDLOCK_ACCESS_FS_REFER,
};

static long kernel_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/* Every right that this kernel's version knows, up to version 3. */
static uint64_t known_rights(void)
{
    long version = kernel_version();

    return (1ULL << (version >= 3 ? 15 : version == 2 ? 14 : 13)) - 1;
}

bool landlock_can_move(void)
{
    return known_rights() & LANDLOCK_ACCESS_FS_REFER;
}

bool landlock_begin(int *ruleset, struct error *err)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = known_rights()};

    if (kernel_version() < 1)
        return fail_as(err, ERROR_UNAVAILABLE,
                       "Landlock is not available. Lazaret needs Linux 5.19 or later, with "
                       "landlock in the lsm= list on the kernel's command line");
    *ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    return *ruleset >= 0 || fail_errno(err, "make a Landlock ruleset");
}

static bool allow(int ruleset, int fd, uint64_t rights, struct error *err)
{
    struct landlock_path_beneath_attr rule = {rights & known_rights(), fd};
    struct stat st;

    if (fstat(fd, &st) == 0 && !S_ISDIR(st.st_mode))
        rule.allowed_access &= ACCESS_FILE;
    /* EBADFD is for a pipe or a socket, which needs no rule. */
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
           errno == EBADFD || fail_errno(err, "add a Landlock rule");
}

static bool allow_path(int ruleset, const char *path, uint64_t rights, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);

    return fd < 0 || allow(ruleset, fd, rights, err);
}

bool landlock_allow(int ruleset, const char *path, enum path_access access, struct error *err)
{
    return allow_path(ruleset, path, rights_of[access], err);
}

bool landlock_enforce(int ruleset, struct error *err)
{
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 ||
           fail_errno(err, "apply Landlock");
}

bool landlock_apply(const struct confinement *confinement, int folder, struct error *err)
{
    AUTO_CLOSE int ruleset = -1;

    if (!landlock_begin(&ruleset, err))
        return false;
    for (const char *const *path = confinement->readable; path && *path; path++)
        if (!allow_path(ruleset, *path, ACCESS_READ, err))
            return false;
    if (confinement->grants & GRANT_TMP &&
        !allow_path(ruleset, "/tmp", LANDLOCK_ACCESS_FS_READ_FILE | ACCESS_WRITE, err))
        return false;
    if (confinement->grants & GRANT_NETWORK &&
        !allow_path(ruleset, "/etc", LANDLOCK_ACCESS_FS_READ_FILE, err))
        return false;
    return (folder < 0 || allow(ruleset, folder, ACCESS_READ, err)) &&
           landlock_enforce(ruleset, err);
}
