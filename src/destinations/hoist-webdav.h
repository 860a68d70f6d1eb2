/* A WebDAV server. Nextcloud is a subclass. */
#pragma once

#include "destinations/hoist-destination.h"

#define HOIST_TYPE_WEBDAV (hoist_webdav_get_type ())
GType hoist_webdav_get_type (void);

/* Opens a HOIST_KIND_WEBDAV config whose secret has been looked up, as plain WebDAV or, if that is
 * what answers there, as Nextcloud. Use this in place of hoist_destination_open_type(). */
HoistDestination *
hoist_webdav_open (const HoistConfig *config, GCancellable *cancellable, GError **error);
