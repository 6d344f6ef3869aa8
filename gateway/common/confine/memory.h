/* memory.h: where a worker's memory comes from, and how running out of it is told. */
#pragma once

#include "common/wire/request.h"

/* Before the operation. */
MUST_USE bool memory_begin(const struct request *request, struct error *err);

/* After it: gives `is_done`, or else an error that names the limit or the disk that was short. */
MUST_USE bool memory_end(bool is_done, struct error *err);
