#include "common/wire/not_shown.h"

const struct not_shown_kind not_shown_kinds[NOT_SHOWN_COUNT] = {
    [NOT_SHOWN_CHARTS] = {"charts", "charts"},
    [NOT_SHOWN_SHAPES] = {"shapes", "shapes and diagrams"},
    [NOT_SHOWN_IMAGES] = {"images", "images that cannot be drawn, such as GIF and EMF"},
    [NOT_SHOWN_THUMBNAIL] = {"thumbnail", "the thumbnail stored in a photograph"},
    [NOT_SHOWN_ANIMATION] = {"animation", "animation"},
    [NOT_SHOWN_EMBEDDED] = {"embedded-objects", "embedded objects"},
    [NOT_SHOWN_SCRIPTS] = {"scripts", "whatever its scripts draw"},
    [NOT_SHOWN_LAYOUT] = {"layout", "layout, colours and formatting"},
};
