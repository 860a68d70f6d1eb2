/* The one way to send a request to a destination. Calls block, and any number of worker threads may
 * make them at once; the main context never does. */
#pragma once

#include <libsoup/soup.h>

#include "transport/hoist-body.h"
#include "transport/hoist-error.h"

#define HOIST_STATUS_TOO_MANY_REQUESTS 429

#define HOIST_TYPE_TRANSPORT (hoist_transport_get_type ())
G_DECLARE_FINAL_TYPE (HoistTransport, hoist_transport, HOIST, TRANSPORT, GObject)

/* Told of each request that got an answer, on the thread that sent it. @duration_us leaves out
 * the time taken to connect. */
typedef void (*HoistRequestObserver) (gint64 duration_us, goffset bytes_sent, gpointer user_data);

typedef struct
{
  const char *origin; /* a URL; credentials go to its origin alone */
  const char *user;   /* with @password, for Basic and Digest; may be NULL */
  const char *password;
  const char *ca_file;
  const char *pinned_fingerprint;
  gboolean allow_plain_http;
  gboolean keep_cookies;
} HoistTransportOptions;

typedef enum
{
  HOIST_REQUEST_REPEATABLE = 1 << 0,  /* sending it twice is harmless */
  HOIST_REQUEST_SECRET = 1 << 1,      /* holds a credential, so it goes to the origin only */
  HOIST_REQUEST_SLOW_REPLY = 1 << 2,  /* the server may work for minutes before it answers */
  HOIST_REQUEST_NO_REDIRECT = 1 << 3, /* the caller deals with 3xx */
  HOIST_REQUEST_LONG_REPLY = 1 << 4,  /* a listing, which gets the larger size limit */
  HOIST_REQUEST_NO_WEB_PAGE = 1 << 5, /* one in reply is a login page, and an error */
  HOIST_REQUEST_NO_COOKIES = 1 << 6,  /* none are sent or kept */
} HoistRequestFlags;

/* Takes the body of a 2xx reply piece by piece. Returning FALSE with @error set ends the request,
 * and without HOIST_REQUEST_LONG_REPLY that is the only limit on its size. */
typedef gboolean (*HoistSink) (const guint8 *data,
                               gsize length,
                               gpointer user_data,
                               GError **error);

typedef struct
{
  const char *method;
  const char *url;             /* already escaped */
  SoupMessageHeaders *headers; /* may be NULL */
  HoistBody *body;             /* may be NULL */
  HoistRequestFlags flags;
  HoistSink sink; /* without one, the reply's body is collected */
  gpointer sink_data;
} HoistRequest;

typedef struct
{
  guint status;
  SoupMessageHeaders *headers;
  GBytes *body;  /* never NULL */
  char *url;     /* where it came from, after redirects */
  char *summary; /* method, URL without query, and status: safe to show */
} HoistReply;

HoistTransport *hoist_transport_new (const HoistTransportOptions *options, GError **error);
/* Before other threads have the transport. */
void hoist_transport_set_observer (HoistTransport *self,
                                   HoistRequestObserver observer,
                                   gpointer user_data);

/* Closes the connections that are not in use. Never waits for the network. */
void hoist_transport_close_idle (HoistTransport *self);

/* Any status is a reply; an error means that there was none to trust. Redirects within the origin
 * keep method and body; one to a login page or another origin is an error. Once the password has
 * been refused, this transport never sends it again. */
HoistReply *hoist_transport_send (HoistTransport *self,
                                  const HoistRequest *request,
                                  GCancellable *cancellable,
                                  GError **error);

/* TRUE for 2xx. Otherwise sets the error that the status means on most servers, with its detail
 * and Retry-After. A destination deals with its own special cases first. */
gboolean hoist_reply_check (const HoistReply *self, GError **error);
/* Sets an error of the caller's choosing, with the reply as its detail. Returns FALSE. */
gboolean
hoist_reply_fail (const HoistReply *self, HoistErrorCode code, const char *message, GError **error);
/* The same, with the error that another status means. */
gboolean hoist_reply_fail_as (const HoistReply *self, guint status, GError **error);
/* The same, for a web page that has answered in the service's place. */
gboolean hoist_reply_fail_login_page (const HoistReply *self, GError **error);
gboolean hoist_reply_is_web_page (const HoistReply *self);
void hoist_reply_free (HoistReply *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistReply, hoist_reply_free)

GError *hoist_error_new_for_status (guint status);

/* Bytes a second over all connections of this process, or 0 for no limit. Never blocks. */
void hoist_set_rate_limit (guint64 bytes_per_second);

/* Whether two URLs, parsed with SOUP_HTTP_URI_FLAGS, have the same scheme, host and port. */
gboolean hoist_uri_same_origin (GUri *a, GUri *b);
/* Whether a name or address, without brackets, is sure to mean this computer. */
gboolean hoist_host_is_loopback (const char *host);
