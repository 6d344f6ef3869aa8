/* differencing.h: what the gateway and the differencing worker agree on. */
#pragma once

#define CHECK_DIFFERENCING "group-differencing"

/* An entry of `history` is named by one of these and a job's id: every recipient of the new tables
 * was sent that job's, or only some of them were, or it is still held. */
#define HISTORY_SENT "sent:"
#define HISTORY_OTHER "other:"

/* Of tables that are reported as giving something away together. */
enum { DIFFERENCING_MAX_PAIRS = 8 };
