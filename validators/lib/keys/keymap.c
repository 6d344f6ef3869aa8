#include "validators/lib/keys/keymap.h"

#include <sys/param.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/base/bulk.h"
#include "common/base/short.h"

/* Open addressing with linear probing. A slot is zero if it is free. Otherwise its low bits are an
 * entry's id, and the bits that ids do not need yet are from the key's hash, which spares most
 * comparisons. Four bytes a slot keep a million keys' worth in the cache. */

enum {
    WORD = sizeof(int64_t),
    FIRST_ID = 1,
    MIN_SLOTS = 64,
    MIN_WORDS = 512,
    USUAL_KEY_BYTES = 16,
    FETCH_AHEAD_BYTES = 1024,
    CACHED_KEYS = 4096, /* a table of so few stays in the cache */
};
#define LARGEST_STEP (256 * MIB / WORD)
/* A row count is no promise of as many keys. Past the first, only slots are made in advance. */
#define MAX_ROOMY (UINT64_C(1) << 24)
#define MAX_EXPECTED (UINT64_C(160) << 20)

static void *grow_zeroed(void *old, size_t old_bytes, size_t bytes)
{
    uint8_t *block = bulk_grow(old, old_bytes, bytes);

    if (block && bytes < BULK_LARGE_BYTES)
        memset(block + old_bytes, 0, bytes - old_bytes);
    return block;
}

static size_t entry_words(const struct keymap *map, size_t key_len)
{
    return sizeof(struct entry) / WORD + map->value_count + (key_len + WORD - 1) / WORD;
}

static inline uint64_t hash_of(const struct keymap *map, struct slice key)
{
    return XXH3_64bits_withSecret(key.ptr, key.len, map->secret, sizeof map->secret);
}

struct hashed_key keymap_hash(const struct keymap *map, struct slice key)
{
    return (struct hashed_key){key, hash_of(map, key)};
}

int64_t keymap_id(const struct keymap *map, const struct entry *entry)
{
    return (const int64_t *)(const void *)entry - map->words;
}

struct entry *keymap_entry(const struct keymap *map, int64_t id)
{
    return (struct entry *)(void *)&map->words[id];
}

struct slice keymap_key(const struct keymap *map, const struct entry *entry)
{
    return slice_of(&entry->values[map->value_count], entry->key_len);
}

struct entry *keymap_next(const struct keymap *map, const struct entry *entry)
{
    size_t id = entry ? (size_t)keymap_id(map, entry) + entry_words(map, entry->key_len) : FIRST_ID;

    __builtin_prefetch((uint8_t *)&map->words[id] + FETCH_AHEAD_BYTES);
    return id < map->words_used ? keymap_entry(map, (int64_t)id) : NULL;
}

static inline uint32_t *home_slot(const struct keymap *map, uint64_t hash)
{
    return &map->slots[(hash >> 32) * map->slot_count >> 32];
}

static inline uint32_t *next_slot(const struct keymap *map, uint32_t *slot)
{
    return slot + 1 < map->slots + map->slot_count ? slot + 1 : map->slots;
}

static inline uint32_t slot_for(const struct keymap *map, uint64_t hash, size_t id)
{
    return ((uint32_t)hash & ~map->id_mask) | (uint32_t)id;
}

static inline struct entry *entry_in(const struct keymap *map, const uint32_t *slot)
{
    return keymap_entry(map, *slot & map->id_mask);
}

/* The first slot from `slot` on that is free or could be for this hash. */
static inline uint32_t *candidate(const struct keymap *map, uint32_t *slot, uint64_t hash)
{
    while (*slot && (*slot ^ (uint32_t)hash) & ~map->id_mask)
        slot = next_slot(map, slot);
    return slot;
}

__attribute__((flatten)) void keymap_look_ahead(const struct keymap *map, struct hashed_key *keys,
                                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        keys[i].hash = hash_of(map, keys[i].bytes);
        __builtin_prefetch(home_slot(map, keys[i].hash), false, 2);
    }
    for (size_t i = 0; i < count && map->count > CACHED_KEYS; i++) {
        uint64_t hash = keys[i].hash;
        const struct entry *entry = entry_in(map, candidate(map, home_slot(map, hash), hash));

        __builtin_prefetch(entry, false, 2);
        __builtin_prefetch(&entry->values[map->value_count + 1], false, 2);
    }
}

/* The key's slot, or the free one where it belongs. */
__attribute__((always_inline)) static inline uint32_t *find_slot(const struct keymap *map,
                                                                 struct hashed_key key)
{
    uint32_t *slot = candidate(map, home_slot(map, key.hash), key.hash);

    while (*slot && !short_equal(keymap_key(map, entry_in(map, slot)), key.bytes))
        slot = candidate(map, next_slot(map, slot), key.hash);
    return slot;
}

struct entry *keymap_find(const struct keymap *map, struct hashed_key key)
{
    const uint32_t *slot = find_slot(map, key);

    return *slot ? entry_in(map, slot) : NULL;
}

/* The keys differ, so each goes to its first free slot. */
static void fill_slots(struct keymap *map)
{
    for (const struct entry *entry = keymap_next(map, NULL); entry;) {
        uint64_t hashes[KEYMAP_BATCH];
        size_t ids[KEYMAP_BATCH], count = 0;

        for (; entry && count < KEYMAP_BATCH; entry = keymap_next(map, entry), count++) {
            ids[count] = (size_t)keymap_id(map, entry);
            hashes[count] = hash_of(map, keymap_key(map, entry));
            __builtin_prefetch(home_slot(map, hashes[count]), true);
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t *slot = home_slot(map, hashes[i]);

            while (*slot)
                slot = next_slot(map, slot);
            *slot = slot_for(map, hashes[i], ids[i]);
        }
    }
}

static uint32_t mask_for(uint64_t word_count)
{
    return UINT32_MAX >> __builtin_clz((uint32_t)MIN(word_count, UINT32_MAX));
}

/* Neither count may shrink. The slots are laid out again if they, or the bits of an id, grow. They
 * are written all over, so they take their memory first, and are the last to spill. */
static bool reserve(struct keymap *map, size_t slot_count, size_t word_count)
{
    bool is_laid_anew = slot_count != map->slot_count || word_count > map->id_mask;

    if (is_laid_anew) {
        bulk_free(map->slots, map->slot_count * sizeof *map->slots);
        map->slots = bulk_alloc(slot_count * sizeof *map->slots);
        map->slot_count = slot_count;
        map->id_mask |= mask_for(word_count);
    }
    int64_t *words = map->slots && word_count <= UINT32_MAX
                         ? grow_zeroed(map->words, map->word_count * WORD, word_count * WORD)
                         : NULL;

    if (!words)
        return false;
    map->words = words;
    map->word_count = word_count;
    if (is_laid_anew)
        fill_slots(map);
    return true;
}

static size_t words_for(const struct keymap *map, size_t keys)
{
    return MIN_WORDS + (keys + keys / 8) * entry_words(map, USUAL_KEY_BYTES);
}

bool keymap_init(struct keymap *map, size_t value_count, uint64_t expected, struct error *err)
{
    size_t keys = MIN(expected, MAX_EXPECTED), roomy = MIN(keys, MAX_ROOMY);

    if (getrandom(map->secret, sizeof map->secret, 0) != sizeof map->secret)
        return fail_errno(err, "getrandom");
    map->value_count = value_count;
    map->words_used = FIRST_ID;
    map->id_mask = mask_for(words_for(map, keys));
    return reserve(map, MIN_SLOTS + 2 * roomy + (keys - roomy) * 3 / 2, words_for(map, roomy)) ||
           fail_memory(err);
}

uint64_t keymap_estimate(const struct keymap *map, uint64_t keys)
{
    return words_for(map, keys) * WORD;
}

size_t keymap_part_of(struct slice key, size_t parts)
{
    return (XXH3_64bits(key.ptr, key.len) >> 32) * parts >> 32;
}

void keymap_free(struct keymap *map)
{
    bulk_free(map->slots, map->slot_count * sizeof *map->slots);
    bulk_free(map->words, map->word_count * WORD);
    *map = (struct keymap){0};
}

/* A small table can afford to be so sparse that a key is nearly always in its first slot. */
static inline bool is_crowded(const struct keymap *map)
{
    return map->count < CACHED_KEYS ? 16 * map->count >= map->slot_count
                                    : 4 * map->count >= 3 * map->slot_count;
}

static inline struct entry *append(struct keymap *map, uint32_t *slot, struct hashed_key key)
{
    struct entry *entry = keymap_entry(map, (int64_t)map->words_used);

    *slot = slot_for(map, key.hash, map->words_used);
    map->words_used += entry_words(map, key.bytes.len);
    map->count++;
    entry->key_len = (uint32_t)key.bytes.len;
    short_copy((uint8_t *)&entry->values[map->value_count], key.bytes);
    __builtin_prefetch((uint8_t *)entry + FETCH_AHEAD_BYTES, true);
    return entry;
}

RARE static bool grow(struct keymap *map, size_t words_needed)
{
    return reserve(map, is_crowded(map) ? 2 * map->slot_count : map->slot_count,
                   words_needed > map->word_count
                       ? words_needed + MIN(words_needed / 2, LARGEST_STEP)
                       : map->word_count);
}

struct entry *keymap_add(struct keymap *map, struct hashed_key key)
{
    uint32_t *slot = find_slot(map, key);

    if (*slot)
        return entry_in(map, slot);
    size_t end = map->words_used + entry_words(map, key.bytes.len);

    if (key.bytes.len > UINT32_MAX)
        return NULL;
    if (is_crowded(map) || end > map->word_count) {
        if (!grow(map, end))
            return NULL;
        slot = find_slot(map, key);
    }
    return append(map, slot, key);
}

int64_t keymap_intern(struct keymap *map, struct slice bytes)
{
    const struct entry *entry = keymap_add(map, keymap_hash(map, bytes));

    return entry ? keymap_id(map, entry) : 0;
}
