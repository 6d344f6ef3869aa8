#include <ctype.h>

#include "common/template/steps.h"

#define OPEN SLICE("{{")
#define CLOSE SLICE("}}")

static const struct sigil {
    const char *text;
    enum step_kind kind;
} sigils[] = {
    {"#", STEP_SECTION}, {"^", STEP_INVERTED}, {"/", STEP_CLOSE},     {">*", STEP_NAMED_PARTIAL},
    {">", STEP_PARTIAL}, {"!", STEP_COMMENT},  {"%", STEP_URL_VALUE}, {"", STEP_VALUE},
};

struct compiler {
    struct slice source, rest;
    struct step *next;
    struct step *open[TEMPLATE_MAX_DEPTH];
    size_t depth;
};

static size_t occurrences(struct slice text, struct slice needle)
{
    size_t count = 0;

    for (size_t at; (at = slice_find(text, needle)) != SLICE_NOWHERE; count++)
        text = slice_skip(text, at + needle.len);
    return count;
}

static bool is_name(struct slice name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum(name.ptr[i]) && !strchr("._-", name.ptr[i]))
            return false;
    return name.len > 0;
}

static bool read_tag(struct slice inside, struct step *tag, struct error *err)
{
    const struct sigil *sigil = sigils;

    while (*sigil->text && !slice_strip_prefix(&inside, slice_text(sigil->text)))
        sigil++;
    *tag = (struct step){.kind = sigil->kind, .text = slice_trim(inside)};
    return tag->kind == STEP_COMMENT || is_name(tag->text) ||
           fail(err, "\"%.*s\" is not a name", SLICE_ARGS(tag->text));
}

/* If the tag between `before` and the rest has a line to itself, drops that line's blanks. */
static void drop_own_line(struct compiler *compiler, struct slice *before)
{
    size_t start = (size_t)(before->ptr - compiler->source.ptr), len = before->len;
    struct slice after = compiler->rest, line;

    while (len && before->ptr[len - 1] == ' ')
        len--;
    slice_split(&after, '\n', &line);
    if (slice_trim(line).len || (start + len && compiler->source.ptr[start + len - 1] != '\n'))
        return;
    before->len = len;
    compiler->rest = after;
}

static bool pair_sections(struct compiler *compiler, struct step *tag, struct error *err)
{
    if (tag->kind == STEP_SECTION || tag->kind == STEP_INVERTED) {
        if (compiler->depth == TEMPLATE_MAX_DEPTH)
            return fail(err, "sections are nested too deeply");
        compiler->open[compiler->depth++] = tag;
    } else if (tag->kind == STEP_CLOSE) {
        if (!compiler->depth || !slice_equal(compiler->open[compiler->depth - 1]->text, tag->text))
            return fail(err, "\"%.*s\" is not the section that is open", SLICE_ARGS(tag->text));
        compiler->open[--compiler->depth]->end = tag;
    }
    return true;
}

/* Adds the text up to the next tag, and that tag. */
static bool take_steps(struct compiler *compiler, const struct embedded_file *files,
                       struct error *err)
{
    struct step *text = compiler->next++;
    struct slice inside;

    text->text = slice_head(compiler->rest, slice_find(compiler->rest, OPEN));
    compiler->rest = slice_skip(compiler->rest, text->text.len);
    if (!slice_strip_prefix(&compiler->rest, OPEN))
        return true;
    if (!slice_take(&compiler->rest, slice_find(compiler->rest, CLOSE), &inside))
        return fail(err, "a tag is not closed");
    compiler->rest = slice_skip(compiler->rest, CLOSE.len);
    struct step *tag = compiler->next++;

    if (!read_tag(inside, tag, err) || !pair_sections(compiler, tag, err))
        return false;
    while (tag->kind == STEP_PARTIAL && !slice_is(tag->text, files->name))
        if (!(++files)->name)
            return fail(err, "there is no template \"%.*s\"", SLICE_ARGS(tag->text));
    if (tag->kind != STEP_VALUE && tag->kind != STEP_URL_VALUE)
        drop_own_line(compiler, &text->text);
    return true;
}

static bool compile(const struct embedded_file *file, const struct embedded_file *files,
                    struct arena *arena, struct compiled *out, struct error *err)
{
    struct step *steps = arena_alloc(arena, 2 * occurrences(file->bytes, OPEN) + 1, sizeof *steps);
    struct compiler compiler = {.source = file->bytes, .rest = file->bytes, .next = steps};

    if (!steps)
        return fail_memory(err);
    while (compiler.rest.len) {
        if (take_steps(&compiler, files, err))
            continue;
        struct slice done = slice_head(file->bytes, file->bytes.len - compiler.rest.len);

        return fail_within(err, "%s:%zu", file->name, occurrences(done, SLICE("\n")) + 1);
    }
    if (compiler.depth)
        return fail(err, "%s: the section \"%.*s\" is not closed", file->name,
                    SLICE_ARGS(compiler.open[compiler.depth - 1]->text));
    *out = (struct compiled){file->name, steps, compiler.next};
    return true;
}

bool templates_compile(const struct embedded_file *files, struct templates *out, struct error *err)
{
    size_t count = 0;

    while (files[count].name)
        count++;
    struct compiled *all = arena_alloc(&out->arena, count, sizeof *all);

    if (!all)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (!compile(&files[i], files, &out->arena, &all[i], err))
            return false;
    out->all = all;
    out->count = count;
    return true;
}

void templates_free(struct templates *templates)
{
    arena_free(&templates->arena);
    *templates = (struct templates){0};
}

const struct compiled *template_find(const struct templates *templates, struct slice name)
{
    for (size_t i = 0; i < templates->count; i++)
        if (slice_is(name, templates->all[i].name))
            return &templates->all[i];
    return NULL;
}
