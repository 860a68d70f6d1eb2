/* Recognises and removes what an upload that broke off has left on a server. Calls block. */
#pragma once

#include "upload/hoist-place.h"

gboolean hoist_abort_parts (HoistWork *work, const HoistRecord *record, GError **error);

/* What goes into the record of a file that may be left half written, to know it by later. */
char *hoist_hash_start (HoistSource *source, GError **error);
/* Whether @remote is shorter than the file that @record has begun, and starts as that did. */
gboolean hoist_is_fragment (HoistWork *work,
                            const HoistRecord *record,
                            const HoistRemote *remote,
                            gboolean *is_fragment,
                            GError **error);
