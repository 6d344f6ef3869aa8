#include "state/store/cache.h"

#include "state/store/driver.h"

struct cache_entry {
    struct cache_entry *older;
    void *value;
    void (*release)(void *value);
    char key[];
};

static const void *find(const struct cache *cache, const char *key)
{
    for (const struct cache_entry *entry = cache->newest; entry; entry = entry->older)
        if (strcmp(entry->key, key) == 0)
            return entry->value;
    return NULL;
}

static bool add(struct cache *cache, const struct cache_item *item)
{
    size_t key_size = strlen(item->key) + 1;

    if (cache->count == CACHE_MAX_ENTRIES || item->bytes > CACHE_MAX_BYTES - cache->bytes ||
        find(cache, item->key))
        return false;
    struct cache_entry *entry = malloc(sizeof *entry + key_size);

    if (!entry)
        return false;
    *entry = (struct cache_entry){cache->newest, item->value, item->release};
    memcpy(entry->key, item->key, key_size);
    cache->newest = entry;
    cache->count++;
    cache->bytes += item->bytes;
    return true;
}

const void *cache_find(struct db *db, const char *key)
{
    struct cache *cache = &db_store(db)->cache;

    pthread_mutex_lock(&cache->lock);
    const void *value = find(cache, key);

    pthread_mutex_unlock(&cache->lock);
    return value;
}

bool cache_keep(struct db *db, const struct cache_item *item)
{
    struct cache *cache = &db_store(db)->cache;

    pthread_mutex_lock(&cache->lock);
    bool is_kept = add(cache, item);

    pthread_mutex_unlock(&cache->lock);
    return is_kept;
}

void cache_free(struct cache *cache)
{
    while (cache->newest) {
        struct cache_entry *entry = cache->newest;

        cache->newest = entry->older;
        entry->release(entry->value);
        free(entry);
    }
}
