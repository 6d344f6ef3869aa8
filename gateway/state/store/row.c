#include "state/store/row.h"

#include "common/base/names.h"

static void require(struct row_reader *reader, const char *column, bool is_sound)
{
    if (!is_sound && !reader->bad_column)
        reader->bad_column = column;
}

static json_t *take(struct row_reader *reader, const char *column, json_type type, bool may_be_null)
{
    json_t *value = json_object_get(reader->row, column);

    require(reader, column,
            value && (json_typeof(value) == type || (may_be_null && json_is_null(value))));
    return value;
}

const char *row_text(struct row_reader *reader, const char *column)
{
    return json_string_value(take(reader, column, JSON_STRING, false));
}

int64_t row_int(struct row_reader *reader, const char *column)
{
    return json_integer_value(take(reader, column, JSON_INTEGER, false));
}

unsigned row_choice(struct row_reader *reader, const char *column, const char *const *names)
{
    int position = names_find(names, row_text(reader, column));

    require(reader, column, position >= 0);
    return position < 0 ? 0 : (unsigned)position;
}

const char *row_text_or_null(struct row_reader *reader, const char *column)
{
    return json_string_value(take(reader, column, JSON_STRING, true));
}

int64_t row_int_or_zero(struct row_reader *reader, const char *column)
{
    return json_integer_value(take(reader, column, JSON_INTEGER, true));
}

json_t *row_json_or_null(struct row_reader *reader, const char *column)
{
    json_t *value = json_object_get(reader->row, column);

    require(reader, column, value != NULL);
    return json_is_null(value) ? NULL : value;
}

bool row_finish(const struct row_reader *reader, const char *what, struct error *err)
{
    return !reader->bad_column || fail(err, "the record of %s is damaged: its %s cannot be read",
                                       what, reader->bad_column);
}
