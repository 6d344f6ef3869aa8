/* drafts.h: the temporary files in which libxlsxwriter puts a workbook's parts together.
 *
 * It does not check its writes to them, so on a full /tmp it would deliver sheets that are cut
 * short. These stand in for its own: they can spill to disk, and a failure is remembered. */
#pragma once

#include "common/base/error.h"

/* After a workbook is closed: whether every byte of it was kept. */
MUST_USE bool drafts_ok(struct error *err);
