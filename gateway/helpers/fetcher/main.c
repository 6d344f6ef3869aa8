/* The fetcher: one step of one pull, with that backend's credential and no other.
 *
 * It copies what the job wrote without reading it. Archives and listings go to the collect worker,
 * which has no credential and no network. */
#include "common/net/peer.h"
#include "helpers/fetcher/docker.h"
#include "helpers/fetcher/kubernetes/steps.h"
#include "helpers/fetcher/s3.h"

static bool prepare(void **state, struct error *err)
{
    (void)state;
    return peer_prepare(err);
}

int main(void)
{
    static const struct operation operations[] = {
        {"docker-stop", docker_stop},
        {"docker-read", docker_read},
        {"docker-remove", docker_remove},
        {"kubernetes-stop", kubernetes_stop},
        {"kubernetes-read", kubernetes_read},
        {"kubernetes-remove", kubernetes_remove},
        {"kubernetes-qualify", kubernetes_qualify},
        {"s3-list", s3_list},
        {"s3-read", s3_read},
        {"s3-delete", s3_delete},
        {0},
    };
    static const struct worker worker = {
        {.grants = GRANT_NETWORK}, prepare, .operations = operations};

    return worker_main(&worker);
}
