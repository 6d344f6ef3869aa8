/* download.h: saving a release's files. The gateway's word is not taken for names or bytes. */
#pragma once

#include "cli/client/client.h"
#include "common/base/path.h"

/* `file` is {name, digest, url}. It appears under `folder` only once it is whole and matches its
 * digest, and never replaces a file with other contents. */
MUST_USE bool client_download(const struct client *client, const json_t *file, const char *folder,
                              struct path *out, struct error *err);
