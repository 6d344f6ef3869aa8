#include "validators/collect/ext4.h"

#include <stdio.h>
#include <sys/types.h>

#include <ext2fs/ext2fs.h>

#include "common/wire/pack.h"
#include "validators/collect/walk.h"

struct drive {
    struct walk walk;
    ext2_filsys fs;
    struct error *err;
    bool failed;
};

/* One folder that is being listed. */
struct level {
    struct drive *drive;
    size_t path_len;
    uint64_t depth;
};

void ext4_prepare(void)
{
    initialize_ext2_error_table();
}

static void refuse_damage(struct walk *walk, errcode_t code)
{
    char problem[256];

    snprintf(problem, sizeof problem, "the drive is damaged, or holds no ext4 file system (%s)",
             error_message(code));
    walk_refuse(walk, problem);
    walk->stopped = true;
}

static errcode_t copy_file(struct drive *drive, ext2_ino_t number, uint64_t left)
{
    struct walk *walk = &drive->walk;
    uint8_t block[128 * KIB];
    ext2_file_t file;
    errcode_t code = ext2fs_file_open(drive->fs, number, 0, &file);

    if (code)
        return code;
    pack_add_header(&walk->stream, buffer_slice(&walk->path), left);
    while (left && !code && !walk->stream.failure) {
        unsigned wanted = (unsigned)(left < sizeof block ? left : sizeof block), got = 0;

        code = ext2fs_file_read(file, block, wanted, &got);
        if (!code && (got == 0 || got > wanted))
            code = EXT2_ET_SHORT_READ;
        if (!code) {
            writer_add(&walk->stream, slice_of(block, got));
            left -= got;
        }
    }
    ext2fs_file_close(file);
    return code;
}

static errcode_t take_folder(struct drive *drive, ext2_ino_t number, uint64_t depth);

/* A folder that holds itself ends at the limit on depth. */
static errcode_t take_inode(const struct level *level, ext2_ino_t number)
{
    struct walk *walk = &level->drive->walk;
    struct ext2_inode inode;
    errcode_t code = ext2fs_read_inode(level->drive->fs, number, &inode);

    if (code)
        return code;
    if (inode.i_flags & EXT4_ENCRYPT_FL)
        walk_refuse(walk, "it is encrypted. Write it in the clear");
    else if (!LINUX_S_ISDIR(inode.i_mode)) {
        if (walk_admits_file(walk, inode.i_mode, inode.i_links_count, EXT2_I_SIZE(&inode)))
            return copy_file(level->drive, number, EXT2_I_SIZE(&inode));
    } else if (walk_admits_folder(walk, level->depth))
        return take_folder(level->drive, number, level->depth + 1);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libext2fs fixes the signature. */
static int take_entry(struct ext2_dir_entry *entry, int offset, int size, char *block,
                      void *context)
{
    struct slice name = slice_of(entry->name, (size_t)ext2fs_dirent_name_len(entry));
    const struct level *level = context;
    struct drive *drive = level->drive;
    errcode_t code = 0;

    (void)offset, (void)size, (void)block;
    if (slice_is(name, ".") || slice_is(name, ".."))
        return 0;
    if (!walk_enter(&drive->walk, level->path_len, name, drive->err))
        drive->failed = true;
    else if (name.len == 0 || slice_find(name, SLICE("/")) != SLICE_NOWHERE)
        walk_refuse(&drive->walk, "its path is not a plain one inside the outputs");
    else
        code = take_inode(level, entry->inode);
    if (code)
        refuse_damage(&drive->walk, code);
    return drive->failed || drive->walk.stopped ? DIRENT_ABORT : 0;
}

static errcode_t take_folder(struct drive *drive, ext2_ino_t number, uint64_t depth)
{
    struct level level = {drive, drive->walk.path.len, depth};

    return ext2fs_dir_iterate(drive->fs, number, 0, NULL, take_entry, &level);
}

/* Follows no link. */
static errcode_t take_outputs(struct drive *drive, struct slice path)
{
    ext2_ino_t number = EXT2_ROOT_INO;
    errcode_t code = 0;

    for (struct slice step; path.len && !code;) {
        slice_split(&path, '/', &step);
        if (step.len)
            code = ext2fs_lookup(drive->fs, number, (const char *)step.ptr, (int)step.len, NULL,
                                 &number);
    }
    if (!code)
        code = take_folder(drive, number, 0);
    if (code != EXT2_ET_FILE_NOT_FOUND && code != EXT2_ET_NO_DIRECTORY)
        return code;
    walk_refuse(&drive->walk, "the drive lacks the folder that the backend's `outputs` names");
    return 0;
}

/* NULL if the file system is whole. With its journal unapplied, it shows files as they were at some
 * earlier moment. */
static const char *state_problem(ext2_filsys fs, uint64_t image_bytes)
{
    if (ext2fs_has_feature_journal_needs_recovery(fs->super))
        return "the drive's journal is unclean: it is still mounted, or the machine was stopped "
               "while it was. Unmount the drive in the guest before stopping the machine";
    if (!(fs->super->s_state & EXT2_VALID_FS) || fs->super->s_state & EXT2_ERROR_FS)
        return "the drive was not cleanly unmounted, or has errors. Unmount it in the guest "
               "before stopping the machine";
    if (ext2fs_blocks_count(fs->super) > image_bytes / fs->blocksize)
        return "the drive is cut short: it is smaller than its file system";
    return NULL;
}

static errcode_t take_drive(struct drive *drive, int image, uint64_t size, const char *outputs)
{
    char name[16];

    snprintf(name, sizeof name, "%d", image);
    errcode_t code = ext2fs_open(name, EXT2_FLAG_64BITS, 0, 0, unixfd_io_manager, &drive->fs);
    const char *problem = code ? NULL : state_problem(drive->fs, size);

    if (problem)
        walk_refuse(&drive->walk, problem);
    return code || problem ? code : take_outputs(drive, slice_text(outputs));
}

bool collect_ext4(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    struct drive drive = {.err = err};
    const char *library;
    char version[96];
    struct stat before;
    int image;

    (void)state;
    if (!request_file(request, "image", &image, err) ||
        !walk_begin(request, reply, &drive.walk, err))
        return false;
    if (fstat(image, &before) < 0)
        return fail_errno(err, "look at the drive");
    errcode_t code = take_drive(&drive, image, (uint64_t)before.st_size,
                                json_get_text(request->args, "outputs"));

    buffer_clear(&drive.walk.path);
    if (code)
        refuse_damage(&drive.walk, code);
    else if (!drive.walk.refused && !entry_is_unchanged(image, "", &before))
        walk_refuse_change(&drive.walk);
    ext2fs_get_library_version(&library, NULL);
    snprintf(version, sizeof version, "lazaret " LAZARET_VERSION ", libext2fs %s", library);
    return !drive.failed && walk_end(&drive.walk, version, err);
}
