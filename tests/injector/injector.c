/* Preloaded into a service by tests/e2e/support/injector.py, to fail its calls and move its clocks.
 *
 * A call's path is those of its callers that the test watches. While armed, the first call on a
 * path that has not failed before fails. Repeating one request until no call fails therefore fails,
 * once each, every call that the watched code makes for it. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_RANGES = 1024, MAX_FRAMES = 64, PATH_SLOTS = 65536 };
enum { IOERR = 10 }; /* SQLite's */
enum kind { ALLOCATION = 1, OTHER_CALL, MISREAD };

/* The file that LAZARET_INJECTOR names, which the test has mapped too. */
struct plan {
    _Atomic uint64_t is_armed;
    _Atomic uint64_t monotonic_ms; /* 0 lets the clock run */
    _Atomic int64_t step_ms;       /* is added to the time of day */
    _Atomic uint64_t starves_json;
    uint64_t range_count;
    struct {
        uint64_t start, end; /* from where the program is loaded */
    } ranges[MAX_RANGES];
    _Atomic uint64_t failed[PATH_SLOTS];
};

static struct plan *plan;
static _Thread_local bool is_deciding __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("LAZARET_INJECTOR");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *mapping = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), *frame;

    if (mapping == MAP_FAILED)
        abort();
    close(fd);
    backtrace(&frame, 1); /* the first one loads a library */
    plan = mapping;
}

static bool is_watched(uint64_t address)
{
    for (size_t i = 0; i < plan->range_count; i++)
        if (address > plan->ranges[i].start && address <= plan->ranges[i].end)
            return true;
    return false;
}

/* 0 if no caller is watched. */
static uint64_t hash_path(enum kind kind)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    uint64_t hash = 0;

    for (int i = 0; i < count; i++) {
        uint64_t address = (uintptr_t)frames[i] - _r_debug.r_map->l_addr;

        if (is_watched(address))
            hash = ((hash ? hash : kind) ^ address << 2) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}

static bool takes_fault(uint64_t path)
{
    size_t slot = (path >> 32) % PATH_SLOTS;

    while (plan->failed[slot] && plan->failed[slot] != path)
        slot = (slot + 1) % PATH_SLOTS;
    if (!path || plan->failed[slot] || !atomic_exchange(&plan->is_armed, 0))
        return false;
    plan->failed[slot] = path;
    return true;
}

static bool fails(enum kind kind)
{
    if (!plan || !plan->is_armed || is_deciding)
        return false;
    is_deciding = true;
    bool is_chosen = takes_fault(hash_path(kind));

    is_deciding = false;
    if (is_chosen)
        errno = kind == ALLOCATION ? ENOMEM : EIO;
    return is_chosen;
}

/* A library's own allocations are spared, and its functions fail as a whole. */
static bool is_in_program(void *address)
{
    struct dl_find_object object;

    return plan && _dl_find_object(address, &object) == 0 && object.dlfo_link_map == _r_debug.r_map;
}

/* dlsym may allocate, so these go to glibc by its other names. */
void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t size) __asm__("__libc_realloc");

/* Defines the symbol NAME, whatever a header has declared under that name. */
#define REPLACE(type, name, parameters)                                                            \
    type replace_##name parameters __asm__(#name);                                                 \
    type replace_##name parameters

#define ALLOCATOR(name, parameters, ...)                                                           \
    REPLACE(void *, name, parameters)                                                              \
    {                                                                                              \
        bool is_failed = is_in_program(__builtin_return_address(0)) && fails(ALLOCATION);          \
        return is_failed ? NULL : glibc_##name(__VA_ARGS__);                                       \
    }

#define REAL(name) ((__typeof__(replace_##name) *)dlsym(RTLD_NEXT, #name))

#define FALLIBLE(kind, type, name, failure, parameters, ...)                                       \
    REPLACE(type, name, parameters)                                                                \
    {                                                                                              \
        return fails(kind) ? (failure) : REAL(name)(__VA_ARGS__);                                  \
    }

ALLOCATOR(malloc, (size_t size), size)
ALLOCATOR(calloc, (size_t count, size_t size), count, size)
ALLOCATOR(realloc, (void *old, size_t size), old, size)

FALLIBLE(ALLOCATION, void *, json_array, NULL, (void), )
FALLIBLE(ALLOCATION, int, json_array_append_new, -1, (void *a, void *b), a, b)
FALLIBLE(ALLOCATION, int, json_array_extend, -1, (void *a, void *b), a, b)
FALLIBLE(ALLOCATION, int, json_object_set_new, -1, (void *a, void *b, void *c), a, b, c)
FALLIBLE(ALLOCATION, int, json_object_update_missing, -1, (void *a, void *b), a, b)
FALLIBLE(OTHER_CALL, int, sqlite3_step, IOERR, (void *a), a)
FALLIBLE(OTHER_CALL, int, sqlite3_exec, IOERR, (void *a, void *b, void *c, void *d, void *e), a, b,
         c, d, e)
FALLIBLE(OTHER_CALL, int, RAND_bytes, 0, (void *a, int b), a, b)
FALLIBLE(OTHER_CALL, int, EVP_DigestFinal_ex, 0, (void *a, void *b, void *c), a, b, c)
FALLIBLE(OTHER_CALL, ssize_t, write, -1, (int a, void *b, size_t c), a, b, c)
FALLIBLE(OTHER_CALL, ssize_t, sendfile, -1, (int a, int b, void *c, size_t d), a, b, c, d)
FALLIBLE(OTHER_CALL, ssize_t, recvmsg, -1, (int a, void *b, int c), a, b, c)
FALLIBLE(OTHER_CALL, int, fstat, -1, (int a, void *b), a, b)
FALLIBLE(OTHER_CALL, void *, opendir, NULL, (void *a), a)
FALLIBLE(OTHER_CALL, int, memfd_create, -1, (void *a, unsigned b), a, b)
FALLIBLE(OTHER_CALL, int, socketpair, -1, (int a, int b, int c, void *d), a, b, c, d)

REPLACE(int, open, (const char *path, int flags, ...))
{
    va_list rest;

    va_start(rest, flags);
    int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;

    va_end(rest);
    return fails(OTHER_CALL) ? -1 : REAL(open)(path, flags, mode);
}

REPLACE(ssize_t, pread, (int fd, uint8_t *out, size_t len, off_t offset))
{
    ssize_t count = fails(OTHER_CALL) ? -1 : REAL(pread)(fd, out, len, offset);

    if (count > 0 && fails(MISREAD))
        out[0] ^= 1;
    return count;
}

/* For connecting to fail, every pooled connection must seem broken, and then the file be gone. */
static _Thread_local bool is_database_lost __attribute__((tls_model("initial-exec")));

REPLACE(int, sqlite3_get_autocommit, (void *connection))
{
    is_database_lost = is_database_lost || fails(OTHER_CALL);
    return !is_database_lost && REAL(sqlite3_get_autocommit)(connection);
}

REPLACE(int, sqlite3_open_v2, (const char *path, void *out, int flags, const char *system))
{
    path = is_database_lost ? "/dev/null/absent" : path;
    is_database_lost = false;
    return REAL(sqlite3_open_v2)(path, out, flags, system);
}

REPLACE(void *, json_pack, (const char *format, ...))
{
    void *(*pack)(void *error, size_t flags, const char *format, va_list values) =
        dlsym(RTLD_NEXT, "json_vpack_ex");
    va_list rest;

    va_start(rest, format);
    void *value = fails(ALLOCATION) ? NULL : pack(NULL, 0, format, rest);

    va_end(rest);
    return value;
}

static void *(*programs_json_allocator)(size_t size);

static void *allocate_json(size_t size)
{
    return plan->starves_json ? programs_json_allocator(SIZE_MAX) : glibc_malloc(size);
}

REPLACE(void, json_set_alloc_funcs, (void *(*allocate)(size_t), void (*release)(void *)))
{
    programs_json_allocator = allocate;
    REAL(json_set_alloc_funcs)(allocate_json, release);
}

REPLACE(int, clock_gettime, (clockid_t clock, struct timespec *out))
{
    uint64_t ms = plan && clock == CLOCK_MONOTONIC ? plan->monotonic_ms : 0;

    if (plan && plan->step_ms && clock == CLOCK_REALTIME && REAL(clock_gettime)(clock, out) == 0)
        ms = (uint64_t)(out->tv_sec * 1000 + out->tv_nsec / 1000000 + plan->step_ms);
    if (!ms)
        return REAL(clock_gettime)(clock, out);
    *out = (struct timespec){(time_t)(ms / 1000), (long)(ms % 1000 * 1000000)};
    return 0;
}
