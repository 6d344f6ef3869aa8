/* files.h: the kernel's small text files, by folder and name. A failure leaves errno set. */
#pragma once

#include "common/base/buffer.h"

MUST_USE bool control_read(const char *folder, const char *name, struct buffer *out,
                           struct error *err);
MUST_USE PRINTF(4, 5) bool control_write(const char *folder, const char *name, struct error *err,
                                         const char *format, ...);
bool control_allows(const char *folder, const char *name, int mode); /* as access(2) */
