/* extract.h: the operation `extract`: the text on the pages of every PDF among a snapshot's files
 * and members, for the sensitive-data rules. The files are hostile. */
#pragma once

#include "common/confine/worker.h"

MUST_USE bool pdftext_prepare(void **state, struct error *err);
operation_fn pdftext_extract;
