#include <stdio.h>

#include "launcher/server.h"
#include "wire/spawn.h"

int main(void)
{
    struct error err;

    if (launcher_serve(SPAWN_CONTROL_FD, &err))
        return 0;
    fprintf(stderr, "lazaret-launcher: %s\n", err.text);
    return 1;
}
