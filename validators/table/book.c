#include "validators/table/book.h"

#include "common/base/utf8.h"
#include "validators/lib/archive/member.h"

bool book_add_sheet(struct book *book, struct slice name, bool is_hidden, void *data,
                    struct error *err)
{
    AUTO_BUFFER struct buffer visible = buffer_new(8 * BOOK_MAX_NAME);

    if (book->sheet_count == BOOK_MAX_SHEETS)
        return refuse(err, "it has more than %d sheets", BOOK_MAX_SHEETS);
    if (!book->sheets &&
        !(book->sheets = arena_alloc(&book->arena, BOOK_MAX_SHEETS, sizeof *book->sheets)))
        return fail_memory(err);
    utf8_add_visible(&visible, utf8_head(name, BOOK_MAX_NAME));
    struct sheet *sheet = &book->sheets[book->sheet_count++];

    *sheet = (struct sheet){arena_copy(&book->arena, buffer_slice(&visible)), is_hidden, data};
    return sheet->name || fail_memory(err);
}

void book_free(struct book *book)
{
    if (book->format)
        book->format->close(book);
    arena_free(&book->arena);
    *book = (struct book){0};
}

struct shared_strings shared_strings_new(const struct limits *limits)
{
    return (struct shared_strings){buffer_new(limits->worker_file_bytes),
                                   buffer_new(limits->worker_file_bytes)};
}

void shared_strings_free(struct shared_strings *strings)
{
    buffer_free(&strings->text);
    buffer_free(&strings->ends);
}

bool shared_strings_end(struct shared_strings *strings, struct error *err)
{
    buffer_add(&strings->ends, slice_of(&strings->text.len, sizeof(size_t)));
    return !(strings->text.failed || strings->ends.failed) || book_refuse_size(err);
}

bool shared_strings_get(const struct shared_strings *strings, uint64_t index, struct buffer *out)
{
    const size_t *ends = (const size_t *)strings->ends.ptr;

    if (index >= strings->ends.len / sizeof *ends)
        return false;
    buffer_add(out, slice_skip(slice_head(buffer_slice(&strings->text), ends[index]),
                               index ? ends[index - 1] : 0));
    return true;
}

bool book_refuse_size(struct error *err)
{
    return fail_as(
        err, ERROR_TOO_LARGE,
        "the file's contents do not fit in the limits workerMemory and workerFileBytes. Export it "
        "as plain CSV");
}
