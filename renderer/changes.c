#include "renderer/changes.h"

const char *const change_names[] = {"new", "gone", "altered", NULL};

#define NO_PARTNER SIZE_MAX
#define UNCHANGED (SIZE_MAX - 1)

/* A cell, and which of the two tables it is from. */
struct sided {
    struct cell cell;
    bool is_earlier;
};

/* A row of either table. All of them are sorted together, so that those alike stand together. */
struct member {
    struct sided lead; /* its first key cell */
    size_t row;
};

struct pairing {
    const struct table *tables[2]; /* by is_earlier */
    size_t *partners[2];           /* for each row: the other table's, NO_PARTNER or UNCHANGED */
    size_t *order;                 /* the columns, with the key's first */
    size_t key_count, width;
    struct cell *held;
    struct member *members;
};

void changes_free(struct changes *changes)
{
    arena_free(&changes->arena);
}

bool tables_are_alike(const struct table *now, const struct table *earlier)
{
    if (now->schema->field_count != earlier->schema->field_count)
        return false;
    for (size_t i = 0; i < now->schema->field_count; i++) {
        const struct field *a = &now->schema->fields[i], *b = &earlier->schema->fields[i];

        if (strcmp(a->name, b->name) != 0 ||
            (a->type != b->type && !(field_is_numeric(a) && field_is_numeric(b))))
            return false;
    }
    return true;
}

/* A number may have other decimals in each report, where they were found in the export. */
static bool is_held_alike(const struct table *const *tables, size_t column)
{
    const struct field *a = &tables[0]->schema->fields[column];
    const struct field *b = &tables[1]->schema->fields[column];

    return a->type == b->type && a->has_scale == b->has_scale && field_scale(a) == field_scale(b);
}

static int compare_values(const struct table *const *tables, size_t column, struct sided a,
                          struct sided b, bool by_size)
{
    const struct column *of_a = &tables[a.is_earlier]->columns[column];
    const struct column *of_b = &tables[b.is_earlier]->columns[column];
    struct value first = value_of(of_a, &a.cell), second = value_of(of_b, &b.cell);

    if (first.kind != second.kind)
        return first.kind < second.kind ? -1 : 1;
    if (first.kind != VALUE_NUMBER)
        return cell_compare(&a.cell, &b.cell);
    sum_t left = value_at_full_scale(of_a, &first), right = value_at_full_scale(of_b, &second);

    left = by_size && left < 0 ? -left : left;
    right = by_size && right < 0 ? -right : right;
    return (left > right) - (left < right);
}

static int compare_cells(const struct table *const *tables, size_t column, struct sided a,
                         struct sided b)
{
    return is_held_alike(tables, column) ? cell_compare(&a.cell, &b.cell)
                                         : compare_values(tables, column, a, b, false);
}

bool changes_cell_differs(const struct changes *changes, size_t column, const struct cell *now,
                          const struct cell *earlier)
{
    return compare_cells(changes->tables, column, (struct sided){*now, false},
                         (struct sided){*earlier, true}) != 0;
}

static void choose_key(struct pairing *pairing)
{
    const struct table *table = pairing->tables[0];
    bool has_primary = table->schema->primary_key.count > 0;
    size_t last = pairing->width;

    for (size_t i = 0; i < pairing->width; i++) {
        bool is_key = has_primary ? table->columns[i].is_key : !table->columns[i].is_quantity;

        pairing->order[is_key ? pairing->key_count++ : --last] = i;
    }
}

/* By the first `count` columns of the pairing's order. */
static int compare_members(const struct pairing *pairing, const struct member *a,
                           const struct member *b, size_t count)
{
    int order = count ? compare_cells(pairing->tables, pairing->order[0], a->lead, b->lead) : 0;

    if (order || count <= 1)
        return order;
    const struct cell *cells = table_row(pairing->tables[a->lead.is_earlier], a->row);

    for (size_t i = 1; i < count; i++)
        pairing->held[i] = cells[pairing->order[i]];
    cells = table_row(pairing->tables[b->lead.is_earlier], b->row);
    for (size_t i = 1; !order && i < count; i++)
        order = compare_cells(pairing->tables, pairing->order[i],
                              (struct sided){pairing->held[i], a->lead.is_earlier},
                              (struct sided){cells[pairing->order[i]], b->lead.is_earlier});
    return order;
}

static int by_cells(const void *left, const void *right, void *context)
{
    const struct member *a = left, *b = right;
    const struct pairing *pairing = context;
    int order = compare_members(pairing, a, b, pairing->width);

    return order ? order : a->lead.is_earlier - b->lead.is_earlier;
}

/* How many members from `first` on agree with it in the first `count` columns. */
static size_t run_length(const struct pairing *pairing, const struct member *first,
                         const struct member *end, size_t count)
{
    const struct member *next = first + 1;

    while (next < end && compare_members(pairing, first, next, count) == 0)
        next++;
    return (size_t)(next - first);
}

static void set_partner(struct pairing *pairing, const struct member *member, size_t partner)
{
    pairing->partners[member->lead.is_earlier][member->row] = partner;
}

/* Of the rows that share one key. In a run of equal rows, today's come first. */
static void pair_group(struct pairing *pairing, const struct member *group, size_t count)
{
    if (count == 2 && group[0].lead.is_earlier != group[1].lead.is_earlier) {
        set_partner(pairing, &group[0], group[1].row);
        set_partner(pairing, &group[1], group[0].row);
    }
    for (size_t first = 0, end; first < count; first = end) {
        end = first + run_length(pairing, &group[first], &group[count], pairing->width);
        for (size_t a = first, b = end - 1; !group[a].lead.is_earlier && group[b].lead.is_earlier;
             a++, b--) {
            set_partner(pairing, &group[a], UNCHANGED);
            set_partner(pairing, &group[b], UNCHANGED);
        }
    }
}

static void pair_rows(struct pairing *pairing)
{
    size_t count = 0;

    choose_key(pairing);
    for (size_t side = 0; side < 2; side++)
        for (size_t row = 0; row < pairing->tables[side]->row_count; row++) {
            pairing->partners[side][row] = NO_PARTNER;
            pairing->members[count++] = (struct member){
                {table_row(pairing->tables[side], row)[pairing->order[0]], side == 1}, row};
        }
    qsort_r(pairing->members, count, sizeof *pairing->members, by_cells, pairing);
    for (size_t first = 0, len; first < count; first += len) {
        const struct member *group = &pairing->members[first];

        len = run_length(pairing, group, &pairing->members[count], pairing->key_count);
        pair_group(pairing, group, len);
    }
}

bool changes_find(const struct table *now, const struct table *earlier, struct changes *out,
                  struct error *err)
{
    size_t width = now->schema->field_count, rows = now->row_count + earlier->row_count;
    AUTO_ARENA struct arena arena = {0};
    struct pairing pairing = {
        .tables = {now, earlier},
        .partners = {arena_alloc(&arena, now->row_count + 1, sizeof(size_t)),
                     arena_alloc(&arena, earlier->row_count + 1, sizeof(size_t))},
        .order = arena_alloc(&arena, width, sizeof(size_t)),
        .width = width,
        .held = arena_alloc(&arena, width, sizeof(struct cell)),
        .members = arena_alloc(&arena, rows + 1, sizeof(struct member)),
    };

    *out = (struct changes){.tables = {now, earlier}};
    out->at = arena_alloc(&out->arena, rows, sizeof *out->at);
    if (!pairing.partners[0] || !pairing.partners[1] || !pairing.order || !pairing.held ||
        !pairing.members || !out->at)
        return fail_memory(err);
    pair_rows(&pairing);
    for (size_t row = 0; row < now->row_count; row++) {
        size_t partner = pairing.partners[0][row];

        if (partner != UNCHANGED)
            out->at[out->count++] = (struct change){
                partner == NO_PARTNER ? CHANGE_NEW : CHANGE_ALTERED, now, row, partner};
    }
    for (size_t row = 0; row < earlier->row_count; row++)
        if (pairing.partners[1][row] == NO_PARTNER)
            out->at[out->count++] = (struct change){CHANGE_GONE, earlier, row, NO_PARTNER};
    return true;
}

struct sorting {
    const struct table *const *tables;
    struct sort_key key;
    bool by_size;
};

static int compare_changes(const struct sorting *sorting, const struct change *a,
                           const struct change *b)
{
    size_t column = sorting->key.column;
    struct sided first = {table_row(a->table, a->row)[column], a->kind == CHANGE_GONE};
    struct sided second = {table_row(b->table, b->row)[column], b->kind == CHANGE_GONE};

    if (!is_held_alike(sorting->tables, column))
        return compare_values(sorting->tables, column, first, second, sorting->by_size);
    return (sorting->by_size ? column_compare_sizes : column_compare)(
        &sorting->tables[0]->columns[column], &first.cell, &second.cell);
}

static int by_column(const void *left, const void *right, void *context)
{
    const struct change *a = left, *b = right;
    const struct sorting *sorting = context;
    int order =
        sorting->key.descending ? compare_changes(sorting, b, a) : compare_changes(sorting, a, b);

    if (order)
        return order;
    if (a->table != b->table)
        return a->kind == CHANGE_GONE ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

void changes_sort(struct changes *changes, struct sort_key key, bool by_size)
{
    if (changes->count)
        qsort_r(changes->at, changes->count, sizeof *changes->at, by_column,
                &(struct sorting){changes->tables, key, by_size});
}
