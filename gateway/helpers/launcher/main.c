#include <stdio.h>

#include "common/wire/spawn.h"
#include "helpers/launcher/server.h"

int main(void)
{
    struct error err;

    if (launcher_serve(SPAWN_CONTROL_FD, &err))
        return 0;
    fprintf(stderr, "lazaret-launcher: %s\n", err.text);
    return 1;
}
