/* temporary.h: an embedded store in a folder of its own, for one test. */
#pragma once

#include <ftw.h>
#include <stdio.h>

#include "common/base/path.h"
#include "state/store/store.h"
#include "tests/unit/unit.h"

static inline void temporary_open(struct path *folder, struct store **store)
{
    struct error err;

    *folder = path_format("/tmp/lazaret-store-XXXXXX");
    assert_true(mkdtemp(folder->text) && store_open(folder->text, store, &err));
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* Gives zero on success, as a teardown does. */
static inline int temporary_close(const struct path *folder, struct store **store)
{
    store_close(store);
    return nftw(folder->text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
