/* api.h: calls to one namespace of a Kubernetes cluster.
 *
 * The cluster is believed about its pods and policies, and about nothing else. Its refusal of the
 * credential, or of what the credential may do, is ERROR_FORBIDDEN. */
#pragma once

#include "common/net/peer.h"
#include "common/wire/request.h"

/* It starts zeroed. */
struct cluster {
    const json_t *settings; /* the backend's */
    json_t *issued;         /* what a credential plugin printed, or NULL */
    struct peer *peer;
    struct buffer authorization, target, body;
};

#define AUTO_CLUSTER AUTO(cluster_free)
void cluster_free(struct cluster *cluster);
/* Borrows the request, whose file `credential`, if it has one, is a plugin's output. */
MUST_USE bool cluster_open(const struct request *request, struct cluster *out, struct error *err);

/* `*out` is NULL if there is no such pod. */
MUST_USE bool cluster_get_pod(struct cluster *cluster, const char *name, json_t **out,
                              struct error *err);
/* `*out` is the pod as it was admitted. */
MUST_USE bool cluster_create_pod(struct cluster *cluster, const json_t *pod, json_t **out,
                                 struct error *err);
/* Leaves alone a pod that has taken the name since. */
MUST_USE bool cluster_delete_pod(struct cluster *cluster, const char *name, const char *uid,
                                 struct error *err);
/* `*out` is an array. */
MUST_USE bool cluster_list_policies(struct cluster *cluster, json_t **out, struct error *err);
/* {version, ipv4, ipv6}: what a qualification rests on, beside the backend's settings. */
MUST_USE bool cluster_describe(struct cluster *cluster, const json_t *pod, json_t **out,
                               struct error *err);

struct execution {
    const char *pod, *container;
    const char *const *argv;
    bool (*sink)(void *context, struct slice bytes, struct error *err); /* of its stdout */
    void *context;
};

/* True if the command's whole output came, and it exited with 0. Its stderr is not asked for: it
 * could quote a name that the job chose. */
MUST_USE bool cluster_exec(struct cluster *cluster, const struct execution *execution,
                           struct error *err);

/* The pod's address in the family "ipv4" or "ipv6", or NULL. */
const char *pod_address(const json_t *pod, const char *family);
