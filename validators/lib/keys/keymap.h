/* keymap.h: a compact hash table from keys to a few integers.
 *
 * A job chooses its keys, so each table hashes with a random secret of its own. Keys are compared
 * in full, and entries are walked in the order that they were added: no result depends on the
 * hash. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

/* Starts zeroed. Its key follows its values. A pointer to one lasts until the next keymap_add. */
struct entry {
    uint32_t key_len;
    uint32_t marks; /* the user's bits */
    int64_t values[];
};

struct hashed_key {
    struct slice bytes;
    uint64_t hash;
};

struct keymap {
    uint32_t *slots, id_mask;
    size_t slot_count, count;
    int64_t *words; /* the entries, end to end */
    size_t words_used, word_count;
    size_t value_count;
    uint8_t secret[192];
};

#define AUTO_KEYMAP AUTO(keymap_free)

/* `*map` must start zeroed. It grows past `expected` keys if it has to. */
MUST_USE bool keymap_init(struct keymap *map, size_t value_count, uint64_t expected,
                          struct error *err);
void keymap_free(struct keymap *map);

/* About how many bytes that many entries take. */
uint64_t keymap_estimate(const struct keymap *map, uint64_t keys);
/* Shares keys out evenly, and the same way in every process. */
size_t keymap_part_of(struct slice key, size_t parts);

struct hashed_key keymap_hash(const struct keymap *map, struct slice key);

/* A look-up misses the cache twice. This sets the hashes of a batch of keys, and fetches the memory
 * that they will need all at once. */
enum { KEYMAP_BATCH = 128 };
void keymap_look_ahead(const struct keymap *map, struct hashed_key *keys, size_t count);

/* NULL if there is none. */
struct entry *keymap_find(const struct keymap *map, struct hashed_key key);
/* The key's entry, which is made if need be. NULL when memory runs out, after which the
 * table may only be freed. */
MUST_USE struct entry *keymap_add(struct keymap *map, struct hashed_key key);

/* The entry after `entry`, or the first for NULL. NULL at the end. */
struct entry *keymap_next(const struct keymap *map, const struct entry *entry);
struct slice keymap_key(const struct keymap *map, const struct entry *entry);

/* A number that stands for an entry for the table's whole life. It is never zero. */
int64_t keymap_id(const struct keymap *map, const struct entry *entry);
struct entry *keymap_entry(const struct keymap *map, int64_t id);

/* The id of `bytes`, so that text can be kept as a value in another table. Zero when memory runs
 * out. */
MUST_USE int64_t keymap_intern(struct keymap *map, struct slice bytes);
