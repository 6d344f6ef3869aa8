/* extract.h: the operations of the `pdftext` worker. The files are hostile. */
#pragma once

#include "common/confine/worker.h"

MUST_USE bool pdftext_prepare(void **state, struct error *err);

/* The text on the pages of every PDF among a snapshot's files and members. */
operation_fn pdftext_extract;

/* One page of one PDF, drawn for an approver. */
operation_fn pdftext_draw;
