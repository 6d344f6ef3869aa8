/* page_text.h: the text of one page, with its cells kept apart (common/wire/text.h). */
#pragma once

#include <poppler.h>

#include "common/base/writer.h"

enum page_text { PAGE_UNREADABLE, PAGE_BLANK, PAGE_WRITTEN };

MUST_USE enum page_text page_text_write(PopplerPage *page, struct writer *out);
