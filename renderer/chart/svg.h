/* svg.h: a chart as values for the template chart.html, which escapes them all. */
#pragma once

#include "renderer/chart/chart.h"

/* {width, height, shapes}, or NULL if memory ran out. */
json_t *svg_of_chart(const struct chart *chart, int width);
