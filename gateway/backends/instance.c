#include "backends/instance.h"

#include <stdarg.h>
#include <stdio.h>

struct instance instance_new(void)
{
    return (struct instance){.outputs = -1, .stdout_file = -1, .stderr_file = -1};
}

void instance_free(struct instance *instance)
{
    if (instance->prepared)
        instance->free_prepared(TAKE(instance->prepared));
    json_release(&instance->producer);
    close_fd(&instance->outputs);
    close_fd(&instance->stdout_file);
    close_fd(&instance->stderr_file);
}

bool instance_reject(struct instance *instance, const char *code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(instance->reason, sizeof instance->reason, format, args);
    va_end(args);
    instance->code = code;
    return true;
}
