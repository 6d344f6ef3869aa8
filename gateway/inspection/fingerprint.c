#include "inspection/fingerprint.h"

#include <pthread.h>
#include <sys/stat.h>

#include "common/base/io.h"

struct fingerprint {
    int fd;
    struct stat before;
    struct digest digest;
};

struct fingerprints {
    pthread_t thread;
    bool has_started, is_running, is_hashed;
    struct error problem;
    size_t count;
    struct fingerprint files[];
};

static void *hash_all(void *argument)
{
    struct fingerprints *all = argument;

    for (struct fingerprint *file = all->files; file < all->files + all->count; file++)
        if (!digest_range(file->fd, 0, (uint64_t)file->before.st_size, &file->digest,
                          &all->problem))
            return NULL;
    all->is_hashed = true;
    return NULL;
}

bool fingerprints_open(const int *files, size_t count, struct fingerprints **out, struct error *err)
{
    AUTO(fingerprints_free)
    struct fingerprints *all = calloc(1, sizeof *all + count * sizeof *all->files);

    if (!all)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct fingerprint *file = &all->files[all->count++];

        if (!io_reopen_readonly(files[i], &file->fd, err))
            return false;
        if (fstat(file->fd, &file->before) < 0)
            return fail_errno(err, "stat an input");
    }
    *out = TAKE(all);
    return true;
}

void fingerprints_start(struct fingerprints *fingerprints)
{
    if (!fingerprints || fingerprints->has_started)
        return;
    fingerprints->has_started = true;
    fingerprints->is_running =
        pthread_create(&fingerprints->thread, NULL, hash_all, fingerprints) == 0;
    if (!fingerprints->is_running)
        hash_all(fingerprints);
}

static void await(struct fingerprints *all)
{
    if (all->is_running)
        pthread_join(all->thread, NULL);
    all->is_running = false;
}

bool fingerprints_get(struct fingerprints *fingerprints, size_t index, struct digest *out,
                      struct error *err)
{
    const struct fingerprint *file = &fingerprints->files[index];
    struct stat now;

    fingerprints_start(fingerprints);
    await(fingerprints);
    if (fstat(file->fd, &now) < 0 || now.st_size != file->before.st_size ||
        now.st_ctim.tv_sec != file->before.st_ctim.tv_sec ||
        now.st_ctim.tv_nsec != file->before.st_ctim.tv_nsec)
        return fail_as(err, ERROR_BAD_INPUT, "an input changed while it was being checked");
    if (!fingerprints->is_hashed)
        return fail(err, "hash an input: %s", fingerprints->problem.text);
    *out = file->digest;
    return true;
}

void fingerprints_free(struct fingerprints **fingerprints)
{
    struct fingerprints *all = TAKE(*fingerprints);

    if (!all)
        return;
    await(all);
    while (all->count)
        close_fd(&all->files[--all->count].fd);
    free(all);
}
