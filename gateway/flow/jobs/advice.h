/* advice.h: what to do about each fixed code. The text depends on the code alone, so it tells an
 * agent nothing more. docs/agents/agents.md lists the codes. */
#pragma once

/* NULL for no code, or one with nothing to add. */
const char *advice_for(const char *code);
