/* bubblewrap.h: the sandbox, as the command that makes it. This is all that a job can see. */
#pragma once

/* The job writes one byte here, before any of its own code, to say that the sandbox stands. */
#define READY_FD 3

/* Ends with NULL. */
extern const char *const bubblewrap_command[];
