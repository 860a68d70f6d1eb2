/* Stays with an uploader until it has finished, or until waiting any longer makes no sense. */
#pragma once

#include "cli/hoist-arguments.h"

/* Whether it finished. Otherwise the user has been told why not. --on-conflict also settles the
 * conflicts of earlier runs. */
gboolean hoist_watch (HoistUploader *uploader, const HoistArguments *arguments);

HoistUploader *hoist_cli_open_uploader (const HoistArguments *arguments);
void hoist_cli_close_uploader (HoistUploader *uploader);
/* Ask after closing. With nothing sent, a notice means that the journal could not be used, so that
 * an empty list proves nothing. */
gboolean hoist_cli_gave_notice (HoistUploader *uploader);

/* HoistDropSummary. A journal that cannot be read gives a notice, and an empty list. */
GPtrArray *hoist_cli_list_drops (HoistUploader *uploader);
