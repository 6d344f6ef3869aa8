#include "backends/type.h"

#include <ctype.h>

bool path_is_plain(struct slice path)
{
    struct slice step;

    for (size_t i = 0; i < path.len; i++)
        if (!path.ptr[i] || !(isalnum(path.ptr[i]) || strchr("._-/", path.ptr[i])))
            return false;
    for (bool more = true; more;) {
        more = slice_split(&path, '/', &step);
        if (step.len == 0 || slice_is(step, ".") || slice_is(step, ".."))
            return false;
    }
    return true;
}

bool pull_record_producer(struct pull *pull, bool saw_stop, bool saw_isolation, json_t *details,
                          struct error *err)
{
    json_t **producer = &pull->instance->producer;

    json_release(producer);
    *producer =
        json_pack("{ss ss ss s{sb sb}}", "backend", pull->backend, "type", pull->type->name, "ref",
                  pull->ref, "observed", "stop", saw_stop, "isolation", saw_isolation);
    return (*producer && (!details || json_object_update_missing(*producer, details) == 0)) ||
           fail_memory(err);
}
