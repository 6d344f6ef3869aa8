/* shown.h: what previews can show of a held job's files, and what they cannot. It reads only the
 * verdict. */
#pragma once

#include "common/base/json.h"

/* "table", "text" or "image", for a file's type in the verdict. */
const char *preview_kind(const char *type);

/* [{file, what: [phrase]}] for a verdict's files: what recipients would see and no preview shows.
 */
json_t *pictures_not_shown(const json_t *verdict);
