/* task_form.h: the form that orders a task. It offers only what the requester may choose, but that
 * is a courtesy: task_create checks every choice again. */
#pragma once

#include "server/http/exchange.h"

/* The form as it was sent, with what was wrong. `findings` may be NULL. */
MUST_USE bool task_form_again(struct exchange *exchange, const struct error *cause,
                              json_t *findings, struct error *err);

/* The same, with task_preview's answer. */
MUST_USE bool task_form_preview(struct exchange *exchange, json_t *preview, struct error *err);

/* The order that the form holds: {profile, inputs, recipients}. */
MUST_USE bool task_form_read(const struct exchange *exchange, json_t **order, struct error *err);
