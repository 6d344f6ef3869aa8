/* encodings.h: making iconv work in a confined worker.
 *
 * glibc keeps each converter in a shared object, and a worker can neither see that file nor map
 * code. One that is loaded before the lockdown stays, and iconv_open then finds it in memory. */
#pragma once

#include "common/base/error.h"

enum encodings {
    ENCODINGS_NONE,
    ENCODINGS_UNICODE, /* UTF-16 and UTF-32 */
    /* Those, and the few that workbooks and web pages commonly name. A child whose policy names an
     * encoding has them all. */
    ENCODINGS_OF_POLICY,
    ENCODINGS_OF_OFFICE, /* UTF-16, UTF-32, and the code pages in which Office stores macros */
    ENCODINGS_ALL,       /* some hundreds of files, which slow every fork */
};

MUST_USE bool encodings_load(enum encodings which, struct error *err);
