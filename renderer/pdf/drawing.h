/* drawing.h: a chart on a page. */
#pragma once

#include "renderer/pdf/pages.h"

/* With its caption, and made smaller if the page is too short for it. */
void drawing_of_chart(struct pages *pages, const struct block *block);
