/* ext4.h: collecting the files on `image`, a drive that a virtual machine wrote.
 *
 * The guest controlled every byte of it, so it is read with libext2fs and never mounted. The
 * argument `outputs` may name a folder on the drive; by default all of it is taken. */
#pragma once

#include "common/confine/worker.h"

void ext4_prepare(void);
operation_fn collect_ext4;
