/* vector.h: loops that the compiler turns into vector code.
 *
 * Such a loop has a constant count and no branch. A function marked VECTORISED is built twice, and
 * the loader picks the build that the processor can run. */
#pragma once

#if defined(__x86_64__) && !defined(LAZARET_SANITIZED) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif
