/* yaml.h: writing YAML that people will edit. Text from a sample can never become syntax. */
#pragma once

#include "common/base/json.h"

/* Whether a character can stand only in quotes, as its code. */
bool yaml_must_escape(uint32_t code);

/* Plain where that reads back as the same text, and otherwise quoted. Always one line. */
void yaml_add_text(struct buffer *out, const char *text);

/* The members of a JSON Schema, each on its own line, `indent` spaces in. */
void yaml_add_schema(struct buffer *out, const json_t *schema, int indent);
