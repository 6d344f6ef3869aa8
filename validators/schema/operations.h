/* operations.h: what the `schema` worker does. It parses a job's files, so it sees no input. */
#pragma once

#include "common/confine/worker.h"

#define SCHEMA_VERSION "lazaret " LAZARET_VERSION ", JSON Schema 2020-12, XSD 1.0 by libxml2"

operation_fn schema_validate, schema_lint;

/* For the owner's tools. */
operation_fn schema_describe, schema_edit;
