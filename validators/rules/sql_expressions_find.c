/* Calls of the functions below and runs of ||, over literals and the columns of one table. */
#include "common/base/names.h"
#include "validators/rules/sql_arithmetic.h"
#include "validators/rules/sql_expressions.h"

static bool gives_text(const struct token *function)
{
    return token_among(function,
                       NAMES("trim", "ltrim", "rtrim", "upper", "lower", "substr", "substring",
                             "replace", "regexp_extract", "date", "time", "datetime", "strftime"));
}

static bool gives_number(const struct token *function)
{
    return token_among(function, NAMES("abs", "round", "round_half_up", "round_half_even", "length",
                                       "instr", "julianday", "unixepoch", SQL_CHAIN, SQL_LITERAL));
}

static bool is_name(const struct token *token)
{
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

static bool is_call(const struct token *token)
{
    return is_name(token) && token_is(token + 1, "(");
}

/* The token after the call, column or literal at `at`. */
static const struct token *skip_operand(const struct token *tokens, const struct token *at)
{
    if (is_call(at))
        at = &tokens[at[1].close];
    else if (is_name(at) && token_is(at + 1, "."))
        at += 2;
    return at + (at->kind != TOKEN_END);
}

/* A keyword is taken for a column, which no table will be found to have. */
static bool find_operands(struct sql_expression *expression)
{
    for (const struct token *at = expression->first; at < expression->end; at++) {
        struct slice table = SLICE("");

        if (is_call(at) ? !gives_text(at) && !gives_number(at) && !token_is(at, "cast")
                        : at->kind == TOKEN_SIGN &&
                              !token_among(at, NAMES("(", ")", ",", "||", "+", "-", "*", "/", "%")))
            return false;
        if (token_is(at, "as"))
            at++;
        else if (is_name(at) && !is_call(at)) {
            if (token_is(at + 1, ".")) {
                table = at->text;
                at += 2;
            }
            if (expression->operand_count == EXPRESSION_MAX_OPERANDS ||
                (expression->operand_count && !slice_equal_nocase(table, expression->table)))
                return false;
            expression->table = table;
            expression->operands[expression->operand_count++] = at;
        }
    }
    return expression->operand_count > 0;
}

static bool is_number(const struct token *first)
{
    return token_is(first, "-") ? is_name(first + 1) : is_call(first) && gives_number(first);
}

/* A number, or a column that vouches for the number on the other side. */
static bool read_side(const struct token *tokens, const struct token *first,
                      struct sql_expression *out)
{
    if (!is_number(first) && (!is_name(first) || is_call(first)))
        return false;
    *out = (struct sql_expression){first, skip_operand(tokens, first + token_is(first, "-")),
                                   "BLOB", .is_witness = !is_number(first)};
    return find_operands(out);
}

/* Beside a text column SQLite spells a function's number out, and a column's it does not. So a
 * number qualifies only in a condition that sets it against another, or against a witness. */
static bool read_equation(const struct token *tokens, const struct token *first,
                          struct sql_expression sides[2])
{
    if (!token_among(first - 1, NAMES("on", "where", "and", "(")) ||
        !read_side(tokens, first, &sides[0]) ||
        !token_among(sides[0].end, NAMES("=", "==", "is")) ||
        !read_side(tokens, sides[0].end + 1, &sides[1]) ||
        (sides[0].is_witness && sides[1].is_witness))
        return false;
    sides[0].other_side = 1;
    sides[1].other_side = -1;
    return sides[1].end->kind != TOKEN_SIGN || token_among(sides[1].end, NAMES(")", ";"));
}

static bool read_expression(const struct token *tokens, const struct token *first,
                            struct sql_expression *out)
{
    /* After these, an operand belongs to what comes before it. */
    if (first->kind == TOKEN_SIGN ||
        token_among(first - 1, NAMES(".", "||", "->", "->>", "+", "-", "~")))
        return false;
    const struct token *end = skip_operand(tokens, first);
    bool is_joined = token_is(end, "||");

    while (token_is(end, "||") && !token_among(end + 1, NAMES("(", "+", "-")))
        end = skip_operand(tokens, end + 1);
    *out = (struct sql_expression){first, end, "BLOB", .is_text = is_joined || gives_text(first)};
    if (token_is(end, "||") || (!is_joined && !is_call(first)))
        return false;
    if (!is_joined && token_is(first, "cast") && token_is(end - 3, "as")) {
        for (const char *const *type = NAMES("TEXT", "INTEGER", "INT", "REAL", "NUMERIC"); *type;
             type++)
            if (token_is(end - 2, *type)) {
                out->affinity = *type;
                out->is_text = token_is(end - 2, "TEXT");
                return find_operands(out);
            }
    }
    return out->is_text && find_operands(out);
}

size_t expressions_find(const struct token *tokens, struct sql_expression *out, size_t most)
{
    size_t count = 0;

    /* A column would bring a collation of its own to a comparison. */
    for (const struct token *at = tokens; at->kind != TOKEN_END; at++)
        if (token_is(at, "collate"))
            return 0;
    for (const struct token *at = tokens + (tokens->kind != TOKEN_END);
         at->kind != TOKEN_END && count + 2 <= most;) {
        size_t found =
            read_equation(tokens, at, &out[count]) ? 2 : read_expression(tokens, at, &out[count]);

        count += found;
        at = found ? out[count - 1].end : at + 1;
    }
    return count;
}
