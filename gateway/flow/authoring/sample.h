/* sample.h: what workers can tell of an owner's sample files. Their replies are untrusted. */
#pragma once

#include "inspection/snapshot.h"

/* Appends {name, columns: [{heading, type, scale, required, unique}], rows} to `samples`. */
MUST_USE bool sample_input(const struct inspector *inspector, struct slice name, const char *path,
                           json_t *samples, struct error *err);

/* Appends the same for a CSV file, {name, schema} for JSON and {name} for any other. A folder
 * stands for every file in it. */
MUST_USE bool sample_outputs(const struct inspector *inspector, const char *path, json_t *samples,
                             struct error *err);

/* Either of those, for a file that came over the network. An input is named after its file. */
MUST_USE bool sample_upload(const struct inspector *inspector, bool is_input, const char *file,
                            int fd, json_t *samples, struct error *err);
