/* statement.h: in plain words, which of a report's columns were recomputed and which were not. */
#pragma once

#include "renderer/table.h"

/* [{label, text}], or NULL if memory ran out. */
json_t *statement_make(const struct policy *policy, struct tables tables);
