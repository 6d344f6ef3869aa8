/* complaint.h: a server's own words about a request that it did not carry out. */
#pragma once

#include "common/base/json.h"

struct complaint {
    char text[400];
};

/* ": " and the `message` of a JSON body, as Docker and Kubernetes give one, cut short and made
 * visible. Empty if there is none. */
struct complaint complaint_in(struct slice body);
