#include "common/policy/staged.h"

bool request_input(const struct request *request, struct policy *policy, const struct input **out,
                   struct error *err)
{
    const char *name = json_get_text(request->args, "input");

    return policy_from_json(request->policy, policy, err) &&
           ((name && (*out = policy_input(policy, name))) ||
            fail(err, "the policy has no such input"));
}

void staged_free(struct staged *staged)
{
    policy_free(&staged->policy);
}

static bool open_output(const struct request *request, struct staged *staged, struct error *err)
{
    int fd;

    if (!request_file(request, "out", &fd, err))
        return false;
    if (!(staged->writer = arena_alloc(&staged->policy.arena, 1, sizeof *staged->writer)))
        return fail_memory(err);
    writer_init(staged->writer, fd);
    staged->out = rows_begin(staged->writer, staged->input->schema.kinds);
    return true;
}

bool staged_open(const struct request *request, bool is_computed, struct staged *out,
                 struct error *err)
{
    struct slice bytes;
    size_t width = 0;

    if (!request_input(request, &out->policy, &out->input, err))
        return false;
    const struct schema *schema = &out->input->schema;
    uint8_t *kinds = arena_alloc(&out->policy.arena, schema->field_count, 1);

    out->cells = arena_alloc(&out->policy.arena, schema->field_count, sizeof *out->cells);
    if (!kinds || !out->cells)
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++)
        if (is_computed || !schema->fields[i].compute)
            kinds[width++] = schema->kinds.ptr[i];
    out->parts = json_object_get(request->args, "parts");
    out->part_end = (uint64_t)json_integer_value(json_array_get(out->parts, 0));
    return request_map(request, "rows", &bytes, err) &&
           rows_open(bytes, slice_of(kinds, width), &out->in, err) &&
           (!request_has_file(request, "out") || open_output(request, out, err));
}

bool staged_next(struct staged *staged)
{
    const struct schema *schema = &staged->input->schema;

    if (!rows_next(&staged->in, &staged->line, staged->cells))
        return false;
    for (size_t to = schema->field_count, from = staged->in.kinds.len; to > from;) {
        to--;
        staged->cells[to] = schema->fields[to].compute ? (struct cell){0} : staged->cells[--from];
    }
    while (staged->in.taken > staged->part_end && staged->part + 1 < json_array_size(staged->parts))
        staged->part_end +=
            (uint64_t)json_integer_value(json_array_get(staged->parts, ++staged->part));
    return true;
}

bool staged_finish(struct staged *staged, struct error *err)
{
    if (staged->writer)
        rows_end(&staged->out);
    return rows_finished(&staged->in, err) &&
           (!staged->writer || writer_flush(staged->writer, err));
}
