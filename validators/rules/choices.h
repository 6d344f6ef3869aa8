/* choices.h: how many bits a job could have put into the tables that are rendered. */
#pragma once

#include "validators/rules/evidence.h"

/* Gives the reply the data `chosen_bits`: {pattern: bits}, for each table in which the job chose
 * rows or values. The files' names are not in it. */
MUST_USE bool choices_measure(const struct evidence *evidence, struct reply *reply,
                              struct error *err);
