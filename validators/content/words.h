/* words.h: matching names from a file against lists. ASCII case never matters here, since most of
 * the programs that open these files ignore it. Each list ends with NULL, and may be NULL. */
#pragma once

#include "common/base/names.h"
#include "common/base/slice.h"

bool is_word(struct slice s, const char *word);
bool is_any(struct slice s, const char *const *words);
bool starts_with(struct slice s, const char *prefix);
bool starts_with_any(struct slice s, const char *const *prefixes);
bool ends_with_any(struct slice s, const char *const *suffixes);
bool contains(struct slice s, const char *word);

/* What follows the last `separator`, or all of `s`. */
struct slice after_last(struct slice s, uint8_t separator);

static inline bool is_one_of(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* The bytes of `set` at the start of `s`. */
struct slice leading(struct slice s, const char *set);

/* The line of a position in `text`, from 1. */
size_t line_at(struct slice text, size_t position);

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SPACES " \t\n\r\f"
