#include "validators/lib/xml/memory.h"

#include <inttypes.h>
#include <libxml/xmlmemory.h>

#include "common/base/pool.h"

static struct pool pool; /* libxml2's allocator takes no context */

static void *allocate(size_t size)
{
    return pool_alloc(&pool, size);
}

static void *reallocate(void *old, size_t size)
{
    return pool_realloc(&pool, old, size);
}

static void release(void *bytes)
{
    pool_release(&pool, bytes);
}

static char *duplicate(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = allocate(size);

    return copy ? memcpy(copy, text, size) : NULL;
}

void xml_use_pool(void)
{
    if (xmlFree != release)
        xmlMemSetup(release, allocate, reallocate, duplicate);
}

bool markup_check_size(struct slice text, const struct limits *limits, struct error *err)
{
    uint64_t count = 0;

    for (size_t i = 0; text.len > limits->document_nodes && i < text.len; i++)
        if ((count += text.ptr[i] == '<' || text.ptr[i] == '=') > limits->document_nodes)
            return fail_as(err, ERROR_TOO_LARGE,
                           "it has more than %" PRIu64 " tags and attributes (the limit "
                           "documentNodes). Split it, or write its rows as CSV",
                           limits->document_nodes);
    return true;
}
