#include "validators/rules/sql_rewrite.h"

#include "common/base/names.h"
#include "validators/rules/sql_arithmetic.h"

enum {
    MAX_DEPTH = 200,
    MAX_CHAIN = 125, /* signs: a function has at most 127 arguments */
    PASSES = 4,      /* each carries guesses out of one more level of subqueries */
    /* SQLite reads a literal within these as the nearest double. */
    SAFE_LITERAL_BYTES = 14,
    SAFE_LITERAL_PLACES = 4,
};

/* A column of some SELECT. Each pass finds the same ones in the same order. */
struct result {
    struct slice name;
    size_t select_end; /* a SELECT can read only those that end before it does */
    struct guess guess;
};

struct reader {
    struct rewrite *rewrite;
    const struct token *tokens, *at;
    size_t select_end, result_count;
    const struct token *names; /* the "(" of WITH t(a, b), until its SELECT begins */
    unsigned depth;
    const char *fault;
};

static struct guess read_expression(struct reader *reader);
static struct guesses read_list(struct reader *reader, size_t end);

void rewrite_free(struct rewrite *rewrite)
{
    buffer_free(&rewrite->text);
    buffer_free(&rewrite->tokens);
    buffer_free(&rewrite->results);
}

static struct guess guess_name(const struct rewrite *rewrite, struct slice name, size_t select_end)
{
    const struct result *results = (const struct result *)rewrite->results.ptr;
    struct guess found = rewrite->column(rewrite->context, name);
    size_t latest = 0;

    for (size_t i = 0; i < rewrite->results.len / sizeof *results; i++) {
        if (results[i].select_end >= select_end || results[i].select_end < latest ||
            !slice_equal_nocase(results[i].name, name))
            continue;
        found = results[i].select_end == latest ? guess_either(found, results[i].guess)
                                                : results[i].guess;
        latest = results[i].select_end;
    }
    return found;
}

struct guess rewrite_guess(const struct rewrite *rewrite, struct slice name)
{
    return guess_name(rewrite, name, SIZE_MAX);
}

static void note_result(struct reader *reader, struct slice name, struct guess guess)
{
    struct buffer *results = &reader->rewrite->results;
    struct result result = {name, reader->select_end, guess};

    if (reader->result_count < results->len / sizeof result)
        ((struct result *)results->ptr)[reader->result_count] = result;
    else
        buffer_add(results, slice_of(&result, sizeof result));
    reader->result_count++;
}

/* Goes to the end, so that every loop stops. */
static void refuse(struct reader *reader, const char *fault)
{
    reader->fault = reader->fault ? reader->fault : fault;
    while (reader->at->kind != TOKEN_END)
        reader->at++;
}

static void copy(struct reader *reader)
{
    buffer_add(&reader->rewrite->text, reader->at->text);
    buffer_add_byte(&reader->rewrite->text, ' ');
    reader->at += reader->at->kind != TOKEN_END;
}

static bool copy_among(struct reader *reader, const char *const *texts)
{
    bool is_next = token_among(reader->at, texts);

    if (is_next)
        copy(reader);
    return is_next;
}

#define copy_if(reader, ...) copy_among(reader, NAMES(__VA_ARGS__))

static bool is_name(const struct token *token)
{
    return token->kind == TOKEN_QUOTED_NAME ||
           (token->kind == TOKEN_WORD &&
            !token_among(token, NAMES("select", "distinct", "all", "from", "where", "group", "by",
                                      "having", "order", "limit", "union", "intersect", "except",
                                      "as", "on", "using", "join", "and", "or", "not", "in", "is",
                                      "between", "escape", "when", "then", "else", "values")));
}

static bool starts_operand(const struct token *token)
{
    return is_name(token) || token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER ||
           token_among(token, NAMES("(", "+", "-", "~"));
}

static struct guesses read_parentheses(struct reader *reader)
{
    size_t end = reader->at->close;

    copy(reader);
    struct guesses inside = read_list(reader, end);

    copy(reader);
    return inside;
}

static struct guess read_case(struct reader *reader)
{
    struct guess guess = GUESS(FIELD_ANY);

    if (!token_is(reader->at, "when"))
        read_expression(reader);
    for (;;) {
        if (copy_if(reader, "when"))
            read_expression(reader);
        else if (copy_if(reader, "then", "else"))
            guess = guess_either(guess, read_expression(reader));
        else
            break;
    }
    copy_if(reader, "end");
    return guess;
}

/* What only the data can spell is caught when the query runs. */
static bool reads_clock(const struct reader *reader, const struct token *function)
{
    const struct token *first = function + 2, *end = &reader->tokens[function[1].close];

    if (!token_among(function,
                     NAMES("date", "time", "datetime", "julianday", "unixepoch", "strftime")))
        return false;
    for (const struct token *at = first; at < end; at++)
        if (token_among(at, NAMES("'now'", "'localtime'", "'utc'")) &&
            token_among(at - 1, NAMES("(", ",")))
            return true;
    return end - first <= token_is(function, "strftime");
}

static struct guess read_call(struct reader *reader)
{
    const struct token *function = reader->at, *last = &reader->tokens[function[1].close - 1];

    if (reads_clock(reader, function)) {
        refuse(reader, "it reads the clock or the time zone. A query must give the same answer "
                       "each time: write the date out");
        return GUESS(FIELD_ANY);
    }
    copy(reader);
    struct guesses arguments = read_parentheses(reader);

    if (token_is(reader->at, "filter") && token_is(reader->at + 1, "(")) {
        copy(reader);
        read_parentheses(reader);
    }
    if (token_is(reader->at, "over") &&
        (is_name(reader->at + 1) || token_is(reader->at + 1, "("))) {
        copy(reader);
        if (token_is(reader->at, "("))
            read_parentheses(reader);
        else
            copy(reader);
    }
    return token_is(function, "cast") ? guess_cast(arguments.first[0], last)
                                      : guess_call(function, &arguments);
}

static struct guess read_number(struct reader *reader)
{
    struct slice text = reader->at->text;
    struct guess guess = guess_number(text);

    if (guess.scale > SAFE_LITERAL_PLACES || (guess.scale && text.len > SAFE_LITERAL_BYTES)) {
        buffer_printf(&reader->rewrite->text, SQL_LITERAL "('%.*s') ", SLICE_ARGS(text));
        reader->at++;
    } else {
        copy(reader);
    }
    return guess;
}

static struct guess read_primary(struct reader *reader)
{
    const struct token *first = reader->at;

    if (!starts_operand(first)) {
        refuse(reader, "an operand is missing. Put a column's name that is a keyword in double "
                       "quotes, and NOT in parentheses");
        return GUESS(FIELD_ANY);
    }
    if (token_is(first, "("))
        return read_parentheses(reader).first[0];
    if (first->kind == TOKEN_NUMBER)
        return read_number(reader);
    if (copy_if(reader, "case"))
        return read_case(reader);
    if (first->kind != TOKEN_STRING && token_is(first + 1, "("))
        return read_call(reader);
    const struct token *last = first;

    for (copy(reader); copy_if(reader, "."); copy(reader))
        last = reader->at;
    return last->kind == TOKEN_STRING
               ? GUESS(FIELD_STRING)
               : guess_name(reader->rewrite, token_name(last), reader->select_end);
}

/* With all that binds more tightly than * does. */
static struct guess read_operand(struct reader *reader)
{
    struct guess guess;
    size_t parts = 0;

    do {
        bool has_sign = false;

        while (copy_if(reader, "+", "-", "~"))
            has_sign = true;
        guess = read_primary(reader);
        guess = has_sign ? guess_arithmetic(guess, guess) : guess;
        while (copy_if(reader, "collate"))
            copy(reader);
        parts++;
    } while (copy_if(reader, "||", "->", "->>"));
    return parts > 1 ? GUESS(FIELD_STRING) : guess;
}

static bool is_whole_literal(const struct reader *reader, const struct token *first)
{
    return reader->at == first + 1 && first->kind == TOKEN_NUMBER &&
           guess_number(first->text).type == FIELD_INTEGER;
}

/* The operands stand in the text from `start` on, with a sign at each of `places`. */
static void make_call(struct buffer *text, size_t start, const size_t *places, struct slice signs)
{
    const struct slice opening = SLICE(SQL_CHAIN "(");
    size_t length = text->len - start;

    if (!buffer_extend(text, opening.len))
        return;
    for (size_t i = 0; i < signs.len; i++)
        text->ptr[places[i]] = ',';
    memmove(text->ptr + start + opening.len, text->ptr + start, length);
    memcpy(text->ptr + start, opening.ptr, opening.len);
    buffer_printf(text, ", '%.*s') ", SLICE_ARGS(signs));
}

/* Whole literals alone stay as they are, since a window's frame must be a constant. */
static struct guess read_chain(struct reader *reader)
{
    struct buffer *text = &reader->rewrite->text;
    const struct token *first = reader->at;
    size_t start = text->len, places[MAX_CHAIN], count = 0;
    uint8_t signs[MAX_CHAIN];
    struct guess guess = read_operand(reader);
    bool is_constant = is_whole_literal(reader, first);

    for (; token_among(reader->at, NAMES("+", "-", "*", "/", "%")); count++) {
        if (count == MAX_CHAIN) {
            refuse(reader, "too many terms follow one another. Put some in parentheses");
            return guess;
        }
        places[count] = text->len;
        signs[count] = reader->at->text.ptr[0];
        copy(reader);
        first = reader->at;
        guess = guess_arithmetic(guess, read_operand(reader));
        is_constant &= is_whole_literal(reader, first);
        if (signs[count] == '/' && is_whole_literal(reader, first))
            signs[count] = SQL_WHOLE_DIVISION;
    }
    if (count && !is_constant)
        make_call(text, start, places, slice_of(signs, count));
    return guess;
}

/* Copies what stands between two chains of one expression. False if there is nothing. */
static bool copy_comparison(struct reader *reader)
{
    const struct token *first = reader->at;

    while (copy_if(reader, "isnull", "notnull"))
        continue;
    if (copy_if(reader, "is")) {
        copy_if(reader, "not");
        if (copy_if(reader, "distinct"))
            copy_if(reader, "from");
        return true;
    }
    copy_if(reader, "not");
    copy_if(reader, "=", "==", "!=", "<>", "<", "<=", ">", ">=", "&", "|", "<<", ">>", "and", "or",
            "in", "between", "like", "glob", "regexp", "match", "escape");
    return reader->at != first;
}

static struct guess read_expression(struct reader *reader)
{
    const struct token *first = reader->at;
    struct guess guess = GUESS(FIELD_INTEGER);

    if (++reader->depth > MAX_DEPTH)
        refuse(reader, "it nests too deeply");
    do {
        while (copy_if(reader, "not"))
            continue;
        bool is_whole = reader->at == first;
        struct guess part = read_chain(reader);

        guess = is_whole ? part : GUESS(FIELD_INTEGER);
    } while (copy_comparison(reader) && !token_among(reader->at - 1, NAMES("isnull", "notnull")));
    reader->depth--;
    return guess;
}

/* SQLite names a column that has no alias after its text. */
static struct slice read_alias(struct reader *reader, const struct token *first)
{
    const struct token *last = reader->at - 1;

    if (copy_if(reader, "as") || is_name(reader->at) || reader->at->kind == TOKEN_STRING) {
        last = reader->at;
        copy(reader);
        return token_name(last);
    }
    if (last == first || (last == first + 2 && token_is(first + 1, ".")))
        return token_name(last);
    return slice_of(first->text.ptr, (size_t)(last->text.ptr - first->text.ptr) + last->text.len);
}

static void note_guess(struct guesses *list, struct guess guess)
{
    if (list->count < GUESS_ARGUMENTS)
        list->first[list->count] = guess;
    list->all = list->count++ ? guess_either(list->all, guess) : guess;
}

/* The columns after SELECT. */
static struct guesses read_results(struct reader *reader, const struct token *names)
{
    struct guesses list = {.first = {GUESS(FIELD_ANY)}};
    const struct token *name = names ? names + 1 : NULL;

    copy_if(reader, "distinct", "all");
    do {
        const struct token *first = reader->at;

        if (copy_if(reader, "*"))
            continue;
        struct guess guess = read_expression(reader);
        struct slice alias = reader->fault ? SLICE("") : read_alias(reader, first);

        if (name && name < &reader->tokens[names->close]) {
            alias = token_name(name);
            name += 2;
        }
        note_result(reader, alias, guess);
        note_guess(&list, guess);
    } while (copy_if(reader, ","));
    return list;
}

/* Arguments, or the clauses of a statement. Only its expressions need to be understood. */
static struct guesses read_list(struct reader *reader, size_t end)
{
    struct guesses list = {
        {GUESS(FIELD_ANY), GUESS(FIELD_ANY), GUESS(FIELD_ANY)}, GUESS(FIELD_ANY), 0};
    const struct token *names = TAKE(reader->names);
    size_t outer_end = reader->select_end;

    while (reader->at < &reader->tokens[end]) {
        const struct token *first = reader->at;

        if (copy_if(reader, "select")) {
            reader->select_end = end;
            list = read_results(reader, names);
        } else if (starts_operand(first)) {
            note_guess(&list, read_expression(reader));
            if (first->kind != TOKEN_END && token_is(first + 1, "(") && copy_if(reader, "as") &&
                token_is(reader->at, "("))
                reader->names = first + 1;
            copy_if(reader, "offset");
        } else if (token_among(first, NAMES("*", "/", "%")) && starts_operand(first + 1)) {
            refuse(reader, "an operand is missing. Put a column's name that is a keyword in "
                           "double quotes");
        } else {
            copy(reader);
        }
    }
    reader->select_end = outer_end;
    return list;
}

bool sql_rewrite(struct slice query, struct rewrite *rewrite, struct error *err)
{
    rewrite->text = rewrite->tokens = rewrite->results = buffer_new(TOKENS_MAX_BYTES);
    if (!tokens_read(query, &rewrite->tokens, err))
        return false;
    const struct token *tokens = (const struct token *)rewrite->tokens.ptr;
    size_t end = rewrite->tokens.len / sizeof *tokens - 1;

    for (int pass = 0; pass < PASSES; pass++) {
        struct reader reader = {rewrite, tokens, tokens, .select_end = end};

        buffer_clear(&rewrite->text);
        read_list(&reader, end);
        if (reader.fault)
            return fail_as(err, ERROR_INVALID, "%s", reader.fault);
    }
    return buffer_ok(&rewrite->text, err) && buffer_ok(&rewrite->results, err);
}
