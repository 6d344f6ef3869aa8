/* tree.h: folders of software: naming one by its contents, copying it and removing it.
 *
 * A link inside a tree is never followed, so a tree cannot lead outside itself. Nothing may write
 * to a tree meanwhile. `parts` is {name: path}: several files and folders taken as one. */
#pragma once

#include "common/base/path.h"
#include "common/crypto/digest.h"

/* Of every name, kind, link target, executable bit and byte: the same on any host. */
MUST_USE bool tree_digest(json_t *parts, struct digest *out, struct error *err);

/* Of names, inodes, sizes and change times: quick, and different after any write. */
MUST_USE bool tree_stamp(json_t *parts, struct digest *out, struct error *err);

/* Copies a file or folder to a new path, readable by all, with any missing parents. */
MUST_USE bool tree_install(const char *from, const char *to, struct error *err);

/* Does nothing if it is not there. */
void tree_remove(const char *path);
