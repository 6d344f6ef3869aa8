#include "common/policy/classification.h"

#include <stddef.h>

const char *const classification_names[] = {"public", "internal", "confidential", "restricted",
                                            NULL};
