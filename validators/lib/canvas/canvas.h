/* canvas.h: where a worker draws a hostile page or SVG image for an approver. Only bare pixels
 * leave it (common/wire/preview.h). */
#pragma once

#include <cairo.h>

#include "common/confine/worker.h"

/* For the worker's `readable`. */
#define CANVAS_FONTS "/usr/share/fonts"

/* Finds the fonts, before confinement. Later calls do nothing. */
MUST_USE bool canvas_prepare(struct error *err);

#define AUTO_CANVAS AUTO(canvas_free)
void canvas_free(cairo_t **canvas);

/* Blank, and scaled so that a drawing of this size fits. With no fonts it fails, since words would
 * be left out. */
MUST_USE bool canvas_open(double width, double height, cairo_t **out, struct error *err);

/* Writes `pixels`, and replies with their `width` and `height`. */
MUST_USE bool canvas_send(cairo_t *canvas, const struct request *request, struct reply *reply,
                          struct error *err);
