#include "validators/table/keys.h"

bool keys_open(struct columns columns, struct keys *out, struct error *err)
{
    *out = (struct keys){.columns = columns, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    return keymap_init(&out->lines, 1, 0, err);
}

void keys_free(struct keys *keys)
{
    keymap_free(&keys->lines);
    buffer_free(&keys->scratch);
}

bool keys_add(struct keys *keys, const struct cell *row, uint64_t line, uint64_t *earlier)
{
    struct error ignored;
    struct slice key;

    *earlier = 0;
    for (size_t i = 0; i < keys->columns.count; i++)
        if (row[keys->columns.at[i]].kind == CELL_MISSING)
            return true;
    if (!key_of(row, keys->columns, &keys->scratch, &key, &ignored))
        return false;
    struct entry *entry = keymap_add(&keys->lines, keymap_hash(&keys->lines, key));

    if (!entry)
        return false;
    *earlier = (uint64_t)entry->values[0];
    if (!*earlier)
        entry->values[0] = (int64_t)line;
    return true;
}
