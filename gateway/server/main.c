/* lazaret-server STATE [LISTEN]: the service. `lazaret serve` becomes this program, which has none
 * of the code that only commands use. */
#include <stdio.h>

#include "common/base/program.h"
#include "server/service.h"

static bool serve(const char *state, const char *listen, struct error *err)
{
    AUTO(service_stop) struct service service = {0};

    if (!service_start(state, listen, &service, err))
        return false;
    printf(SERVICE_READY "%s\n", service.gateway.url);
    fflush(stdout);
    return service_wait(err);
}

int main(int argc, char **argv)
{
    struct error err;

    if (argc < 2 || argc > 3) {
        fputs("This program is part of Lazaret. Run `lazaret serve`.\n", stderr);
        return EXIT_FAULT;
    }
    program_prepare();
    return (int)(serve(argv[1], argv[2], &err) ? EXIT_PASS : program_report(&err));
}
