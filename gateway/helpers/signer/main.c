/* The signer: the one program that opens the private keys. It can reach their folder and the socket
 * that it was started with, and nothing else. */
#include <stdio.h>

#include "common/confine/self.h"
#include "common/wire/spawn.h"
#include "helpers/signer/messages.h"

static const char *const calls[] = {
    "read",     "write",         "sendmsg",    "recvmsg",
    "poll",     "ppoll",         "close",      "openat",
    "fstat",    "stat",          "newfstatat", "statx",
    "fsync",    "rename",        "renameat",   "unlink",
    "unlinkat", "brk",           "mmap",       "munmap",
    "mremap",   "madvise",       "futex",      "getrandom",
    "getpid",   "clock_gettime", "exit_group", "restart_syscall",
    NULL,
};

/* OpenSSL reads its configuration, and loads its providers, at their first use. */
static bool lock_down(const char *folder, struct error *err)
{
    AUTO_CLOSE int ruleset = -1;
    AUTO_KEY struct key first_use = {0};

    return key_generate(KEY_P256, &first_use, err) && landlock_begin(&ruleset, err) &&
           landlock_allow(ruleset, folder, PATH_OWN, err) &&
           landlock_allow(ruleset, "/dev/urandom", PATH_READ, err) &&
           confine_self(ruleset, 0, calls, (struct call_condition[]){{0}}, err);
}

static bool answer_one(struct key_files *files, bool may_rotate, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(KEYRING_PEM_BYTES);
    AUTO_FRAME struct frame frame = {0};
    struct error problem;

    if (!frame_receive(SPAWN_CONTROL_FD, FRAME_NO_DEADLINE, &frame, err))
        return false;
    AUTO_JSON json_t *answer =
        message_answer(files, may_rotate, frame.body, &text, &problem)
            ? json_pack("{ss}", "text", buffer_text(&text))
            : json_pack("{so si}", "problem", json_visible(slice_text(problem.text), KIB), "kind",
                        (int)problem.kind);

    return frame_send(SPAWN_CONTROL_FD, answer, NULL, 0, FRAME_NO_DEADLINE, err);
}

int main(void)
{
    struct key_files files = {.folder = getenv(KEYS_VARIABLE)};
    bool may_rotate = getenv(ROTATE_VARIABLE);
    struct error err;

    if (!files.folder) {
        fputs("This program is part of Lazaret, which starts it. Run `lazaret --help`.\n", stderr);
        return 2;
    }
    if (lock_down(files.folder, &err))
        while (answer_one(&files, may_rotate, &err))
            continue;
    keyring_free(&files.ring);
    if (err.kind == ERROR_GONE)
        return 0;
    fprintf(stderr, "lazaret-signer: %s\n", err.text);
    return 1;
}
