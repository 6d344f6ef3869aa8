/* unit.h: cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* base/error.h has its own `fail`. */
#include <cmocka.h>
#undef fail
#undef fail_msg
