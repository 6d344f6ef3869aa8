/* overview.h: all of a report but its rows, as JSON whose text is ready to show.
 *
 * Every format for people is drawn from it, so that they say the same. It is also report.json,
 * which docs/reports.md describes. */
#pragma once

#include "renderer/summary.h"

/* The width of a chart, in the units of its bars. */
enum { CHART_SPAN = 1000 };

/* `summaries` has one for each table. NULL if memory ran out. */
json_t *overview_make(const struct policy *policy, enum classification classification,
                      struct tables tables, const struct summary *summaries);
