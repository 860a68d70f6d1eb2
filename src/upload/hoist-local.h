/* Questions to the local file system about entries. Calls block. */
#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include "upload/hoist-drop.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

/* Makes the paths of a new drop absolute and plain, and leaves out those that another one covers.
 */
void hoist_local_resolve_paths (HoistDrop *drop);

/* Only a link that was itself dropped is followed. Errors are HOIST_ERROR_UNREADABLE. */
gboolean hoist_local_stat (const HoistEntry *file, struct stat *info, GError **error);
DIR *hoist_local_open_folder (const HoistEntry *folder, GError **error);
/* The next name other than the two dots, or NULL with errno 0 at the end. */
const char *hoist_local_read_name (DIR *folder);
void hoist_local_set_error (GError **error, int code);

/* Why a name in @folder is not uploaded, or HOIST_RESULT_NONE. */
HoistResult hoist_local_get_skip (const HoistEntry *folder, const char *name, mode_t mode);
/* Whether nothing directly in @folder is to be uploaded. */
gboolean hoist_local_peek (const HoistEntry *folder, gboolean *empty, GError **error);

/* See HOIST_ORIGIN_MOUNT. */
gboolean hoist_local_is_mounted (const HoistEntry *top);
/* Fails with HOIST_ERROR_SOURCE_MISSING if the drive or folder that held @entry is gone. */
gboolean hoist_local_check_present (const HoistEntry *entry, GError **error);
/* Replaces the HOIST_ERROR_UNREADABLE in @error if that is the cause. */
void hoist_local_explain (const HoistEntry *entry, GError **error);
