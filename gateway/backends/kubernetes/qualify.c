/* Qualifying a cluster by its backend's name. */
#include "backends/kubernetes/kubernetes.h"

bool kubernetes_qualify_backend(const struct gateway *gateway, const char *backend,
                                struct qualification *out, struct error *err)
{
    AUTO(instance_free) struct instance instance = instance_new();
    AUTO_JSON json_t *values = NULL;
    struct pull pull = {&(struct assignment){gateway, .cancel = -1}, &gateway->inspector,
                        .instance = &instance, .backend = backend};

    if (!pull_type_of(&gateway->config, backend, &pull.type, err))
        return fail_as(err, ERROR_INVALID, "%s", err->text);
    if (pull.type != &kubernetes_type)
        return fail_as(err, ERROR_INVALID, "only a backend of the type kubernetes is qualified");
    return pull_settings(&gateway->config, backend, pull.type, &values, err) &&
           json_put(pull.settings = values, "task", json_string(""), err) &&
           kubernetes_qualify(&pull, out, err);
}
