#include "validators/table/structured.h"

#include <math.h>

#include "validators/table/number.h"

enum { SHORT_DIGITS = 15, EXACT_DIGITS = 17 };

static bool write_degrees(struct slice text, double limit, struct buffer *out)
{
    struct number number;
    size_t start = out->len;

    if (!number_scan(slice_trim(text), &number))
        return false;
    number_write(&number, out);
    return fabs(number_approximate(slice_skip(buffer_slice(out), start))) <= limit;
}

static bool write_point(struct slice text, struct buffer *out)
{
    struct slice longitude;

    if (!slice_split(&text, ',', &longitude) || !write_degrees(longitude, 180, out))
        return false;
    buffer_add_byte(out, ',');
    return write_degrees(text, 90, out);
}

static bool write_json_point(json_t *value, const char *format, struct buffer *out)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    double longitude, latitude;
    int status = strcmp(format, "array") == 0
                     ? json_unpack(value, "[FF!]", &longitude, &latitude)
                     : json_unpack(value, "{sFsF!}", "lon", &longitude, "lat", &latitude);

    if (status != 0)
        return false;
    buffer_printf(&text, "%.*g,%.*g", SHORT_DIGITS, longitude, SHORT_DIGITS, latitude);
    return write_point(buffer_slice(&text), out);
}

/* Positions, in `depth` levels of lists. */
static bool has_coordinates(const json_t *value, int depth)
{
    size_t size = json_array_size(value);

    if (!json_is_array(value) || (depth == 0 && (size < 2 || size > 3)))
        return false;
    for (size_t i = 0; i < size; i++) {
        const json_t *item = json_array_get(value, i);

        if (depth ? !has_coordinates(item, depth - 1) : !json_is_number(item))
            return false;
    }
    return true;
}

static bool is_geojson(const json_t *value);

static bool is_geojson_list(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!is_geojson(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

static bool is_geojson(const json_t *value)
{
    static const struct {
        const char *type;
        int depth;
    } shapes[] = {{"Point", 0},           {"MultiPoint", 1}, {"LineString", 1},
                  {"MultiLineString", 2}, {"Polygon", 2},    {"MultiPolygon", 3}};
    const json_t *type = json_object_get(value, "type");
    const json_t *geometry = json_object_get(value, "geometry");

    for (size_t i = 0; i < COUNT(shapes); i++)
        if (json_text_is(type, shapes[i].type))
            return has_coordinates(json_object_get(value, "coordinates"), shapes[i].depth);
    if (json_text_is(type, "Feature"))
        return json_is_null(geometry) || is_geojson(geometry);
    if (json_text_is(type, "FeatureCollection"))
        return is_geojson_list(json_object_get(value, "features"));
    return json_text_is(type, "GeometryCollection") &&
           is_geojson_list(json_object_get(value, "geometries"));
}

static bool has_shape(const struct field *field, const json_t *value)
{
    if (field->type != FIELD_GEOJSON)
        return field->type == FIELD_ARRAY ? json_is_array(value) : json_is_object(value);
    if (!field->format || strcmp(field->format, "topojson") != 0)
        return is_geojson(value);
    return json_text_is(json_object_get(value, "type"), "Topology") &&
           json_is_object(json_object_get(value, "objects")) &&
           json_is_array(json_object_get(value, "arcs"));
}

static char *spell_json(const json_t *value, int digits)
{
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION((size_t)digits));
}

/* With fewer digits where they say the same, so that 0.1 stays 0.1. */
static bool write_json(const json_t *value, struct buffer *out)
{
    AUTO_FREE char *brief = spell_json(value, SHORT_DIGITS);
    AUTO_FREE char *exact = NULL;
    AUTO_JSON json_t *again = NULL;
    struct error ignored;
    bool is_same = json_parse(slice_text(brief), &again, &ignored) && json_equal(value, again);

    if (!is_same && !(exact = spell_json(value, EXACT_DIGITS)))
        return false;
    buffer_add_text(out, is_same ? brief : exact);
    return true;
}

bool structured_read(const struct field *field, struct slice text, struct buffer *out)
{
    AUTO_JSON json_t *value = NULL;
    struct error ignored;

    if (field->type == FIELD_GEOPOINT && !field->format)
        return write_point(text, out);
    if (!json_parse(text, &value, &ignored))
        return false;
    if (field->type == FIELD_GEOPOINT)
        return write_json_point(value, field->format, out);
    return has_shape(field, value) && write_json(value, out);
}

size_t structured_length(struct slice text)
{
    AUTO_JSON json_t *value = NULL;
    struct error ignored;

    return json_parse(text, &value, &ignored) ? json_array_size(value) + json_object_size(value)
                                              : SIZE_MAX;
}
