/* agent.h: the calls that an agent works with, and those that show people what it did. */
#pragma once

#include "server/http/exchange.h"

/* Ends with a NULL method. docs/agents/agents.md describes each. */
extern const struct route agent_routes[];
