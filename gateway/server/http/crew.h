/* crew.h: the threads that do whatever may block.
 *
 * Errands go in lanes, and only so many of one lane run at once. The rest queue, and cost no
 * thread. Threads are started as lanes need them, so a lane that is stuck holds up no other. */
#pragma once

#include <sys/queue.h>

#include "common/base/error.h"

enum { LANE_NAME_BYTES = 96 };

/* Its owner sets all but the link. */
struct errand {
    /* True sends it again, as it now is. After false, the crew does not touch it. */
    bool (*run)(void *context);
    void *context;
    char lane[LANE_NAME_BYTES];
    unsigned width; /* of the lane */
    STAILQ_ENTRY(errand) link;
    struct lane *counted_in;
};

struct crew;

MUST_USE bool crew_start(struct crew **out, struct error *err);
/* Every errand must have been run. */
void crew_stop(struct crew *crew);

void crew_send(struct crew *crew, struct errand *errand);
