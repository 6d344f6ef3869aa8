/* vector.h: hot loops that gain from newer instructions.
 *
 * A function marked VECTORISED is built twice, and the loader picks the build that the processor
 * can run. The sanitizers are not yet ready when the loader chooses, so their builds have one. */
#pragma once

#if defined(__x86_64__) && !defined(LAZARET_SANITIZED) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
