/* fuzz.h: what every fuzz target shares. docs/contributors/fuzzing.md lists the targets. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/json.h"
#include "common/policy/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A promise that must hold whatever the input. */
#define HOLDS(condition) ((condition) ? (void)0 : fuzz_broken(#condition, __FILE__, __LINE__, ""))

/* A call that must succeed, where `err` says why it did not. */
#define SUCCEEDS(call, err) ((call) ? (void)0 : fuzz_broken(#call, __FILE__, __LINE__, (err).text))

_Noreturn void fuzz_broken(const char *what, const char *file, int line, const char *why);

/* Takes the first line. */
struct slice fuzz_line(struct slice *input);

/* A file with no name that holds `bytes`, for the caller to close. */
int fuzz_file(struct slice bytes);

/* Reads policies/NAME into `*policy`, unless an earlier call did. */
void fuzz_policy(const char *name, struct policy *policy);
