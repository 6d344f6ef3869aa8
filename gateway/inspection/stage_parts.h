/* stage_parts.h: what the files that stage inputs share. Private to them. */
#pragma once

#include "inspection/stage.h"

extern const char *const stage_checks[];

/* One file on its way to typed rows. */
struct stager {
    const struct export_file *file;
    struct policy own;           /* made for this file, if the input's would not do */
    const struct policy *policy; /* that it is read by */
    struct call call;
    int rows, csv;
};

/* Stages by a policy whose inputs are declared. */
MUST_USE bool stage_declared(const struct inspector *inspector, const struct policy *policy,
                             const struct exports *exports, bool with_csv, struct staging *out,
                             struct error *err);
/* Only starts that, for stage_await. */
MUST_USE bool stage_begin_declared(const struct inspector *inspector, const struct policy *policy,
                                   const struct exports *exports, bool with_csv,
                                   struct stagers *stagers, struct error *err);
/* Finds the inputs first. */
MUST_USE bool stage_found(const struct inspector *inspector, struct policy *policy,
                          struct exports *exports, bool with_csv, struct staging *out,
                          struct error *err);

/* Whether the rows of `file` are its input's table as they are. */
bool stage_is_direct(const struct policy *policy, const struct input *input,
                     const struct export_file *file);
/* Makes the table of any other input. Faults in it are added to the staging's findings. */
MUST_USE bool stage_steps(const struct stagers *stagers, const struct input *input,
                          const struct stager *files, size_t count, struct staged_input *out,
                          struct error *err);

/* Adds what a worker said to `findings` and `notices`, under the name of the file, which only the
 * gateway can vouch for. */
MUST_USE bool stage_take_reply(const struct reply *reply, const struct export_file *file,
                               json_t *findings, json_t *notices, struct error *err);
PRINTF(4, 5)
MUST_USE bool stage_notice(json_t *notices, const struct export_file *file, struct error *err,
                           const char *format, ...);
/* ERROR_BAD_INPUT if there is a finding. */
MUST_USE bool stage_check_findings(const json_t *findings, struct error *err);

/* Refuses settings that make no sense, or that would move a protected column. `input` is NULL if
 * the columns are yet to be found. */
MUST_USE bool stage_check_settings(const struct inspector *inspector, const struct policy *policy,
                                   const struct input *input, const struct export_file *file,
                                   struct error *err);
MUST_USE bool stage_note_settings(const struct export_file *file, json_t *notices,
                                  struct error *err);
