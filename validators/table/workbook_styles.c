/* Number formats. A workbook stores a date as a count of days, and 00417 as 417: only the format
 * of the cell tells. */
#include <math.h>
#include <stdio.h>

#include "validators/table/calendar.h"
#include "validators/table/number.h"
#include "validators/table/workbook_parts.h"

enum { MAX_FORMAT_ID = 4096, MAX_ZEROS = 40, DAY_SECONDS = 86400, LAST_SERIAL = 2958465 };
enum { UNIX_EPOCH_SERIAL = 25569, DAYS_TO_1904 = 1462, SERIAL_OF_FALSE_LEAP_DAY = 60 };

struct style_reader {
    struct workbook *workbook;
    struct style formats[MAX_FORMAT_ID];
    bool in_formats, in_cell_styles;
};

/* ECMA-376 fixes the formats with the lowest ids, and a file does not list them. */
static void add_built_in_formats(struct style *formats)
{
    static const struct {
        unsigned first, last;
        bool is_time;
    } ranges[] = {{14, 17, false}, {18, 21, true}, {22, 22, false}, {27, 31, false}, {32, 33, true},
                  {34, 36, false}, {45, 45, true}, {47, 47, true},  {50, 58, false}};

    for (size_t i = 0; i < COUNT(ranges); i++)
        for (unsigned id = ranges[i].first; id <= ranges[i].last; id++)
            formats[id] = (struct style){!ranges[i].is_time, ranges[i].is_time, 0};
}

/* Letters count unless they are quoted, escaped, or in brackets like a colour. */
static struct style read_format(struct slice code)
{
    bool seen[128] = {0};
    size_t zeros = 0, len = code.len;
    struct slice head, skipped;

    while (slice_take(&code, 1, &head)) {
        uint8_t byte = head.ptr[0];

        zeros += byte == '0';
        if (byte == '"' || byte == '[')
            slice_split(&code, byte == '[' ? ']' : '"', &skipped);
        else if (byte == '\\' || byte == '_' || byte == '*')
            code = slice_skip(code, 1);
        else if (byte < 0x80)
            seen[byte | 0x20] = true;
    }
    bool is_date = seen['y'] || seen['d'] || (seen['m'] && !seen['h'] && !seen['s']);

    return (struct style){is_date, !is_date && seen['h'],
                          zeros == len && zeros <= MAX_ZEROS ? (uint8_t)zeros : 0};
}

static bool on_style(void *context, const struct xml_element *element, struct error *err)
{
    struct style_reader *reader = context;
    uint64_t id;
    bool known = slice_to_u64(xml_attribute(element, "numFmtId"), &id) && id < MAX_FORMAT_ID;

    if (element->depth == 2) {
        reader->in_formats = element_is(element, "numFmts");
        reader->in_cell_styles = element_is(element, "cellXfs");
    }
    if (reader->in_formats && element_is(element, "numFmt") && known)
        reader->formats[id] = read_format(xml_attribute(element, "formatCode"));
    if (reader->in_cell_styles && element_is(element, "xf"))
        buffer_add(&reader->workbook->styles,
                   slice_of(&reader->formats[known ? id : 0], sizeof(struct style)));
    return !reader->workbook->styles.failed || refuse(err, "it has too many cell styles");
}

bool workbook_load_styles(struct workbook *workbook, const struct zip_entry *part,
                          struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_style};
    struct style_reader reader = {.workbook = workbook};

    add_built_in_formats(reader.formats);
    return workbook_parse(workbook, part, &handlers, &reader, err);
}

/* To the nearest second. The 1900 system counts a 29 February 1900, which never was. */
static void show_date(const struct workbook *workbook, double serial, bool is_time,
                      struct buffer *out)
{
    if (workbook->from_1904)
        serial += DAYS_TO_1904;
    else if (serial < SERIAL_OF_FALSE_LEAP_DAY)
        serial++;
    time_t seconds = llround((serial - UNIX_EPOCH_SERIAL) * DAY_SECONDS);
    struct tm tm = {0};

    gmtime_r(&seconds, &tm);
    enum field_type type = seconds % DAY_SECONDS ? FIELD_DATETIME : FIELD_DATE;

    moment_write(moment_from_tm(&tm), is_time ? FIELD_TIME : type, out);
}

bool workbook_show_number(const struct workbook *workbook, struct slice stored, uint64_t style_id,
                          struct buffer *out)
{
    enum { SHOWN_DIGITS = 15 };
    const struct style *styles = (const struct style *)workbook->styles.ptr;
    struct style style =
        style_id < workbook->styles.len / sizeof style ? styles[style_id] : (struct style){0};
    struct number number;
    char rounded[32];

    if (!number_scan(stored, &number))
        return false;
    if (style.is_date || style.is_time) {
        double serial = number_approximate(stored);

        if (serial >= 0 && serial < LAST_SERIAL) {
            show_date(workbook, serial, style.is_time && serial < 1, out);
            return true;
        }
    }
    /* A spreadsheet shows 15 digits, and stores two more of binary noise. */
    if (number.fraction.len && number.whole.len + number.fraction.len > SHOWN_DIGITS) {
        snprintf(rounded, sizeof rounded, "%.*g", SHOWN_DIGITS, number_approximate(stored));
        if (!number_scan(slice_text(rounded), &number))
            return false;
    }
    if (!number.negative && !number.fraction.len && !number.exponent)
        for (size_t width = number.whole.len; width < style.zeros; width++)
            buffer_add_byte(out, '0');
    number_write(&number, out);
    return true;
}
