#include "common/confine/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_SCRATCH                                                                             \
    (ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |                   \
     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR)
#define ACCESS_TRUNCATE (1ULL << 14) /* from version 3, newer than Debian 12's headers */

/* Every right that this kernel's version knows, up to version 3. */
static uint64_t known_rights(long version)
{
    unsigned count = version >= 3 ? 15 : version == 2 ? 14 : 13;

    return (1ULL << count) - 1;
}

static bool allow(int ruleset, int folder, uint64_t access, struct error *err)
{
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = folder};

    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
           fail_errno(err, "add a Landlock rule");
}

/* A path that is not there needs no rule. */
static bool allow_path(int ruleset, const char *path, uint64_t access, struct error *err)
{
    AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

    return folder < 0 || allow(ruleset, folder, access, err);
}

bool landlock_apply(const struct confinement *confinement, int folder, struct error *err)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

    if (version < 1)
        return fail_as(err, ERROR_UNAVAILABLE,
                       "Landlock is not available. Lazaret needs Linux 5.13 or later, with "
                       "landlock in the lsm= list on the kernel's command line");
    struct landlock_ruleset_attr handled = {.handled_access_fs = known_rights(version)};
    uint64_t scratch = (ACCESS_SCRATCH | ACCESS_TRUNCATE) & handled.handled_access_fs;
    AUTO_CLOSE int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    if (ruleset < 0)
        return fail_errno(err, "make a Landlock ruleset");
    for (const char *const *path = confinement->readable; path && *path; path++)
        if (!allow_path(ruleset, *path, ACCESS_READ, err))
            return false;
    if (confinement->grants & GRANT_TMP && !allow_path(ruleset, "/tmp", scratch, err))
        return false;
    if (confinement->grants & GRANT_NETWORK &&
        !allow_path(ruleset, "/etc", LANDLOCK_ACCESS_FS_READ_FILE, err))
        return false;
    if (folder >= 0 && !allow(ruleset, folder, ACCESS_READ, err))
        return false;
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 ||
           fail_errno(err, "apply Landlock");
}
