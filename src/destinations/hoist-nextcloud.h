/* Nextcloud: WebDAV with chunked uploads, hashes and rules for names. */
#pragma once

#include "destinations/hoist-webdav-private.h"

/* Its config's URL is the server's own, or one that hoist_nextcloud_is_dav_url() knows. Connecting
 * fails with HOIST_ERROR_SETUP if the server has none of Nextcloud's own interfaces. */
#define HOIST_TYPE_NEXTCLOUD (hoist_nextcloud_get_type ())
G_DECLARE_FINAL_TYPE (HoistNextcloud, hoist_nextcloud, HOIST, NEXTCLOUD, HoistWebdav)

/* Whether @url is at or below one of Nextcloud's WebDAV addresses for files. */
gboolean hoist_nextcloud_is_dav_url (const char *url);
/* The server's own address, such as "https://example.org/cloud", from either kind of URL. @rest,
 * if given, gets the path below the user's files: "" or "a/b/", still escaped. */
char *hoist_nextcloud_get_server (const char *url, char **rest);
