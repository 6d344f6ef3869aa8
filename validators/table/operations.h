/* operations.h: what the table worker can be asked to do. docs/workers.md has the contract. */
#pragma once

#include "common/confine/worker.h"

operation_fn table_stage, table_parse, table_lint, table_describe;
operation_fn table_places, table_verify, table_csv, table_preview;
