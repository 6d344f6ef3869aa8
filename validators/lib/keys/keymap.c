#include "validators/lib/keys/keymap.h"

#include <sys/mman.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Open addressing with linear probing. A slot is zero if it is free. Otherwise its low bits are an
 * entry's id, and the bits that ids do not need yet are from the key's hash, which spares most
 * comparisons. Four bytes a slot keep a million keys' worth in the cache. */

enum {
    WORD = sizeof(int64_t),
    FIRST_ID = 1,
    MIN_SLOTS = 64,
    MIN_WORDS = 512,
    USUAL_KEY_BYTES = 16
};
#define MAX_EXPECTED (UINT64_C(1) << 24) /* a row count is no promise of as many keys */
#define HUGE_PAGE (2 * MIB)

/* Zeroed pages, straight from the kernel: it can grow them without a copy, and back a large table
 * with huge pages, which saves most of the page faults and TLB misses. */
static void *resize_pages(void *old, size_t old_bytes, size_t bytes)
{
    void *pages =
        old ? mremap(old, old_bytes, bytes, MREMAP_MAYMOVE)
            : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

static void free_pages(void *pages, size_t bytes)
{
    if (pages)
        munmap(pages, bytes);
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
                                                size_t count, size_t step)
{
    size_t earlier = step - KEYMAP_LEAD / 2; /* wraps round at first */

    if (step < count) {
        keys[step].hash = hash_of(map, keys[step].bytes);
        __builtin_prefetch(home_slot(map, keys[step].hash));
    }
    if (earlier < count) {
        uint64_t hash = keys[earlier].hash;
        const struct entry *entry = entry_in(map, candidate(map, home_slot(map, hash), hash));

        __builtin_prefetch(entry);
        __builtin_prefetch(&entry->values[map->value_count + 1]);
    }
}

/* memcmp reads a whole vector, which for a short key may reach memory that was not fetched. */
static inline bool same_key(struct slice a, struct slice b)
{
    if (a.len != b.len || a.len < WORD || a.len > 2 * WORD)
        return slice_equal(a, b);
    return memcmp(a.ptr, b.ptr, WORD) == 0 &&
           memcmp(a.ptr + a.len - WORD, b.ptr + a.len - WORD, WORD) == 0;
}

/* The key's slot, or the free one where it belongs. */
static inline uint32_t *find_slot(const struct keymap *map, struct hashed_key key)
{
    uint32_t *slot = candidate(map, home_slot(map, key.hash), key.hash);

    while (*slot && !same_key(keymap_key(map, entry_in(map, slot)), key.bytes))
        slot = candidate(map, next_slot(map, slot), key.hash);
    return slot;
}

struct entry *keymap_find(const struct keymap *map, struct hashed_key key)
{
    const uint32_t *slot = find_slot(map, key);

    return *slot ? entry_in(map, slot) : NULL;
}

static void fill_slots(struct keymap *map)
{
    for (const struct entry *entry = NULL; (entry = keymap_next(map, entry));) {
        struct hashed_key key = keymap_hash(map, keymap_key(map, entry));

        *find_slot(map, key) = slot_for(map, key.hash, (size_t)keymap_id(map, entry));
    }
}

/* Neither count may shrink. The slots are laid out again if they, or the bits of an id, grow. */
static bool reserve(struct keymap *map, size_t slot_count, size_t word_count)
{
    int64_t *words = word_count <= UINT32_MAX
                         ? resize_pages(map->words, map->word_count * WORD, word_count * WORD)
                         : NULL;

    if (!words)
        return false;
    map->words = words;
    map->word_count = word_count;
    if (slot_count == map->slot_count && word_count <= map->id_mask)
        return true;
    uint32_t *slots = resize_pages(NULL, 0, slot_count * sizeof *slots);

    if (!slots)
        return false;
    free_pages(map->slots, map->slot_count * sizeof *slots);
    map->slots = slots;
    map->slot_count = slot_count;
    map->id_mask = UINT32_MAX >> __builtin_clz((uint32_t)word_count);
    fill_slots(map);
    return true;
}

bool keymap_init(struct keymap *map, size_t value_count, uint64_t expected, struct error *err)
{
    size_t keys = expected < MAX_EXPECTED ? expected : MAX_EXPECTED;

    if (getrandom(map->secret, sizeof map->secret, 0) != sizeof map->secret)
        return fail_errno(err, "getrandom");
    map->value_count = value_count;
    map->words_used = FIRST_ID;
    size_t words = (keys + keys / 8) * entry_words(map, USUAL_KEY_BYTES); /* mapped, not yet used */

    return reserve(map, MIN_SLOTS + 2 * keys, MIN_WORDS + words) || fail_memory(err);
}

void keymap_free(struct keymap *map)
{
    free_pages(map->slots, map->slot_count * sizeof *map->slots);
    free_pages(map->words, map->word_count * WORD);
    *map = (struct keymap){0};
}

static inline bool is_crowded(const struct keymap *map)
{
    return 4 * map->count >= 3 * map->slot_count;
}

static inline struct entry *append(struct keymap *map, uint32_t *slot, struct hashed_key key)
{
    struct entry *entry = keymap_entry(map, (int64_t)map->words_used);

    *slot = slot_for(map, key.hash, map->words_used);
    map->words_used += entry_words(map, key.bytes.len);
    map->count++;
    entry->key_len = (uint32_t)key.bytes.len;
    if (key.bytes.len)
        memcpy(&entry->values[map->value_count], key.bytes.ptr, key.bytes.len);
    return entry;
}

RARE static bool grow(struct keymap *map, size_t words_needed)
{
    return reserve(map, is_crowded(map) ? 2 * map->slot_count : map->slot_count,
                   words_needed > map->word_count ? words_needed * 3 / 2 : map->word_count);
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
