/* odf.h: OpenDocument spreadsheets, texts and presentations. A part's role comes from its name. */
#pragma once

#include "validators/content/office/package.h"

/* Reports the features and the text of one XML part. */
MUST_USE bool odf_read_markup(const struct subject *subject, const struct zip_entry *entry,
                              struct error *err);
