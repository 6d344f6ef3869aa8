/* The collect worker: turns whatever holds a job's files into one stream of plain files. */
#include "validators/collect/archive.h"
#include "validators/collect/ext4.h"
#include "validators/collect/folder.h"
#include "validators/collect/listing.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/xml/reader.h"

static bool prepare(void **state, struct error *err)
{
    (void)state;
    xml_prepare();
    ext4_prepare();
    return tar_prepare(err);
}

int main(void)
{
    static const struct operation operations[] = {
        {"folder", collect_folder},
        {"tar", collect_tar},
        {"zip", collect_zip},
        {"archive", collect_archive},
        {"ext4", collect_ext4},
        {"listing", read_listing},
        {0},
    };
    static const struct worker worker = {
        {.grants = GRANT_FOLDER}, prepare, .operations = operations};

    return worker_main(&worker);
}
