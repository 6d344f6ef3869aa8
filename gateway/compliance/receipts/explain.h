/* explain.h: a verified receipt in plain words, safe for a terminal. */
#pragma once

#include "compliance/receipts/verify.h"

void receipt_explain(const struct proven *proven, struct buffer *out);
