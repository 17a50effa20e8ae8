/* Writing an archive with libotf2, as fast as it goes. Any failure ends the program. */
#pragma once

#include <otf2/otf2.h>

/* Opens FOLDER/traces.otf2 with its event and definition files. Any thread may get a writer, and
 * each writer holds one chunk of memory. */
OTF2_Archive *archive_create(const char *folder, uint64_t event_chunk, uint64_t locations);

void archive_close(OTF2_Archive *archive);

/* Ends the program unless a call succeeded; libotf2 has printed why. */
void must(OTF2_ErrorCode code);
