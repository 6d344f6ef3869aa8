#include "renderer/chart/svg.h"

/* `self` is the list of shapes. A failure turns it to NULL, which json_pack then refuses. */
static void add_shape(void *self, const char *kind, uint32_t color, json_t *shape)
{
    json_t **shapes = self;

    if (json_array_append_new(
            *shapes, json_pack("{so so}", kind, shape, "color", json_sprintf("#%06x", color))) < 0)
        json_release(shapes);
}

static json_t *number(double value)
{
    return json_sprintf("%.1f", value);
}

static void add_box(void *self, uint32_t color, struct point corner, struct point size)
{
    add_shape(self, "box", color,
              json_pack("{so so so so}", "x", number(corner.x), "y", number(corner.y), "width",
                        number(size.x), "height", number(size.y)));
}

static void add_line(void *self, uint32_t color, double width, const struct point *points,
                     size_t count)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);

    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%.1f,%.1f", i ? " " : "", points[i].x, points[i].y);
    add_shape(self, "stroke", color,
              json_pack("{ss so}", "points", text.failed ? NULL : buffer_text(&text), "width",
                        number(width)));
}

static void add_dot(void *self, uint32_t color, struct point centre, double radius)
{
    add_shape(self, "dot", color,
              json_pack("{so so so}", "x", number(centre.x), "y", number(centre.y), "radius",
                        number(radius)));
}

static void add_text(void *self, uint32_t color, const char *text, struct point at, double align)
{
    add_shape(self, "lettering", color,
              json_pack("{ss so so ss}", "text", text, "x", number(at.x), "y",
                        number(at.y + CHART_TEXT_SIZE * 0.35), "anchor",
                        align == 0   ? "start"
                        : align == 1 ? "end"
                                     : "middle"));
}

json_t *svg_of_chart(const struct chart *chart, int width)
{
    json_t *shapes = json_array();
    double height =
        chart_draw(chart, width, &(struct canvas){add_box, add_line, add_dot, add_text, &shapes});

    return json_pack("{si si so}", "width", width, "height", (int)height, "shapes", shapes);
}
