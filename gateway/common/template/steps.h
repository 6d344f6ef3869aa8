/* steps.h: a compiled template, as compile.c hands it to render.c. */
#pragma once

#include "common/template/template.h"

enum { TEMPLATE_MAX_DEPTH = 64 };

enum step_kind {
    STEP_TEXT,
    STEP_VALUE,
    STEP_URL_VALUE,
    STEP_SECTION,
    STEP_INVERTED,
    STEP_CLOSE,
    STEP_PARTIAL,
    STEP_NAMED_PARTIAL,
    STEP_COMMENT,
};

struct step {
    enum step_kind kind;
    struct slice text;      /* the text itself, or the name in the tag */
    const struct step *end; /* a section's STEP_CLOSE */
};

struct compiled {
    const char *name;
    const struct step *steps, *end;
};

/* NULL if there is none. */
const struct compiled *template_find(const struct templates *templates, struct slice name);
