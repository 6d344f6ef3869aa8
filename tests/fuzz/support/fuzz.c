#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/embed.h"
#include "common/base/io.h"

extern const struct embedded_file fuzz_policies[];

void fuzz_broken(const char *what, const char *file, int line, const char *why)
{
    fprintf(stderr, "%s:%d: broken: %s\n%s\n", file, line, what, why);
    abort();
}

struct slice fuzz_line(struct slice *input)
{
    struct slice line;

    slice_split(input, '\n', &line);
    return line;
}

int fuzz_file(struct slice bytes)
{
    struct error err;
    int fd;

    SUCCEEDS(io_memory_file(&fd, &err) && io_write(fd, bytes, &err), err);
    HOLDS(lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

void fuzz_policy(const char *name, struct policy *policy)
{
    struct error err;

    if (!policy->document)
        SUCCEEDS(policy_parse(embedded_find(fuzz_policies, name)->bytes, name, policy, &err), err);
}
