#include "common/base/lines.h"

#include <sys/param.h>

enum { CONTEXT_LINES = 2, TABLE_MAX_CELLS = 4000000 };

size_t text_characters(struct slice text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.len; i++)
        count +=
            (text.ptr[i] & 0xC0) != 0x80 && !slice_starts_with(slice_skip(text, i), SLICE("\r\n"));
    return count;
}

struct lines {
    struct slice *at;
    size_t count;
};

static void lines_free(struct lines *lines)
{
    free(lines->at);
}

static bool split(const char *text, struct lines *out)
{
    struct slice line;
    size_t most = 1;

    for (struct slice rest = slice_text(text); slice_split(&rest, '\n', &line);)
        most++;
    if (!(out->at = calloc(most, sizeof *out->at)))
        return false;
    for (struct slice rest = slice_text(text); rest.len; out->at[out->count++] = line) {
        slice_split(&rest, '\n', &line);
        slice_strip_suffix(&line, SLICE("\r"));
    }
    return true;
}

static bool add(json_t *out, const char *change, struct slice line)
{
    return json_array_append_new(out, json_pack("{ss ss%}", "change", change, "text",
                                                (const char *)line.ptr, line.len)) == 0;
}

/* A run of equal lines keeps only those that border on a change. */
static bool add_same(json_t *out, struct lines run, bool is_last)
{
    size_t head = json_array_size(out) ? CONTEXT_LINES : 0, tail = is_last ? 0 : CONTEXT_LINES;

    for (size_t i = 0; i < run.count && (head || tail); i++) {
        bool is_shown = i < head || i + tail >= run.count;

        if (is_shown ? !add(out, "same", run.at[i]) : i == head && !add(out, "skipped", SLICE("")))
            return false;
    }
    return true;
}

/* Cell i * (b.count + 1) + j is the length of the longest common subsequence from a[i] and b[j]. */
static uint16_t *count_common(struct lines a, struct lines b)
{
    size_t width = b.count + 1;
    uint16_t *table = calloc((a.count + 1) * width, sizeof *table);

    for (size_t i = a.count; table && i-- > 0;)
        for (size_t j = b.count; j-- > 0;)
            table[i * width + j] = slice_equal(a.at[i], b.at[j])
                                       ? (uint16_t)(table[(i + 1) * width + j + 1] + 1)
                                       : MAX(table[(i + 1) * width + j], table[i * width + j + 1]);
    return table;
}

static bool add_changes(json_t *out, struct lines a, struct lines b)
{
    size_t width = b.count + 1;
    bool is_small = a.count < TABLE_MAX_CELLS / width;
    AUTO_FREE uint16_t *table = is_small ? count_common(a, b) : NULL;
    bool is_fine = table || !is_small;

    for (size_t i = 0, j = 0; is_fine && (i < a.count || j < b.count);) {
        struct lines run = {&a.at[i], 0};

        for (; table && i < a.count && j < b.count && slice_equal(a.at[i], b.at[j]); i++, j++)
            run.count++;
        if (run.count)
            is_fine = add_same(out, run, false);
        else if (i < a.count &&
                 (j == b.count || !table || table[(i + 1) * width + j] >= table[i * width + j + 1]))
            is_fine = add(out, "removed", a.at[i++]);
        else
            is_fine = add(out, "added", b.at[j++]);
    }
    return is_fine;
}

json_t *lines_compare(const char *before, const char *after)
{
    AUTO(lines_free) struct lines a = {0};
    AUTO(lines_free) struct lines b = {0};
    AUTO_JSON json_t *out = json_array();
    size_t head = 0, tail = 0;

    if (!split(before, &a) || !split(after, &b))
        return NULL;
    size_t shorter = MIN(a.count, b.count);

    while (head < shorter && slice_equal(a.at[head], b.at[head]))
        head++;
    if (head == a.count && head == b.count)
        return TAKE(out);
    while (head + tail < shorter && slice_equal(a.at[a.count - 1 - tail], b.at[b.count - 1 - tail]))
        tail++;
    return add_same(out, (struct lines){a.at, head}, false) &&
                   add_changes(out, (struct lines){&a.at[head], a.count - head - tail},
                               (struct lines){&b.at[head], b.count - head - tail}) &&
                   add_same(out, (struct lines){&a.at[a.count - tail], tail}, true)
               ? TAKE(out)
               : NULL;
}
