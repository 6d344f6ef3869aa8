#include "common/confine/encodings.h"

#include <dlfcn.h>
#include <glob.h>
#include <iconv.h>
#include <link.h>

#include "common/base/names.h"
#include "common/base/path.h"
#include "common/base/slice.h"

/* The descriptor is never closed, since that would let glibc unload the converter. */
static bool hold(const char *const *names, struct error *err)
{
    for (; *names; names++)
        if ((intptr_t)iconv_open("UTF-8", *names) == -1)
            return fail(err, "iconv cannot read %s: install glibc's gconv modules", *names);
    return true;
}

static int find_folder(struct dl_phdr_info *loaded, size_t size, void *folder)
{
    (void)size;
    *(struct slice *)folder = slice_text(loaded->dlpi_name);
    return slice_strip_suffix(folder, SLICE("/UTF-16.so"));
}

/* glibc has no call that lists its converters. They lie beside one that is loaded. */
static bool hold_all(struct error *err)
{
    AUTO(globfree) glob_t files = {0};
    struct slice folder;

    if (!dl_iterate_phdr(find_folder, &folder) ||
        glob(path_format("%.*s/*.so", SLICE_ARGS(folder)).text, GLOB_NOSORT, NULL, &files) != 0)
        return fail(err, "cannot find glibc's gconv modules");
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (!dlopen(files.gl_pathv[i], RTLD_LAZY))
            return fail(err, "cannot load a converter: %s", dlerror());
    return true;
}

bool encodings_load(enum encodings which, struct error *err)
{
    if (which == ENCODINGS_NONE)
        return true;
    if (!hold(NAMES("UTF-16", "UTF-32"), err))
        return false;
    if (which == ENCODINGS_OF_OFFICE)
        return hold(NAMES("CP874", "CP932", "SHIFT_JIS", "GB2312", "GBK", "CP949", "BIG5", "CP1250",
                          "CP1251", "CP1252", "CP1253", "CP1254", "CP1255", "CP1256", "CP1257",
                          "CP1258", "MACINTOSH", "IBM437", "IBM850", "ISO-8859-1"),
                    err);
    if (which == ENCODINGS_OF_POLICY)
        return hold(NAMES("CP1250", "CP1251", "CP1252", "ISO-8859-1", "ISO-8859-15"), err);
    return which != ENCODINGS_ALL || hold_all(err);
}
