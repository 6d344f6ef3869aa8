#include <stdio.h>

#include "cli/local.h"

#define OUTPUT_MAX_BYTES (256 * MIB)

bool print_json(const json_t *value, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(OUTPUT_MAX_BYTES);

    if (!json_write(value, &text, err))
        return false;
    return (puts(buffer_text(&text)) >= 0 && fflush(stdout) == 0) ||
           fail_errno(err, "write the output");
}

/* "mismatches.csv, row 2, column amount: " */
static void print_place(const json_t *item)
{
    const char *file = json_get_text(item, "file"), *column = json_get_text(item, "column");
    long long row = json_get_int(item, "row");

    if (!file)
        return;
    fputs(file, stdout);
    if (row)
        printf(", row %lld", row);
    if (column)
        printf(", column %s", column);
    fputs(": ", stdout);
}

void print_findings(const json_t *verdict)
{
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(verdict, "findings"), i, item) {
        const char *action = json_get_text(item, "action"),
                   *message = json_get_text(item, "message");

        printf("%-7s ", action ? action : action_names[ACTION_REJECT]);
        print_place(item);
        printf("%s%s[%s]\n", message ? message : "", message ? " " : "",
               json_get_text(item, "rule"));
    }
    json_array_foreach (json_object_get(verdict, "checks"), i, item)
        if (json_get_text(item, "reason"))
            printf("%-7s %s [%s]\n", "error", json_get_text(item, "reason"),
                   json_get_text(item, "name"));
    json_array_foreach (json_object_get(verdict, "notices"), i, item) {
        printf("%-7s ", "note");
        print_place(item);
        puts(json_get_text(item, "message"));
    }
}
