/* drawing.h: a chart or a picture on a page. */
#pragma once

#include "renderer/pdf/pages.h"

/* Each with its caption, and made smaller if the page is too short for it. */
void drawing_of_chart(struct pages *pages, const struct block *block);
void drawing_of_picture(struct pages *pages, const struct block *block);

/* The height that either will take, less its caption. */
double drawing_height(const struct pages *pages, const struct block *block);
