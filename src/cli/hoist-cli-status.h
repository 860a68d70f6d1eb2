#pragma once

#include "upload/hoist-uploader.h"

/* Call before resuming. HOIST_PASSWORD is meant for one server: if the unfinished uploads would
 * take it to several, this tells the user, closes @uploader and returns FALSE. */
gboolean hoist_cli_check_password_reach (HoistUploader *uploader);
