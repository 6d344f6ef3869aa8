#include "validators/table/split.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "validators/table/vector.h"

typedef uint8_t bytes16 __attribute__((vector_size(16)));

/* Bit N is the top bit of byte N. */
static inline uint64_t top_bits(bytes16 bytes)
{
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)bytes);
#else
    uint64_t bits = 0;

    for (size_t i = 0; i < sizeof bytes; i++)
        bits |= (uint64_t)(bytes[i] >> 7) << i;
    return bits;
#endif
}

static inline uint64_t find_marks(const uint8_t *stride, uint8_t delimiter)
{
    uint64_t bits = 0;

#pragma GCC unroll 4
    for (size_t i = 0; i < SPLIT_STRIDE; i += sizeof(bytes16)) {
        bytes16 v;

        memcpy(&v, stride + i, sizeof v);
        bits |= top_bits((bytes16)((v == delimiter) | (v == '"') | (v == '\n') | (v == '\r'))) << i;
    }
    return bits;
}

/* Eight at a time, set or not, which spares the processor a branch that it cannot predict. The
 * next call overwrites the surplus. */
static inline uint32_t *add_marks(uint32_t *out, uint32_t base, uint64_t bits)
{
    uint32_t *end = out + __builtin_popcountll(bits);

    for (; out < end; out += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, bits &= bits - 1)
            out[i] = base + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
    }
    return end;
}

VECTORISED static void mark_block(struct splitter *splitter, uint8_t delimiter)
{
    uint32_t *out = splitter->marks, len = (uint32_t)splitter->len;

    for (uint32_t at = 0; at < len; at += SPLIT_STRIDE)
        out = add_marks(out, at, find_marks(splitter->block + at, delimiter));
    *out = len;
}

void split_begin(struct splitter *splitter, uint8_t delimiter)
{
    memset(splitter->block + splitter->len, 0, SPLIT_STRIDE);
    mark_block(splitter, delimiter);
    splitter->at = splitter->next_mark = 0;
}

/* The text has no NUL of its own, so a NUL is the end of the block. */
static inline bool ends_line(uint8_t byte)
{
    return byte <= '\r' && (byte == '\n' || byte == '\r' || byte == '\0');
}

/* The copy lies at the cell's own offset, so the cells of a row never overlap. */
static struct slice unescape(struct splitter *splitter, size_t start, size_t end)
{
    uint8_t *out = splitter->unescaped + start;
    size_t len = 0;

    for (size_t i = start; i < end; i += splitter->block[i] == '"' ? 2 : 1)
        out[len++] = splitter->block[i];
    return slice_of(out, len);
}

/* `mark` is at the opening quote. Gives the mark that ends the cell, or NULL to decline. */
static const uint32_t *take_quoted(struct splitter *splitter, const uint32_t *mark,
                                   struct slice *cell)
{
    const uint8_t *block = splitter->block;
    size_t start = *mark + 1;
    bool escaped = false;

    for (mark++; !ends_line(block[*mark]); mark++) {
        if (block[*mark] != '"')
            continue;
        if (block[*mark + 1] != '"') {
            *cell =
                escaped ? unescape(splitter, start, *mark) : slice_of(block + start, *mark - start);
            return mark[1] == *mark + 1 ? mark + 1 : NULL;
        }
        escaped = true;
        mark++;
    }
    return NULL;
}

bool split_row(struct splitter *splitter, size_t max_cells, size_t max_bytes, struct slice *cells,
               size_t *count)
{
    const uint8_t *block = splitter->block;
    const uint32_t *mark = splitter->marks + splitter->next_mark;
    size_t start = splitter->at, taken = 0;
    uint8_t last;

    while (*mark < start)
        mark++;
    splitter->next_mark = (size_t)(mark - splitter->marks);
    do {
        if (taken == max_cells)
            return false;
        if (block[*mark] != '"')
            cells[taken] = slice_of(block + start, *mark - start);
        else if (*mark != start || !(mark = take_quoted(splitter, mark, &cells[taken])))
            return false;
        taken++;
        last = block[*mark];
        start = *mark++ + 1;
    } while (!ends_line(last));

    size_t len = start - 1 - splitter->at;

    if (last == '\0' || len > max_bytes || (last == '\r' && start == splitter->len))
        return false;
    splitter->at = start + (last == '\r' && block[start] == '\n');
    splitter->next_mark = (size_t)(mark - splitter->marks);
    *count = len ? taken : 0;
    return true;
}
