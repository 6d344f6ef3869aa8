/* audit.h: the auditor's pages: the search, and one job's story. */
#pragma once

#include "http/exchange.h"

handler_fn web_audit, web_audit_story;
