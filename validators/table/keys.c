#include "validators/table/keys.h"

#include <sys/random.h>

enum { FIRST_CAPACITY = 1024 };

/* An entry is its line, then each part: an integer, or a length and bytes. */
struct key_slot {
    uint64_t hash;
    size_t key_at; /* in `entries`; 0 in a free slot */
};

bool keys_open(struct columns columns, struct keys *out, struct error *err)
{
    *out = (struct keys){.columns = columns, .entries = buffer_new(SIZE_MAX / 2)};
    return getrandom(out->seed, sizeof out->seed, 0) == sizeof out->seed ||
           fail_errno(err, "getrandom");
}

void keys_free(struct keys *keys)
{
    buffer_free(&keys->entries);
    free(TAKE(keys->slots));
}

static uint64_t hash_of(const struct keys *keys, struct slice key)
{
    uint64_t hash = keys->seed[0];

    for (; key.len; key = slice_skip(key, sizeof hash)) {
        uint64_t word = 0;

        memcpy(&word, key.ptr, slice_head(key, sizeof word).len);
        __uint128_t product = (__uint128_t)(hash ^ word) * (keys->seed[1] | 1);

        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return hash;
}

static bool grow(struct keys *keys)
{
    size_t capacity = keys->capacity ? 2 * keys->capacity : FIRST_CAPACITY;
    struct key_slot *slots = calloc(capacity, sizeof *slots);

    if (!slots)
        return false;
    for (size_t i = 0; i < keys->capacity; i++) {
        if (!keys->slots[i].key_at)
            continue;
        size_t at = keys->slots[i].hash & (capacity - 1);

        while (slots[at].key_at)
            at = (at + 1) & (capacity - 1);
        slots[at] = keys->slots[i];
    }
    free(keys->slots);
    keys->slots = slots;
    keys->capacity = capacity;
    return true;
}

static struct slice add_entry(struct keys *keys, const struct cell *row, uint64_t line)
{
    buffer_add(&keys->entries, slice_of(&line, sizeof line));
    size_t start = keys->entries.len;

    for (size_t i = 0; i < keys->columns.count; i++) {
        const struct cell *cell = &row[keys->columns.at[i]];
        int64_t head = cell->kind == CELL_TEXT ? (int64_t)cell->text.len : cell->integer;

        buffer_add(&keys->entries, slice_of(&head, sizeof head));
        if (cell->kind == CELL_TEXT)
            buffer_add(&keys->entries, cell->text);
    }
    return slice_skip(buffer_slice(&keys->entries), start);
}

bool keys_add(struct keys *keys, const struct cell *row, uint64_t line, uint64_t *earlier)
{
    *earlier = 0;
    for (size_t i = 0; i < keys->columns.count; i++)
        if (row[keys->columns.at[i]].kind == CELL_MISSING)
            return true;

    struct slice key = add_entry(keys, row, line), all = buffer_slice(&keys->entries);
    uint64_t hash = hash_of(keys, key);

    if (keys->entries.failed || (4 * keys->count >= 3 * keys->capacity && !grow(keys)))
        return false;
    for (size_t at = hash;; at++) {
        struct key_slot *slot = &keys->slots[at & (keys->capacity - 1)];

        if (!slot->key_at) {
            *slot = (struct key_slot){hash, all.len - key.len};
            keys->count++;
            return true;
        }
        if (slot->hash == hash && slice_starts_with(slice_skip(all, slot->key_at), key)) {
            memcpy(earlier, all.ptr + slot->key_at - sizeof line, sizeof line);
            keys->entries.len -= sizeof line + key.len;
            return true;
        }
    }
}
