/* A WebDAV server, and the requests that it shares with its subclass for Nextcloud. */
#pragma once

#include "destinations/hoist-destination.h"

#define HOIST_TYPE_WEBDAV (hoist_webdav_get_type ())
GType hoist_webdav_get_type (void);

typedef struct
{
  HoistDestination parent_instance;

  char *root;                       /* escaped, with its last slash */
  _Atomic gboolean is_mod_dav;      /* Apache's own, and not a program behind it */
  _Atomic gboolean has_tls_gateway; /* so the server itself knows only http addresses */
} HoistWebdav;

typedef struct
{
  HoistDestinationClass parent_class;
} HoistWebdavClass;

#define HOIST_WEBDAV(object) (G_TYPE_CHECK_INSTANCE_CAST (object, HOIST_TYPE_WEBDAV, HoistWebdav))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistWebdav, g_object_unref)

gboolean hoist_webdav_open_transport (HoistWebdav *self, const HoistConfig *config, GError **error);

/* Refuses a name that is too long, or has a control character. */
gboolean hoist_webdav_check_name (const char *name, int max_bytes, GError **error);
/* With a NULL name, the folder's own, which ends in a slash. */
char *hoist_webdav_get_url (HoistDestination *destination, const HoistTarget *target);

/* For anything but GET: a web page in answer is an error. */
HoistReply *hoist_webdav_send (HoistWebdav *self,
                               HoistRequest request,
                               GCancellable *cancellable,
                               GError **error);
/* hoist_reply_check(), with what WebDAV and SabreDAV add to a status. Not for a PROPFIND's 207. */
gboolean hoist_webdav_check_reply (const HoistReply *reply, GError **error);
/* What is directly inside the folder at @url, as HoistRemotes. */
GPtrArray *
hoist_webdav_list (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error);
/* @found_at, if given, gets the URL after redirects. */
HoistRemote *hoist_webdav_stat (
  HoistWebdav *self, const char *url, char **found_at, GCancellable *cancellable, GError **error);
/* Succeeds if nothing is there. */
gboolean
hoist_webdav_delete (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error);

/* Headers that ask the server to keep the target's modification time. */
SoupMessageHeaders *hoist_webdav_new_headers (const HoistTarget *target);
/* Adds to @headers. Returns only a successful reply. */
HoistReply *hoist_webdav_put (HoistWebdav *self,
                              const HoistTarget *target,
                              SoupMessageHeaders *headers,
                              HoistBody *body,
                              GCancellable *cancellable,
                              GError **error);
/* Moves @url to the target, but never over a folder. Adds to @headers. Returns any reply. */
HoistReply *hoist_webdav_move (HoistWebdav *self,
                               const char *url,
                               const HoistTarget *target,
                               SoupMessageHeaders *headers,
                               GCancellable *cancellable,
                               GError **error);
/* hoist_webdav_check_reply() for a request that was to create the target. */
gboolean hoist_webdav_check_written (HoistWebdav *self,
                                     const HoistReply *reply,
                                     const HoistTarget *target,
                                     GCancellable *cancellable,
                                     GError **error);
