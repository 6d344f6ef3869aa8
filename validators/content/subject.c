#include "validators/content/subject.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "common/base/utf8.h"
#include "common/wire/preview.h"
#include "common/wire/text.h"
#include "validators/content/words.h"
#include "validators/lib/archive/zip.h"

enum { SHORTEST_STRING = 6, ASIDES_BYTES = MIB };

void subject_feature(const struct subject *subject, enum feature feature, const char *where, ...)
{
    struct account *account = subject->account;
    struct slice member = slice_skip(subject->path, account->name_len + 1);
    char place[2 * PLACE_BYTES] = "";
    va_list args;

    if (subject->is_embedded || (subject->is_reread && account->counts[feature]) ||
        account->counts[feature]++ >= account->max_places)
        return;
    if (member.len)
        snprintf(place, sizeof place, "%.*s: ", EXCERPT(member));
    va_start(args, where);
    vsnprintf(place + strlen(place), sizeof place - strlen(place), where, args);
    va_end(args);
    json_t *entry = json_pack("{ss so}", "feature", feature_names[feature], "where",
                              json_visible(slice_text(place), PLACE_BYTES));

    if (json_array_append_new(account->places, entry) != 0)
        subject->survey->reply->failed = true;
}

void subject_locked(const struct subject *subject)
{
    subject_feature(subject, FEATURE_ENCRYPTED, "the whole file needs a password");
    reply_notice(subject->survey->reply, subject->path,
                 "it needs a password, so its content was not checked");
}

void subject_picture(const struct subject *subject, const char *kind)
{
    struct survey *survey = subject->survey;

    if (subject->account->picture_count++ >= PREVIEW_MAX_PICTURES)
        subject_not_shown(subject, NOT_SHOWN_IMAGES);
    else if (survey->pictures &&
             json_array_append_new(survey->pictures,
                                   json_pack("{so sI ss}", "name",
                                             json_visible(subject->path, PLACE_BYTES), "member",
                                             (json_int_t)subject->member, "kind", kind)) != 0)
        survey->reply->failed = true;
}

void subject_not_shown(const struct subject *subject, enum not_shown what)
{
    subject->account->not_shown |= 1u << what;
}

static void flush_asides(struct survey *survey)
{
    survey->is_mid_line = false;
    writer_add_byte(&survey->text, '\n');
    writer_add(&survey->text, buffer_slice(&survey->asides));
    if (survey->asides.failed)
        survey->reply->failed = true;
    buffer_clear(&survey->asides);
}

void survey_close_text(struct survey *survey)
{
    if (!survey->text_owner)
        return;
    flush_asides(survey);
    pack_end(&survey->text, survey->text_mark);
    survey->text_owner = NULL;
}

/* False if the subject has no text to record. */
static bool open_text(const struct subject *subject)
{
    struct survey *survey = subject->survey;

    if (!subject->is_mute && survey->text_owner != subject) {
        survey_close_text(survey);
        survey->text_mark = pack_begin(&survey->text, subject->path);
        survey->text_owner = subject;
    }
    return !subject->is_mute;
}

void subject_text(const struct subject *subject, struct slice text)
{
    struct survey *survey = subject->survey;

    if (!text.len || !open_text(subject))
        return;
    if (survey->is_mid_line && survey->gap & GAP_SPACE)
        writer_add_byte(&survey->text, ' ');
    if (survey->is_mid_line && survey->gap & GAP_SEAM)
        writer_add(&survey->text, SLICE(TEXT_SEAM));
    writer_add(&survey->text, text);
    survey->gap = 0;
    survey->is_mid_line = true;
}

/* A style sheet may keep the white space, so all but a single space is a seam too. */
void subject_flow(const struct subject *subject, struct slice text)
{
    while (text.len && !subject->is_mute) {
        struct slice space = leading(text, SPACES);
        size_t end = space.len;

        if (space.len)
            subject->survey->gap |= slice_is(space, " ") ? GAP_SPACE : GAP_SPACE | GAP_SEAM;
        while (end < text.len && (text.ptr[end] > ' ' || !is_one_of(text.ptr[end], SPACES)))
            end++;
        subject_text(subject, slice_skip(slice_head(text, end), space.len));
        text = slice_skip(text, end);
    }
}

void subject_seam(const struct subject *subject)
{
    if (!subject->is_mute)
        subject->survey->gap |= GAP_SEAM;
}

void subject_aside(const struct subject *subject, struct slice text)
{
    struct survey *survey = subject->survey;

    if (!text.len || !open_text(subject))
        return;
    buffer_add(&survey->asides, text);
    buffer_add_byte(&survey->asides, '\n');
    if (survey->asides.len > ASIDES_BYTES)
        flush_asides(survey);
}

void subject_break(const struct subject *subject)
{
    if (subject->survey->text_owner == subject && !subject->is_mute)
        flush_asides(subject->survey);
}

/* One printable character of UTF-8, or one of Latin-1 in UTF-16. */
static bool take_printable(struct slice *bytes, bool is_wide, struct buffer *run)
{
    struct slice rest = *bytes;
    uint64_t unit = 0;
    uint32_t code = 0;

    if (is_wide ? !slice_take_le(&rest, 2, &unit) || unit > UINT8_MAX : !utf8_take(&rest, &code))
        return false;
    code |= (uint32_t)unit;
    if (unicode_is_control(code))
        return false;
    utf8_add(run, code);
    *bytes = rest;
    return true;
}

static void add_runs(const struct subject *subject, struct slice bytes, bool is_wide)
{
    AUTO_BUFFER struct buffer run = buffer_new(bytes.len + 1);

    for (; bytes.len; bytes = slice_skip(bytes, 1)) {
        buffer_clear(&run);
        while (take_printable(&bytes, is_wide, &run))
            continue;
        if (run.len >= SHORTEST_STRING)
            subject_aside(subject, buffer_slice(&run));
    }
}

void subject_strings(const struct subject *subject, struct slice bytes)
{
    if (utf8_valid(bytes) && slice_find(bytes, SLICE("\0")) == SLICE_NOWHERE) {
        subject_aside(subject, bytes);
        return;
    }
    add_runs(subject, bytes, false);
    add_runs(subject, bytes, true);
}

void inner_free(struct inner *inner)
{
    if (inner->subject.survey)
        survey_close_text(inner->subject.survey);
    if (inner->mapping.len)
        munmap((void *)inner->mapping.ptr, inner->mapping.len);
    buffer_free(&inner->path);
}

static bool write_member(void *writer, struct slice bytes, struct error *err)
{
    writer_add(writer, bytes);
    return !((struct writer *)writer)->failure || writer_flush(writer, err);
}

/* From the file and not from memory, so that a member may be larger than the worker's cap. */
static bool map_last_member(struct writer *members, uint64_t start, struct inner *inner,
                            struct error *err)
{
    uint64_t lead = start % (uint64_t)getpagesize(), len = writer_position(members) - start + lead;

    inner->subject.bytes = SLICE("");
    if (len == lead)
        return true;
    if (!writer_flush(members, err))
        return false;
    void *mapping = mmap(NULL, len, PROT_READ, MAP_PRIVATE, members->fd, (off_t)(start - lead));

    if (mapping == MAP_FAILED)
        return fail_errno(err, "map an unpacked member");
    inner->mapping = slice_of(mapping, len);
    inner->subject.bytes = slice_skip(inner->mapping, lead);
    return true;
}

bool inner_unpack(const struct subject *outer, struct slice name, extract_fn *extract, void *source,
                  struct inner *out, struct error *err)
{
    struct writer *members = &outer->survey->members;

    out->path = buffer_new(outer->path.len + name.len + 2);
    buffer_add(&out->path, outer->path);
    buffer_add_byte(&out->path, '/');
    buffer_add(&out->path, name);
    if (!buffer_ok(&out->path, err))
        return false;
    out->subject = *outer;
    out->subject.path = buffer_slice(&out->path);
    out->subject.format = NULL;
    out->subject.depth++;
    out->subject.member = ++outer->survey->member_count;
    struct pack_mark mark = pack_begin(members, out->subject.path);
    bool is_whole = extract(source, write_member, members, err);

    pack_end(members, mark);
    return is_whole && map_last_member(members, mark.bytes, out, err);
}

bool extract_bytes(void *bytes, sink_fn *sink, void *context, struct error *err)
{
    return sink(context, *(struct slice *)bytes, err);
}

bool extract_zip_entry(void *entry, sink_fn *sink, void *context, struct error *err)
{
    return zip_extract(entry, sink, context, err);
}
