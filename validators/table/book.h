/* book.h: an untrusted file that holds named tables, here all called sheets: a workbook, a web page
 * or JSON. A file is refused as export.h says. */
#pragma once

#include "validators/table/findings.h"

enum { BOOK_MAX_SHEETS = 1000, BOOK_MAX_NAME = 128 };

struct book;

/* A new format is a file that fills in one of these, and a row in export.c. */
struct book_format {
    const char *what; /* "the workbook" */
    /* Adds the sheets. It may borrow `bytes`. */
    bool (*open)(struct book *book, struct slice bytes, struct error *err);
    /* A record's line is the number of its row. */
    bool (*read)(struct book *book, void *sheet, record_fn *each, void *context, struct flaw *flaw,
                 struct error *err);
    void (*close)(struct book *book);
    const char *note; /* for a notice, or NULL */
};

extern const struct book_format xlsx_format, xls_format, html_format, json_format,
    spreadsheet_xml_format;

struct sheet {
    const char *name; /* safe to show */
    bool is_hidden;
    void *data; /* the format's */
};

/* It starts zeroed but for its first three members. */
struct book {
    const struct book_format *format;
    const struct limits *limits;
    bool damaged; /* its text has TEXT_BAD_CHARACTER */
    void *state;  /* the format's */
    struct sheet *sheets;
    size_t sheet_count;
    struct tally hidden_rows; /* in the last reading */
    struct arena arena;
};

MUST_USE bool book_add_sheet(struct book *book, struct slice name, bool is_hidden, void *data,
                             struct error *err);
void book_free(struct book *book);

/* A workbook's texts, which its cells give by number. */
struct shared_strings {
    struct buffer text; /* end to end */
    struct buffer ends; /* size_t */
};

struct shared_strings shared_strings_new(const struct limits *limits);
void shared_strings_free(struct shared_strings *strings);
/* Ends the string that has been appended to `text`. */
MUST_USE bool shared_strings_end(struct shared_strings *strings, struct error *err);
/* Appends one to `out`. False if there is none of that number. */
MUST_USE bool shared_strings_get(const struct shared_strings *strings, uint64_t index,
                                 struct buffer *out);

/* Refuses a book that has outgrown its share of the worker's memory. */
bool book_refuse_size(struct error *err);
