#include "config.h"

#include "transport/hoist-transport.h"

#include <glib/gi18n.h>
#include <sys/resource.h>

#include "transport/hoist-body-private.h"
#include "transport/hoist-exchange.h"
#include "transport/hoist-reply-private.h"
#include "transport/hoist-sign-in.h"

#define MAX_ATTEMPTS 10
/* A busy lane holds four descriptors, and the usual soft limit is 1,024. */
#define WANTED_DESCRIPTORS 8192

struct _HoistTransport
{
  GObject parent_instance;

  GUri *origin;
  gboolean is_local;
  gboolean allow_plain_http;
  HoistPool *local_pool;
  HoistPool *remote_pool;
  HoistTrust *trust;
  HoistSignIn *sign_in; /* may be NULL */
  _Atomic gboolean was_reached;
  HoistRequestObserver observer;
  gpointer observer_data;

  GMutex mutex;
  SoupCookieJar *cookies; /* may be NULL */
};

G_DEFINE_FINAL_TYPE (HoistTransport, hoist_transport, G_TYPE_OBJECT)

/* A request on its way through challenges and redirects. */
typedef struct
{
  const HoistRequest *request;
  GCancellable *cancellable;
  GUri *uri;
  HoistSignInTurn turn;
  gboolean uses_store;
  gboolean needs_new_connection;
  gboolean was_diverted; /* to another name */
} Delivery;

static void
hoist_transport_finalize (GObject *object)
{
  HoistTransport *self = HOIST_TRANSPORT (object);

  hoist_pool_free (self->local_pool);
  hoist_pool_free (self->remote_pool);
  g_clear_pointer (&self->origin, g_uri_unref);
  g_clear_pointer (&self->trust, hoist_trust_free);
  g_clear_pointer (&self->sign_in, hoist_sign_in_free);
  g_clear_object (&self->cookies);
  g_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (hoist_transport_parent_class)->finalize (object);
}

static void
hoist_transport_class_init (HoistTransportClass *klass)
{
  struct rlimit limit;

  G_OBJECT_CLASS (klass)->finalize = hoist_transport_finalize;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS)
    {
      limit.rlim_cur = MIN (limit.rlim_max, WANTED_DESCRIPTORS);
      setrlimit (RLIMIT_NOFILE, &limit);
    }
}

static void
hoist_transport_init (HoistTransport *self)
{
  self->local_pool = hoist_pool_new (FALSE);
  self->remote_pool = hoist_pool_new (TRUE);
  g_mutex_init (&self->mutex);
}

static gboolean
is_plain (GUri *uri)
{
  return g_str_equal (g_uri_get_scheme (uri), "http");
}

static GUri *
parse_url (GUri *base, const char *url, GError **error)
{
  g_autoptr (GUri) uri =
    url != NULL ? g_uri_parse_relative (base, url, SOUP_HTTP_URI_FLAGS, NULL) : NULL;

  if (uri != NULL && (is_plain (uri) || g_str_equal (g_uri_get_scheme (uri), "https")) &&
      g_uri_get_host (uri) != NULL && *g_uri_get_host (uri) != '\0')
    return g_steal_pointer (&uri);

  return HOIST_FAIL_NULL (error, HOIST_ERROR_SETUP,
                          _ ("The address is not a valid http or https address. Correct it."));
}

gboolean
hoist_uri_same_origin (GUri *a, GUri *b)
{
  return g_str_equal (g_uri_get_scheme (a), g_uri_get_scheme (b)) &&
         g_uri_get_port (a) == g_uri_get_port (b) && g_uri_get_host (a) != NULL &&
         g_uri_get_host (b) != NULL &&
         g_ascii_strcasecmp (g_uri_get_host (a), g_uri_get_host (b)) == 0;
}

gboolean
hoist_host_is_loopback (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);
  const char *dot = strrchr (host, '.');

  /* GLib resolves every name under localhost by itself. */
  return address != NULL ? g_inet_address_get_is_loopback (address)
                         : g_ascii_strcasecmp (dot != NULL ? dot + 1 : host, "localhost") == 0;
}

HoistTransport *
hoist_transport_new (const HoistTransportOptions *options, GError **error)
{
  g_autoptr (HoistTransport) self = g_object_new (HOIST_TYPE_TRANSPORT, NULL);

  self->origin = parse_url (NULL, options->origin, error);
  if (self->origin == NULL)
    return NULL;

  self->trust = hoist_trust_new (options->ca_file, options->pinned_fingerprint, error);
  if (self->trust == NULL)
    return NULL;

  self->is_local = hoist_host_is_loopback (g_uri_get_host (self->origin));
  self->allow_plain_http = options->allow_plain_http;
  if (options->user != NULL && options->password != NULL)
    self->sign_in = hoist_sign_in_new (options->user, options->password, !is_plain (self->origin));
  if (options->keep_cookies)
    self->cookies = soup_cookie_jar_new ();
  return g_steal_pointer (&self);
}

void
hoist_transport_set_observer (HoistTransport *self,
                              HoistRequestObserver observer,
                              gpointer user_data)
{
  self->observer = observer;
  self->observer_data = user_data;
}

void
hoist_transport_close_idle (HoistTransport *self)
{
  hoist_pool_close_idle (self->local_pool);
  hoist_pool_close_idle (self->remote_pool);
}

/* What is meant for this computer must not leave it through a proxy. */
static HoistPool *
choose_pool (HoistTransport *self, GUri *uri)
{
  gboolean is_local = hoist_uri_same_origin (uri, self->origin)
                        ? self->is_local
                        : hoist_host_is_loopback (g_uri_get_host (uri));

  return is_local ? self->local_pool : self->remote_pool;
}

static void
copy_header (const char *name, const char *value, gpointer headers)
{
  soup_message_headers_append (headers, name, value);
}

static void
add_cookies (HoistTransport *self, SoupMessage *message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *value =
    soup_cookie_jar_get_cookies (self->cookies, soup_message_get_uri (message), TRUE);

  if (value != NULL)
    soup_message_headers_append (soup_message_get_request_headers (message), "Cookie", value);
}

static void
store_cookies (HoistTransport *self, SoupMessage *message)
{
  g_autoptr (GSList) cookies = soup_cookies_from_response (message);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  for (GSList *link = cookies; link != NULL; link = link->next)
    soup_cookie_jar_add_cookie_full (self->cookies, link->data, soup_message_get_uri (message),
                                     NULL);
}

static void
report (HoistTransport *self, const HoistExchange *exchange)
{
  self->was_reached = TRUE;
  if (self->observer != NULL && exchange->started_at != 0)
    self->observer (g_get_monotonic_time () - exchange->started_at,
                    hoist_body_get_length (exchange->request->body), self->observer_data);
}

/* Sets @again if the failure is one that a new connection may mend, and resending is harmless. */
static HoistReply *
send_message (
  HoistTransport *self, Delivery *delivery, SoupMessage *message, gboolean *again, GError **error)
{
  HoistExchange exchange = {
    .pool = choose_pool (self, delivery->uri),
    .trust = self->trust,
    .request = delivery->request,
    .message = message,
    .uses_store = delivery->uses_store,
    .distrusts_web = delivery->was_diverted || delivery->request->flags & HOIST_REQUEST_NO_WEB_PAGE,
    .was_reached = self->was_reached,
  };
  HoistReply *reply;

  if (delivery->needs_new_connection)
    soup_message_add_flags (message, SOUP_MESSAGE_NEW_CONNECTION);
  reply = hoist_exchange_run (&exchange, delivery->cancellable, error);

  if (reply != NULL)
    report (self, &exchange);
  else if (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_CERTIFICATE))
    *again = delivery->uses_store = !exchange.uses_store;
  else if (delivery->request->flags & HOIST_REQUEST_REPEATABLE)
    *again = exchange.found_lane_dead;
  delivery->needs_new_connection = *again;
  return reply;
}

static gboolean
check_private (HoistTransport *self, GUri *uri, GError **error)
{
  if (!hoist_uri_same_origin (uri, self->origin))
    return HOIST_FAIL (
      error, HOIST_ERROR_SETUP,
      _ ("The sign-in would go to “%s”, which is not this destination’s server. Check "
         "the address."),
      g_uri_get_host (uri));

  if (!is_plain (uri) || self->allow_plain_http || self->is_local)
    return TRUE;

  return HOIST_FAIL (
    error, HOIST_ERROR_PLAIN_HTTP,
    _ ("The sign-in would travel to “%s” unencrypted. Use an https address, or allow "
       "plain HTTP for this destination."),
    g_uri_get_host (uri));
}

static HoistReply *
attempt (HoistTransport *self, Delivery *delivery, gboolean *again, GError **error)
{
  const HoistRequest *request = delivery->request;
  gboolean is_own = hoist_uri_same_origin (delivery->uri, self->origin);
  gboolean signs_in = is_own && self->sign_in != NULL;
  gboolean has_cookies =
    is_own && self->cookies != NULL && !(request->flags & HOIST_REQUEST_NO_COOKIES);
  gboolean is_large = hoist_body_get_length (request->body) > HOIST_SMALL_FILE_SIZE;
  g_autoptr (SoupMessage) message = soup_message_new_from_uri (request->method, delivery->uri);
  HoistReply *reply;

  if ((signs_in || request->flags & HOIST_REQUEST_SECRET) &&
      !check_private (self, delivery->uri, error))
    return NULL;

  if (request->headers != NULL)
    soup_message_headers_foreach (request->headers, copy_header,
                                  soup_message_get_request_headers (message));
  if (signs_in && !hoist_sign_in_begin (self->sign_in, &delivery->turn, message, is_large,
                                        delivery->cancellable, error))
    return NULL;
  if (has_cookies)
    add_cookies (self, message);

  reply = send_message (self, delivery, message, again, error);

  if (has_cookies && reply != NULL)
    store_cookies (self, message);
  if (signs_in && hoist_sign_in_end (self->sign_in, &delivery->turn, message, reply))
    *again = TRUE;
  return reply;
}

static gboolean
have_same_name (GUri *a, GUri *b)
{
  g_autofree char *name_a = g_path_get_basename (g_uri_get_path (a));
  g_autofree char *name_b = g_path_get_basename (g_uri_get_path (b));
  g_autofree char *plain_a = g_uri_unescape_string (name_a, NULL);
  g_autofree char *plain_b = g_uri_unescape_string (name_b, NULL);

  return plain_a != NULL && g_strcmp0 (plain_a, plain_b) == 0;
}

static gboolean
is_redirect (const HoistReply *reply)
{
  return SOUP_STATUS_IS_REDIRECTION (reply->status) &&
         soup_message_headers_get_one (reply->headers, "Location") != NULL;
}

/* A thing that has moved keeps its name. A passing redirect to another name is how servers send
 * people to their login page, and a file must never be stored under one. */
static gboolean
follow_redirect (Delivery *delivery, const HoistReply *reply, GError **error)
{
  g_autoptr (GUri) next =
    parse_url (delivery->uri, soup_message_headers_get_one (reply->headers, "Location"), NULL);
  gboolean is_permanent = reply->status == SOUP_STATUS_MOVED_PERMANENTLY ||
                          reply->status == SOUP_STATUS_PERMANENT_REDIRECT;
  gboolean keeps_name;

  if (next == NULL)
    return hoist_reply_check (reply, error);

  keeps_name = have_same_name (delivery->uri, next);
  if (!hoist_uri_same_origin (delivery->uri, next) && (keeps_name || is_permanent))
    {
      g_autofree char *url = hoist_uri_to_safe_string (next);
      g_autofree char *message = g_strdup_printf (
        _ ("The server redirects to %s. If you trust that address, use it for the destination."),
        url);

      return hoist_reply_fail (reply, HOIST_ERROR_SETUP, message, error);
    }

  if (!keeps_name && (!hoist_uri_same_origin (delivery->uri, next) ||
                      g_str_equal (delivery->request->method, "PUT") ||
                      (!is_permanent && reply->status != SOUP_STATUS_TEMPORARY_REDIRECT)))
    return hoist_reply_fail_login_page (reply, error);

  delivery->was_diverted = delivery->was_diverted || !keeps_name;
  g_uri_unref (delivery->uri);
  delivery->uri = g_steal_pointer (&next);
  return TRUE;
}

static HoistReply *
deliver (HoistTransport *self, Delivery *delivery, GError **error)
{
  for (int attempts = 1;; attempts++)
    {
      gboolean again = FALSE;
      g_autoptr (GError) cause = NULL;
      g_autoptr (HoistReply) reply = attempt (self, delivery, &again, &cause);

      if (delivery->request->body != NULL && !(reply && SOUP_STATUS_IS_SUCCESSFUL (reply->status)))
        hoist_body_set_sent (delivery->request->body, 0);

      if (again && attempts < MAX_ATTEMPTS)
        continue;
      if (reply == NULL)
        g_propagate_error (error, g_steal_pointer (&cause));
      if (reply == NULL || !is_redirect (reply) ||
          delivery->request->flags & HOIST_REQUEST_NO_REDIRECT)
        return g_steal_pointer (&reply);

      if (attempts >= MAX_ATTEMPTS)
        {
          hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                            _ ("The server redirects in circles. Check the address."), error);
          return NULL;
        }
      if (!follow_redirect (delivery, reply, error))
        return NULL;
    }
}

HoistReply *
hoist_transport_send (HoistTransport *self,
                      const HoistRequest *request,
                      GCancellable *cancellable,
                      GError **error)
{
  Delivery delivery = { .request = request, .cancellable = cancellable };
  HoistReply *reply;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  delivery.uri = parse_url (NULL, request->url, error);
  if (delivery.uri == NULL)
    return NULL;

  reply = deliver (self, &delivery, error);
  g_uri_unref (delivery.uri);
  return reply;
}
