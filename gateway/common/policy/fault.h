/* fault.h: finding the line for what a worker says is wrong with a policy or a plan.
 *
 * Workers get the stored form, which has no lines, so this goes by the names in the message. */
#pragma once

#include "common/policy/document.h"

/* Puts the place in `document` before the text of `err`. Is false. */
bool fault_place(const struct document *document, struct error *err);
