/* protocol.h: the Model Context Protocol's methods, whatever carries them.
 *
 * A request that names its revision in _meta is answered in that one, with no handshake. Any other
 * is answered as the revisions with `initialize` expect. No state is kept between requests. */
#pragma once

#include "common/mcp/tools.h"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
};

bool protocol_speaks(const char *version);
/* The revision that a message names in its _meta, or NULL. */
const char *protocol_claimed_version(const json_t *message);

/* The response to any JSON value, a batch too; NULL if none is due. It may wait for the gateway. */
json_t *protocol_answer(const struct mcp_api *api, json_t *message);

/* `id` is borrowed, and may be NULL. */
json_t *protocol_error(json_t *id, enum rpc_code code, const char *message);
