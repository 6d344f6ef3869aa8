#include "validators/rules/keymap.h"

#include <sys/mman.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Open addressing with linear probing. The hash is kept, so growing reads no key. */
struct slot {
    uint32_t hash;
    uint32_t id; /* zero if the slot is free */
};

enum { WORD = sizeof(int64_t), FIRST_ID = 1, MIN_SLOTS = 64, MIN_WORDS = 512 };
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

bool keymap_init(struct keymap *map, size_t value_count, uint64_t expected, struct error *err)
{
    size_t keys = expected < MAX_EXPECTED ? expected : MAX_EXPECTED;

    if (getrandom(map->secret, sizeof map->secret, 0) != sizeof map->secret)
        return fail_errno(err, "getrandom");
    map->value_count = value_count;
    map->slot_count = MIN_SLOTS + 2 * keys;
    map->slots = resize_pages(NULL, 0, map->slot_count * sizeof *map->slots);
    map->words_used = FIRST_ID;
    map->word_count = MIN_WORDS + keys * entry_words(map, (size_t)2 * WORD);
    map->words = resize_pages(NULL, 0, map->word_count * WORD);
    return (map->slots && map->words) || fail_memory(err);
}

void keymap_free(struct keymap *map)
{
    free_pages(map->slots, map->slot_count * sizeof *map->slots);
    free_pages(map->words, map->word_count * WORD);
    *map = (struct keymap){0};
}

static inline uint32_t hash_of(const struct keymap *map, struct slice key)
{
    return (uint32_t)(XXH3_64bits_withSecret(key.ptr, key.len, map->secret, sizeof map->secret) >>
                      32);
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

static inline struct slot *home_slot(const struct keymap *map, uint32_t hash)
{
    return &map->slots[(uint64_t)hash * map->slot_count >> 32];
}

static inline struct slot *next_slot(const struct keymap *map, struct slot *slot)
{
    return slot + 1 < map->slots + map->slot_count ? slot + 1 : map->slots;
}

/* The first slot from `slot` on that is free or has this hash. */
static inline struct slot *candidate(const struct keymap *map, struct slot *slot, uint32_t hash)
{
    while (slot->id && slot->hash != hash)
        slot = next_slot(map, slot);
    return slot;
}

uint32_t keymap_prefetch_slot(const struct keymap *map, struct slice key)
{
    uint32_t hash = hash_of(map, key);

    __builtin_prefetch(home_slot(map, hash));
    return hash;
}

void keymap_prefetch_entry(const struct keymap *map, uint32_t hash)
{
    const struct entry *entry = keymap_entry(map, candidate(map, home_slot(map, hash), hash)->id);

    __builtin_prefetch(entry);
    __builtin_prefetch(&entry->values[map->value_count + 1]);
}

/* The key's slot, or the free one where it belongs. */
static inline struct slot *find_slot(const struct keymap *map, struct hashed_key key)
{
    struct slot *slot = candidate(map, home_slot(map, key.hash), key.hash);

    while (slot->id && !slice_equal(keymap_key(map, keymap_entry(map, slot->id)), key.bytes))
        slot = candidate(map, next_slot(map, slot), key.hash);
    return slot;
}

struct entry *keymap_find(const struct keymap *map, struct hashed_key key)
{
    const struct slot *slot = find_slot(map, key);

    return slot->id ? keymap_entry(map, slot->id) : NULL;
}

static bool grow_slots(struct keymap *map)
{
    struct slot *old = map->slots;
    size_t old_count = map->slot_count;
    struct slot *slots = resize_pages(NULL, 0, 2 * old_count * sizeof *slots);

    if (!slots)
        return false;
    map->slots = slots;
    map->slot_count = 2 * old_count;
    for (const struct slot *from = old; from < old + old_count; from++) {
        if (!from->id)
            continue;
        struct slot *to = home_slot(map, from->hash);

        while (to->id)
            to = next_slot(map, to);
        *to = *from;
    }
    free_pages(old, old_count * sizeof *old);
    return true;
}

static bool grow_words(struct keymap *map, size_t needed)
{
    size_t count = needed + needed / 2;
    int64_t *words =
        count <= UINT32_MAX ? resize_pages(map->words, map->word_count * WORD, count * WORD) : NULL;

    if (!words)
        return false;
    map->words = words;
    map->word_count = count;
    return true;
}

struct entry *keymap_add(struct keymap *map, struct hashed_key key)
{
    if (4 * map->count >= 3 * map->slot_count && !grow_slots(map))
        return NULL;
    struct slot *slot = find_slot(map, key);

    if (slot->id)
        return keymap_entry(map, slot->id);
    size_t end = map->words_used + entry_words(map, key.bytes.len);

    if (key.bytes.len > UINT32_MAX || (end > map->word_count && !grow_words(map, end)))
        return NULL;
    *slot = (struct slot){key.hash, (uint32_t)map->words_used};
    map->words_used = end;
    map->count++;
    struct entry *entry = keymap_entry(map, slot->id);

    entry->key_len = (uint32_t)key.bytes.len;
    if (key.bytes.len)
        memcpy(&entry->values[map->value_count], key.bytes.ptr, key.bytes.len);
    return entry;
}

bool keymap_intern(struct keymap *map, struct slice bytes, int64_t *id, struct error *err)
{
    const struct entry *entry = keymap_add(map, keymap_hash(map, bytes));

    if (!entry)
        return fail_memory(err);
    *id = keymap_id(map, entry);
    return true;
}
