/* fonts.h: the fonts of the PDF, loaded once in the template. They are the host's, and trusted. */
#pragma once

#include "common/base/error.h"

#define FONTS_FOLDER "/usr/share/fonts"

struct fonts;

/* Leaves no thread behind. A host with no fonts is no failure here, but in fonts_check. */
MUST_USE bool fonts_load(struct fonts **out, struct error *err);
/* In the child, before it sets any text. */
MUST_USE bool fonts_check(struct fonts *fonts, struct error *err);
