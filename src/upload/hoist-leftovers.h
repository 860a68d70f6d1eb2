/* Recognises and removes what an upload that broke off has left on a server. Calls block. */
#pragma once

#include "upload/hoist-place.h"

gboolean hoist_abort_parts (HoistWork *work, const HoistRecord *record, GError **error);

/* For the record of a file that may be left half written, to know any start of it by even when
 * the file is gone. NULL unless it is small. */
char *hoist_hash_slices (HoistSource *source);
/* Whether @remote is a start of the file that @record has begun. */
gboolean hoist_is_fragment (HoistWork *work,
                            const HoistRecord *record,
                            const HoistRemote *remote,
                            gboolean *is_fragment,
                            GError **error);
