/* names.h: lists of names, each ending with NULL, and the rule for names that people choose. */
#pragma once

#include "common/base/attributes.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The position of `name`, or -1. */
int names_find(const char *const *names, const char *name);

/* The name that `typed` is most likely a slip for, or NULL if none is close. */
const char *names_nearest(const char *const *names, const char *typed);

struct name_list {
    char text[512];
};

/* "a, b, c", for messages. */
struct name_list names_join(const char *const *names);

enum { NAME_MAX_BYTES = 64 };
#define NAME_RULE "1 to 64 letters, digits, '.', '_' or '-', starting with a letter or digit"

/* Follows NAME_RULE, and so is safe in a path, a URL and a log. */
bool name_is_valid(const char *name);
