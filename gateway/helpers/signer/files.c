#include "helpers/signer/files.h"

#include "common/base/io.h"
#include "common/base/path.h"

static const enum key_kind kinds[] = {KEY_P256, KEY_ED25519};

static struct path path_of(const struct key_files *files, unsigned generation)
{
    return path_format("%s/%u.pem", files->folder, generation);
}

static bool read_generation(const struct key_files *files, unsigned generation, struct keyring *out,
                            struct error *err)
{
    AUTO(buffer_wipe) struct buffer text = buffer_new(KEYRING_PEM_BYTES);
    struct path path = path_of(files, generation);

    return (io_read_path(path.text, &text, err) &&
            keyring_add_pem(out, buffer_slice(&text), err)) ||
           fail(err, "the keys in %s: %s", path.text, err->text);
}

bool key_files_refresh(struct key_files *files, struct error *err)
{
    struct stat newest = {0};
    unsigned count = 0;

    for (struct stat next; stat(path_of(files, count + 1).text, &next) == 0; count++)
        newest = next;
    if (count == files->generations && newest.st_ino == files->newest.st_ino &&
        memcmp(&newest.st_ctim, &files->newest.st_ctim, sizeof newest.st_ctim) == 0)
        return true;
    keyring_free(&files->ring);
    files->generations = 0;
    for (unsigned generation = 1; generation <= count; generation++)
        if (!read_generation(files, generation, &files->ring, err))
            return false;
    files->generations = count;
    files->newest = newest;
    return true;
}

static bool retire(const struct key_files *files, unsigned generation, struct error *err)
{
    AUTO_BUFFER struct buffer pem = buffer_new(KEYRING_PEM_BYTES);
    AUTO_KEYRING struct keyring ring = {0};

    return read_generation(files, generation, &ring, err) &&
           keyring_write_public(&ring, &pem, err) &&
           io_write_path(path_of(files, generation).text, buffer_slice(&pem), err);
}

bool key_files_add(struct key_files *files, struct error *err)
{
    AUTO(buffer_wipe) struct buffer pem = buffer_new(KEYRING_PEM_BYTES);
    unsigned count = files->generations;

    if ((size_t)(count + 1) * COUNT(kinds) >= KEYRING_MAX)
        return fail_as(err, ERROR_CONFLICT, "%u generations of keys are the most there can be",
                       count);
    for (size_t i = 0; i < COUNT(kinds); i++) {
        AUTO_KEY struct key key = {0};

        if (!key_generate(kinds[i], &key, err) || !key_write_private(&key, &pem, err))
            return false;
    }
    if (!io_write_path(path_of(files, count + 1).text, buffer_slice(&pem), err))
        return false;
    for (; count; count--) /* all of them, since an earlier rotation may have been cut off */
        if (!retire(files, count, err))
            return false;
    return key_files_refresh(files, err);
}
