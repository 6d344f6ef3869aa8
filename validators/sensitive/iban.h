/* iban.h: bank account numbers: a country, that country's length, and ISO 13616's check digits. */
#pragma once

#include "validators/sensitive/hit.h"

void iban_search(struct slice text, const struct sink *sink);
