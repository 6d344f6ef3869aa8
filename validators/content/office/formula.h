/* formula.h: what a spreadsheet formula or a Word field can do beyond computing a value. */
#pragma once

#include "validators/content/subject.h"

/* Reports DDE, and each function that fetches, links or runs something. Says whether the formula
 * calls any function or server at all. */
bool formula_read(const struct subject *subject, const char *where, struct slice formula);

/* A field's instruction, such as `INCLUDETEXT "notes.docx"`. */
void field_read(const struct subject *subject, const char *where, struct slice instruction);
