/* The broker: one for each job that has one, holding one upstream's credential. */
#include "common/net/peer.h"
#include "helpers/broker/serve.h"

static bool prepare(void **state, struct error *err)
{
    return *state || (peer_prepare(err) && (*state = state));
}

int main(void)
{
    static const struct operation operations[] = {{"serve", broker_serve}, {0}};
    static const struct worker worker = {
        {.grants = GRANT_NETWORK}, prepare, .operations = operations};

    return worker_main(&worker);
}
