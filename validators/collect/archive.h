/* archive.h: collecting the files in `archive`, which a job or its sandbox made.
 *
 * It is as hostile as the files are. One that is malformed or cut short is refused whole. */
#pragma once

#include "common/confine/worker.h"

operation_fn collect_tar; /* a file or a pipe */
operation_fn collect_zip;
operation_fn collect_archive; /* a file of either kind */
