/* display.h: making a page's values fit to read, at any depth and by the names of their members.
 *
 *     at, NAME_at    milliseconds become {iso, text}: {{#created_at}}{{>time.html}}{{/created_at}}
 *     size           bytes become "1.2 MB"
 *     a list NAME    gets a member has_NAME beside it, for what is written once if it has items
 *     any text       a character that would hide or reorder text is shown as its code */
#pragma once

#include "common/base/json.h"

/* `*out` is a copy. */
MUST_USE bool display_values(json_t *values, json_t **out, struct error *err);

/* Any bytes, with their tabs and line ends. NULL if memory is short. */
json_t *display_text(struct slice bytes);

/* "1,234,567" */
json_t *display_count(int64_t count);
