#include "validators/scan/database.h"

#include <clamav.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/base/names.h"
#include "common/base/path.h"
#include "validators/scan/data.h"

#define SYSTEM_FOLDER "/var/lib/clamav"
#define LISTING_MAX_BYTES (16 * MIB)

const char *const source_names[] = {"test", "system", "folder"};

/* The files that detect something, as opposed to those that hold exceptions and settings. */
static const char *const *const containers = NAMES(".cvd", ".cld", ".cud");
static const char *const *const plain_files =
    NAMES(".db", ".hdb", ".hdu", ".hsb", ".hsu", ".mdb", ".mdu", ".msb", ".msu", ".ndb", ".ndu",
          ".ldb", ".ldu", ".sdb", ".zmd", ".rmd", ".cdb", ".pdb", ".gdb", ".cbc", ".imp", ".ioc",
          ".yar", ".yara");

/* What a walk over the folder has gathered. */
struct listing {
    struct buffer lines;
    size_t signature_files;
    int64_t newest;
};

struct file {
    const char *path, *name;
    struct stat status;
};

typedef bool visit_fn(const struct file *file, struct listing *listing, struct error *err);

static void listing_free(struct listing *listing)
{
    buffer_free(&listing->lines);
}

static bool has_extension(const char *name, const char *const *extensions)
{
    for (const char *dot = strrchr(name, '.'); dot && *extensions; extensions++)
        if (strcasecmp(dot, *extensions) == 0)
            return true;
    return false;
}

static bool fingerprint_of(struct slice bytes, struct fingerprint *out, struct error *err)
{
    unsigned char digest[32];

    if (!cl_sha256(bytes.len ? bytes.ptr : (const uint8_t *)"", bytes.len, digest, NULL))
        return fail(err, "cannot hash the signatures");
    for (size_t i = 0; i < sizeof out->hex / 2; i++)
        snprintf(&out->hex[2 * i], 3, "%02x", digest[i]);
    return true;
}

/* freshclam rewrites its .dat files at every run, with or without new signatures. */
static int may_be_loaded(const struct dirent *entry)
{
    return !has_extension(entry->d_name, NAMES(".dat"));
}

static bool walk(const char *folder, visit_fn *visit, struct listing *listing, struct error *err)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, may_be_loaded, alphasort);
    bool ok =
        count >= 0 || errno == ENOENT || fail_errno(err, "read the signature folder %s", folder);

    for (int i = 0; i < count; i++) {
        AUTO_FREE struct dirent *entry = entries[i];
        struct path path = path_join(folder, entry->d_name);
        struct file file = {.path = path.text, .name = entry->d_name};

        if (ok && stat(file.path, &file.status) == 0 && S_ISREG(file.status.st_mode))
            ok = visit(&file, listing, err);
    }
    return ok && buffer_ok(&listing->lines, err);
}

static bool add_status(const struct file *file, struct listing *listing, struct error *err)
{
    const struct stat *status = &file->status;
    int64_t written = status->st_mtime * SECOND_MS;

    (void)err;
    buffer_printf(&listing->lines, "%s %ju %jd %jd.%ld\n", file->name, (uintmax_t)status->st_ino,
                  (intmax_t)status->st_size, (intmax_t)status->st_ctime, status->st_ctim.tv_nsec);
    if (has_extension(file->name, containers)) {
        /* A container states when it was built, which copying it does not change. */
        struct cl_cvd *header = cl_cvdhead(file->path);

        written = header ? header->stime * SECOND_MS : 0;
        if (header)
            cl_cvdfree(header);
    } else if (!has_extension(file->name, plain_files)) {
        return true;
    }
    listing->signature_files++;
    listing->newest = written > listing->newest ? written : listing->newest;
    return true;
}

static bool add_bytes(const char *name, struct slice bytes, struct listing *listing,
                      struct error *err)
{
    struct fingerprint digest;

    if (!fingerprint_of(bytes, &digest, err))
        return false;
    buffer_printf(&listing->lines, "%s %s\n", name, digest.hex);
    return true;
}

static bool add_contents(const struct file *file, struct listing *listing, struct error *err)
{
    AUTO_CLOSE int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    AUTO_UNMAP struct slice bytes = {0};

    /* What cannot be opened cannot be loaded either: cl_load reports it if it matters. */
    return fd < 0 || (io_map(fd, &bytes, err) && add_bytes(file->name, bytes, listing, err));
}

bool database_find(const char *setting, struct database *out, struct error *err)
{
    AUTO(listing_free) struct listing listing = {.lines = buffer_new(LISTING_MAX_BYTES)};
    bool is_unset = !setting || !*setting;
    bool is_system = is_unset || strcmp(setting, "system") == 0;
    const char *folder = is_system ? SYSTEM_FOLDER : setting;

    *out = (struct database){.source = SOURCE_TEST};
    if (strcmp(folder, "test") == 0)
        return true;
    if (!walk(folder, add_status, &listing, err))
        return false;
    if (!listing.signature_files)
        return is_unset ||
               fail_as(err, ERROR_UNAVAILABLE,
                       "there are no ClamAV signatures in %s. Run freshclam (Debian's package "
                       "clamav-freshclam), or name the folder that holds them",
                       folder);
    *out = (struct database){.source = is_system ? SOURCE_SYSTEM : SOURCE_FOLDER,
                             .folder = folder,
                             .updated_at = listing.newest};
    return fingerprint_of(buffer_slice(&listing.lines), &out->stamp, err);
}

bool database_same(const struct database *a, const struct database *b)
{
    return a->source == b->source && strcmp(a->stamp.hex, b->stamp.hex) == 0;
}

bool database_digest(const struct database *database, struct fingerprint *out, struct error *err)
{
    AUTO(listing_free) struct listing listing = {.lines = buffer_new(LISTING_MAX_BYTES)};
    bool listed = database->folder
                      ? walk(database->folder, add_contents, &listing, err)
                      : add_bytes(DATA_TEST_SET, data_file(DATA_TEST_SET), &listing, err);

    return listed && fingerprint_of(buffer_slice(&listing.lines), out, err);
}
