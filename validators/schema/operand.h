/* operand.h: the values of those keywords that hold no schema. */
#pragma once

#include "validators/schema/keyword.h"

/* Each checks `use->json` and fills in the rest of `use`. A fault is ERROR_INVALID. */
typedef bool operand_fn(struct use *use, struct arena *arena, struct error *err);

operand_fn operand_text, operand_flag, operand_count, operand_number, operand_types, operand_values,
    operand_pattern, operand_format, operand_names, operand_names_by_name, operand_dialect;

/* Gives `use` a part for each item or member of its value, or else one for the value itself. */
MUST_USE bool operand_split(struct use *use, bool is_container, struct arena *arena,
                            struct error *err);

#define refuse_schema(err, ...) fail_as(err, ERROR_INVALID, __VA_ARGS__)
