#include "validators/scan/engine.h"

#include <clamav.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/base/path.h"
#include "validators/scan/data.h"

enum {
    CLAM_MAX_BYTES = 2147483645, /* the library clamps a larger limit without a word */
    CLAM_MIN_BYTES = 6,          /* and passes a smaller file unread */
    /* It counts bytes and files again in each layer, such as gzip and then tar. */
    LAYER_ALLOWANCE = 4,
    LOAD_ATTEMPTS = 3,
};

/* The library's log is its only sign of some failures, and it passes no context with those. */
static struct messages {
    bool is_loading, has_undecoded;
    unsigned errors, warnings;
    char first_error[256];
} messages;

/* It only warns when it leaves a signature out, or when one could not run to its end. */
static bool tells_of_lost_signature(const char *text)
{
    if (messages.is_loading)
        return strcasestr(text, "skipping") || strcasestr(text, "yara") ||
               strstr(text, "disabling ALL");
    return strcasestr(text, "bytecode") &&
           (strstr(text, "failed to run") || strstr(text, "timed out"));
}

static void on_message(enum cl_msg severity, const char *line, const char *text, void *context)
{
    (void)line, (void)context;
    if (severity < CL_MSG_WARN)
        return;
    messages.warnings += severity == CL_MSG_WARN;
    messages.has_undecoded |= strstr(text, "cli_codepage_to_utf8") != NULL;
    if ((severity >= CL_MSG_ERROR || tells_of_lost_signature(text)) && !messages.errors++)
        snprintf(messages.first_error, sizeof messages.first_error, "%.*s",
                 (int)strcspn(text, "\n"), text);
}

static cl_error_t on_file(int fd, const char *type, void *reached)
{
    (void)fd, (void)type;
    *(bool *)reached = true;
    return CL_CLEAN;
}

static bool configure(struct cl_engine *clam, struct error *err)
{
    static const struct {
        enum cl_engine_field field;
        long long value;
    } settings[] = {
        /* Below the limit on a whole scan, this one would cut a zip member short in silence. */
        {CL_ENGINE_MAX_FILESIZE, CLAM_MAX_BYTES},
        /* Past each of these, a kind of signature is skipped with no alert. */
        {CL_ENGINE_MAX_EMBEDDEDPE, CLAM_MAX_BYTES},
        {CL_ENGINE_MAX_HTMLNORMALIZE, CLAM_MAX_BYTES},
        {CL_ENGINE_MAX_HTMLNOTAGS, CLAM_MAX_BYTES},
        {CL_ENGINE_MAX_SCRIPTNORMALIZE, CLAM_MAX_BYTES},
        {CL_ENGINE_MAX_ZIPTYPERCG, CLAM_MAX_BYTES},
        {CL_ENGINE_PCRE_MAX_FILESIZE, CLAM_MAX_BYTES},
        {CL_ENGINE_MAX_SCANTIME, 0}, /* none: the launcher holds the deadline */
        {CL_ENGINE_DISABLE_CACHE, 1},
        {CL_ENGINE_BYTECODE_MODE, CL_BYTECODE_MODE_INTERPRETER},
    };
    bool ok = cl_engine_set_str(clam, CL_ENGINE_TMPDIR, "/tmp") == CL_SUCCESS;

    for (size_t i = 0; ok && i < COUNT(settings); i++)
        ok = cl_engine_set_num(clam, settings[i].field, settings[i].value) == CL_SUCCESS;
    cl_engine_set_clcb_pre_cache(clam, on_file);
    return ok || fail(err, "cannot configure ClamAV");
}

static bool load_path(struct cl_engine *clam, const char *path, unsigned options, unsigned *count,
                      struct error *err)
{
    messages = (struct messages){.is_loading = true};
    cl_error_t code = cl_load(path, clam, count, CL_DB_STDOPT | options);

    return (code == CL_SUCCESS && !messages.errors) ||
           fail_as(err, ERROR_UNAVAILABLE,
                   "ClamAV cannot load all the signatures in %s: %s. Mend or remove that file, or "
                   "run freshclam",
                   path, messages.errors ? messages.first_error : cl_strerror(code));
}

static int names_unwanted_programs(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');

    for (const char *const *kind = NAMES(".hdu", ".hsu", ".mdu", ".msu", ".ndu", ".ldu");
         dot && *kind; kind++)
        if (strcasecmp(dot, *kind) == 0)
            return true;
    return false;
}

/* The library skips signatures of "potentially unwanted" programs unless it is asked. Those in the
 * official databases stay off, as in clamscan, but a file of them was put there to be used. */
static bool load_folder(struct cl_engine *clam, const char *folder, unsigned *count,
                        struct error *err)
{
    AUTO_FREE struct dirent **entries = NULL;
    int found = scandir(folder, &entries, names_unwanted_programs, alphasort);
    bool ok = (found >= 0 || fail_errno(err, "read the signature folder %s", folder)) &&
              load_path(clam, folder, 0, count, err);

    for (int i = 0; i < found; i++) {
        ok = ok &&
             load_path(clam, path_join(folder, entries[i]->d_name).text, CL_DB_PUA, count, err);
        free(entries[i]);
    }
    return ok && (*count || fail_as(err, ERROR_UNAVAILABLE,
                                    "ClamAV cannot load the signatures in %s: there are none. Run "
                                    "freshclam",
                                    folder));
}

/* The library reads signatures only from a path, and tells their kind from its extension. */
static bool load_embedded(struct cl_engine *clam, const char *name, unsigned *count,
                          struct error *err)
{
    struct path path = path_format("/tmp/lazaret-XXXXXX-%s", name);
    AUTO_CLOSE int fd = mkostemps(path.text, (int)strlen(name) + 1, O_CLOEXEC);

    if (fd < 0)
        return fail_errno(err, "write the bundled signatures to /tmp");
    bool loaded = io_write(fd, data_file(name), err) && load_path(clam, path.text, 0, count, err);

    unlink(path.text);
    return loaded;
}

static bool load(struct engine *engine, const struct database *database, struct error *err)
{
    unsigned canaries = 0;

    if (engine->clam)
        cl_engine_free(engine->clam);
    else if (cl_init(CL_INIT_DEFAULT) != CL_SUCCESS)
        return fail(err, "cannot start ClamAV");
    *engine = (struct engine){.clam = cl_engine_new(), .database = *database};
    if (!engine->clam)
        return fail_memory(err);
    if (!configure(engine->clam, err) ||
        !load_embedded(engine->clam, DATA_CANARY_SIGNATURE, &canaries, err) ||
        !(database->folder ? load_folder(engine->clam, database->folder, &engine->count, err)
                           : load_embedded(engine->clam, DATA_TEST_SET, &engine->count, err)) ||
        !database_digest(database, &engine->digest, err))
        return false;
    /* Where there is a daily database, a fresh local file does not make up for its age. */
    int64_t daily = cl_engine_get_num(engine->clam, CL_ENGINE_DB_TIME, NULL) * SECOND_MS;

    engine->updated_at = daily > 0 ? daily : database->updated_at;
    return (cl_engine_compile(engine->clam) == CL_SUCCESS && !messages.errors) ||
           fail_as(err, ERROR_UNAVAILABLE, "ClamAV cannot compile its signatures. %s",
                   messages.first_error);
}

/* The folder is looked at again after each load, so that the digest is of what was loaded. */
bool engine_refresh(struct engine *engine, const char *setting, struct error *err)
{
    struct database now;

    cl_set_clcb_msg(on_message);
    if (engine->clam) {
        if (!database_find(setting, &now, err))
            return false;
        engine->is_outdated = !database_same(&now, &engine->database);
        return true;
    }
    for (int loads = 0; database_find(setting, &now, err); loads++) {
        if (engine->clam && database_same(&now, &engine->database))
            return true;
        if (loads == LOAD_ATTEMPTS)
            return fail_as(err, ERROR_UNAVAILABLE, "the signatures change while they are loaded");
        if (!load(engine, &now, err))
            return false;
    }
    return false;
}

const char *engine_version(void)
{
    return cl_retver();
}

static long long allowance(uint64_t limit, uint64_t more)
{
    uint64_t most = CLAM_MAX_BYTES / LAYER_ALLOWANCE;

    return limit < most && more < most - limit ? (long long)(limit + more) * LAYER_ALLOWANCE
                                               : CLAM_MAX_BYTES;
}

static cl_error_t scan_bytes(const struct engine *engine, struct slice bytes, const char **name,
                             bool *reached)
{
    struct cl_scan_options options = {
        .general = CL_SCAN_GENERAL_HEURISTICS,
        .parse = ~0U,
        .heuristic = CL_SCAN_HEURISTIC_EXCEEDS_MAX | CL_SCAN_HEURISTIC_ENCRYPTED_ARCHIVE |
                     CL_SCAN_HEURISTIC_ENCRYPTED_DOC,
    };
    uint8_t padded[CLAM_MIN_BYTES] = {0};
    unsigned long scanned = 0;

    if (bytes.len < sizeof padded) {
        if (bytes.len)
            memcpy(padded, bytes.ptr, bytes.len);
        bytes = slice_of(padded, sizeof padded);
    }
    cl_fmap_t *map = cl_fmap_open_memory(bytes.ptr, bytes.len);

    if (!map)
        return CL_EMEM;
    cl_error_t code =
        cl_scanmap_callback(map, NULL, name, &scanned, engine->clam, &options, reached);

    cl_fmap_close(map);
    return code;
}

/* An alert has no name when the file itself is past a limit. */
static struct detection classify_alert(const char *name)
{
    struct slice rest = slice_text(name);

    if (!name)
        return (struct detection){.kind = DETECTION_TOO_LARGE, .name = "MaxFileSize"};
    if (slice_strip_prefix(&rest, SLICE("Heuristics.Limits.Exceeded.")))
        return (struct detection){.kind = DETECTION_TOO_LARGE, .name = (const char *)rest.ptr};
    if (slice_strip_prefix(&rest, SLICE("Heuristics.Encrypted.")))
        return (struct detection){.kind = DETECTION_ENCRYPTED, .name = (const char *)rest.ptr};
    return (struct detection){.kind = DETECTION_MALWARE, .name = name};
}

bool engine_scan(const struct engine *engine, const struct limits *limits, struct slice bytes,
                 struct detection *out, struct error *err)
{
    const char *name = NULL;
    bool reached = false;

    if (bytes.len > CLAM_MAX_BYTES) {
        *out = classify_alert(NULL);
        return true;
    }
    if (cl_engine_set_num(engine->clam, CL_ENGINE_MAX_SCANSIZE,
                          allowance(limits->archive_bytes, bytes.len)) != CL_SUCCESS ||
        cl_engine_set_num(engine->clam, CL_ENGINE_MAX_FILES,
                          allowance(limits->archive_members, 1)) != CL_SUCCESS)
        return fail(err, "cannot set ClamAV's limits");
    messages = (struct messages){0};
    cl_error_t code = scan_bytes(engine, bytes, &name, &reached);

    if (code == CL_VIRUS) {
        *out = classify_alert(name);
        return true;
    }
    /* The logged text may quote the file, so it stays here. */
    if (code != CL_CLEAN || messages.errors || !reached)
        return fail(err, "ClamAV did not scan a file to its end: %s",
                    code == CL_EWRITE || code == CL_EMEM
                        ? "what it unpacks passed the limit workerMemory"
                    : code != CL_CLEAN ? cl_strerror(code)
                    : messages.errors  ? "it logged an error, as when workerMemory runs out or a "
                                         "bytecode signature fails"
                                       : "it passed the file unread");
    *out = (struct detection){.kind = messages.has_undecoded ? DETECTION_UNDECODED : DETECTION_NONE,
                              .warned = messages.warnings > 0};
    return true;
}
