/* The names that one Nextcloud forbids. */
#pragma once

#include "destinations/hoist-xml.h"

typedef struct _HoistNextcloudNames HoistNextcloudNames;

/* From the "files" element of its capabilities. What that leaves out is as Nextcloud ships it. */
HoistNextcloudNames *hoist_nextcloud_names_new (const xmlNode *files);
void hoist_nextcloud_names_free (HoistNextcloudNames *self);
/* Fails with HOIST_ERROR_BAD_NAME. */
gboolean hoist_nextcloud_names_check (HoistNextcloudNames *self, const char *name, GError **error);
