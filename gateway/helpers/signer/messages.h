/* messages.h: all that the signer does for whoever started it.
 *
 * That may be a compromised server. It never gets a private key, and it gets a signature only over
 * what has the form of a receipt or of one of this installation's checkpoints. Whether that is
 * true, the signer cannot know. */
#pragma once

#include "common/base/json.h"
#include "helpers/signer/files.h"

/* Appends the answer's text. `may_rotate` is for `lazaret keys rotate`, and never the server's. */
MUST_USE bool message_answer(struct key_files *files, bool may_rotate, const json_t *message,
                             struct buffer *out, struct error *err);
