/* routes.h: the records over HTTP. Every route that needs a caller answers for that caller's tenant
 * alone, and no parameter names another. docs/auditors/audit.md describes each. */
#pragma once

#include "server/http/exchange.h"

extern const struct route record_routes[];

handler_fn keys_receipt, keys_all, receipts_of_release, receipts_of_job;
handler_fn log_checkpoint, log_verifiers, log_inclusion, log_consistency, log_download;
handler_fn events_search, events_download_lines, events_download_csv, events_story;
handler_fn lineage_download;
handler_fn replays_pinned, replays_draft;
handler_fn recalls_create, recalls_list, recalls_show, recalls_lift;
handler_fn holds_place, holds_list, holds_lift, retention_show, retention_dispose;
