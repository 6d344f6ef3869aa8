#include "validators/table/merges.h"

/* The range that last reached a column. */
struct cover {
    uint32_t top, bottom;
    bool is_across;
    struct buffer text;
    struct cell_note note;
};

void merger_free(struct merger *merger)
{
    for (size_t at = 0; merger->covers && at < merger->max_width; at++)
        buffer_free(&merger->covers[at].text);
    free(merger->covers);
    free(merger->cells);
    free(merger->notes);
}

static int by_top(const void *a, const void *b)
{
    uint32_t left = ((const struct merge *)a)->top, right = ((const struct merge *)b)->top;

    return (left > right) - (left < right);
}

bool merger_open(struct buffer *merges, const struct limits *limits, struct merger *out,
                 struct error *err)
{
    size_t count = merges->len / sizeof(struct merge), width = limits->table_columns;

    if (!count)
        return true;
    qsort(merges->ptr, count, sizeof(struct merge), by_top);
    out->next = (const struct merge *)merges->ptr;
    out->end = out->next + count;
    out->max_width = width;
    out->covers = calloc(width, sizeof *out->covers);
    out->cells = calloc(width, sizeof *out->cells);
    out->notes = calloc(width, sizeof *out->notes);
    return (out->covers && out->cells && out->notes) || fail_memory(err);
}

static void reach(struct merger *merger, const struct merge *merge, const struct record *record)
{
    struct slice text = record_cell(record, merge->left);

    if (merge->top != record->line || !text.len)
        return;
    for (size_t at = merge->left; at <= merge->right && at < merger->max_width; at++) {
        struct cover *cover = &merger->covers[at];

        buffer_free(&cover->text);
        *cover = (struct cover){merge->top, merge->bottom, at > merge->left,
                                .text = buffer_new(text.len + 1)};
        if (!cover->is_across && merge->bottom > merge->top) {
            buffer_add(&cover->text, text);
            cover->note = record_note(record, at);
            merger->out_of_memory |= cover->text.failed;
        }
        merger->width = at < merger->width ? merger->width : at + 1;
    }
}

bool merger_add(void *context, const struct record *record)
{
    struct merger *merger = context;
    struct record whole = *record;

    for (; merger->next != merger->end && merger->next->top <= record->line; merger->next++)
        reach(merger, merger->next, record);
    while (merger->width && merger->covers[merger->width - 1].bottom < record->line)
        merger->width--;
    if (!merger->width || !record->count)
        return merger->each(merger->context, record);
    whole.count = record->count > merger->width ? record->count : merger->width;
    whole.cells = merger->cells;
    whole.notes = merger->notes;
    for (size_t at = 0; at < whole.count; at++) {
        const struct cover *cover = &merger->covers[at];

        merger->cells[at] = record_cell(record, at);
        merger->notes[at] = record_note(record, at);
        if (cover->bottom < record->line || merger->cells[at].len)
            continue;
        merger->cells[at] = buffer_slice(&cover->text);
        merger->notes[at] = cover->note;
        merger->notes[at].merged_across = cover->is_across;
        merger->notes[at].merged_down = !cover->is_across;
    }
    return !merger->out_of_memory && merger->each(merger->context, &whole);
}
