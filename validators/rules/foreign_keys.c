/* Foreign keys: each row's key is that of some row of another table. */
#include "validators/rules/kinds.h"
#include "validators/rules/listing.h"

static bool add_key(void *map, const struct row *row, struct error *err)
{
    return keymap_add(map, row->key) || fail_memory(err);
}

bool membership_check(const struct rule_check *check, struct keyed_table listed,
                      struct keyed_table source, bool allows_empty_keys, struct error *err)
{
    AUTO_KEYMAP struct keymap map = {0};
    struct listing listing = {.check = check,
                              .listed = listed,
                              .sources = {source},
                              .map = &map,
                              .keys_repeat = true,
                              .allows_empty_keys = allows_empty_keys};

    return keymap_init(&map, 0, source.table->row_count, err) &&
           scan_table(source, &map, add_key, &map, err) && listing_check(&listing, err);
}

bool foreign_keys_check(const struct rule_check *check, struct error *err)
{
    const struct evidence *evidence = check->evidence;

    for (const struct table *table = evidence->tables;
         table < evidence->tables + evidence->table_count; table++)
        for (size_t i = 0; i < table->schema->foreign_key_count; i++) {
            const struct foreign_key *key = &table->schema->foreign_keys[i];
            const struct table *other = key->input ? evidence_input(evidence, key->input)
                                                   : evidence_output(evidence, key->output);

            if (!membership_check(check, (struct keyed_table){table, key->columns},
                                  (struct keyed_table){other, key->referred}, true, err))
                return false;
        }
    return true;
}
