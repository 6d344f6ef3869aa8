/* folder.h: collecting a folder that a job wrote.
 *
 * Anything in it may be a trap. Nothing is followed, nothing but a regular file is opened, and the
 * walk stays on one file system. */
#pragma once

#include "common/confine/worker.h"

operation_fn collect_folder;
