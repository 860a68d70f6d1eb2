#include "config.h"

#include "transport/hoist-lane.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

#include "transport/hoist-sign-in.h"

#define STALL_TIMEOUT_US G_TIME_SPAN_MINUTE
#define PATROL_US (200 * G_TIME_SPAN_MILLISECOND)
/* After this long the host's next address is tried: a broken IPv6 route gives no error. */
#define CONNECT_TIMEOUT_S 8
/* What the kernel holds back has been shown as sent. */
#define MAX_UNSENT (256 * 1024)

/* A socket's own timeout would not notice a reply that drips, so a thread keeps the deadlines. It
 * sleeps while no lane is busy. */
static struct
{
  GMutex mutex;
  GCond woken;
  GQueue busy;
  gboolean is_started;
  gboolean is_parked;
} watch;

G_LOCK_DEFINE_STATIC (sockets);

gint64
hoist_get_stall_timeout (void)
{
  static gsize timeout;

  if (g_once_init_enter (&timeout))
    {
      const char *text = g_getenv ("HOIST_STALL_TIMEOUT");
      double seconds = text != NULL ? g_ascii_strtod (text, NULL) : 0;

      g_once_init_leave (&timeout, seconds >= 0.1 && seconds <= 3600
                                     ? (gsize) (seconds * G_USEC_PER_SEC)
                                     : STALL_TIMEOUT_US);
    }
  return (gint64) timeout;
}

void
hoist_lane_renew (HoistLane *self)
{
  self->deadline = g_get_monotonic_time () + hoist_get_stall_timeout ();
}

/* From any thread. */
static void
interrupt (GCancellable *cause, HoistLane *self)
{
  /* libsoup will close the connection, and the farewell of TLS cannot be cancelled. */
  G_LOCK (sockets);
  if (self->socket != NULL)
    g_socket_set_timeout (self->socket, 1);
  G_UNLOCK (sockets);

  g_cancellable_cancel (self->cancellable);
}

/* On a slow link, what was written can take longer than the timeout to leave. */
static void
credit_draining (HoistLane *self, gint64 now)
{
  gint64 deadline = self->deadline;
  gint64 renewed = now + hoist_get_stall_timeout ();
  int queued = 0;

  G_LOCK (sockets);
  if (self->socket != NULL)
    ioctl (g_socket_get_fd (self->socket), SIOCOUTQ, &queued);
  G_UNLOCK (sockets);

  if (queued < self->queued && renewed > deadline)
    atomic_compare_exchange_strong (&self->deadline, &deadline, renewed);
  self->queued = queued;
}

static gpointer
keep_deadlines (gpointer data)
{
  g_mutex_lock (&watch.mutex);
  while (TRUE)
    {
      gint64 now = g_get_monotonic_time ();

      for (GList *link = watch.busy.head; link != NULL; link = link->next)
        {
          HoistLane *lane = link->data;

          credit_draining (lane, now);
          if (now > lane->deadline && !lane->has_stalled)
            {
              lane->has_stalled = TRUE;
              interrupt (NULL, lane);
            }
        }

      watch.is_parked = g_queue_is_empty (&watch.busy);
      if (watch.is_parked)
        g_cond_wait (&watch.woken, &watch.mutex);
      else
        g_cond_wait_until (&watch.woken, &watch.mutex, now + PATROL_US);
    }
  return NULL;
}

/* Left to answer a proxy's challenge, libsoup 3.2 asks for a tunnel to the proxy itself. */
static void
sign_in_to_proxy (SoupMessage *message)
{
  GSocketAddress *address = soup_message_get_remote_address (message);
  GProxyAddress *proxy = G_IS_PROXY_ADDRESS (address) ? G_PROXY_ADDRESS (address) : NULL;
  gboolean is_in_tunnel = soup_message_get_method (message) != SOUP_METHOD_CONNECT &&
                          g_str_equal (g_uri_get_scheme (soup_message_get_uri (message)), "https");
  g_autofree char *value = NULL;

  if (proxy == NULL || is_in_tunnel || g_proxy_address_get_username (proxy) == NULL ||
      !g_str_equal (g_proxy_address_get_protocol (proxy), "http"))
    return;

  value =
    hoist_format_basic (g_proxy_address_get_username (proxy), g_proxy_address_get_password (proxy));
  soup_message_headers_replace (soup_message_get_request_headers (message), "Proxy-Authorization",
                                value);
}

static void
on_request_queued (SoupSession *session, SoupMessage *message)
{
  g_signal_connect (message, "starting", G_CALLBACK (sign_in_to_proxy), NULL);
}

HoistLane *
hoist_lane_new (gboolean use_proxy)
{
  HoistLane *self = g_new0 (HoistLane, 1);
  GPollFD unused;

  self->link.data = self;
  self->cancellable = g_cancellable_new ();
  /* Holding its descriptor saves making one for every wait. */
  g_cancellable_make_pollfd (self->cancellable, &unused);

  /* Even a blocking request adds a source to the thread's context, and would wake the main one. */
  self->context = g_main_context_new ();
  g_main_context_push_thread_default (self->context);
  self->session =
    soup_session_new_with_options ("max-conns", 1, "timeout", 0, "idle-timeout", 0, "tls-database",
                                   NULL, "user-agent", "Hoist/" PACKAGE_VERSION, NULL);
  /* A file that is read back must arrive as it is stored. */
  soup_session_remove_feature_by_type (self->session, SOUP_TYPE_CONTENT_DECODER);
  if (use_proxy)
    g_signal_connect (self->session, "request-queued", G_CALLBACK (on_request_queued), NULL);
  else
    soup_session_set_proxy_resolver (self->session, NULL);
  g_main_context_pop_thread_default (self->context);
  return self;
}

void
hoist_lane_free (HoistLane *self)
{
  hoist_lane_break (self);
  g_main_context_push_thread_default (self->context);
  g_object_unref (self->session);
  g_main_context_pop_thread_default (self->context);

  g_clear_object (&self->stream);
  g_clear_object (&self->socket);
  g_cancellable_release_fd (self->cancellable);
  g_object_unref (self->cancellable);
  g_main_context_unref (self->context);
  g_free (self);
}

void
hoist_lane_enter (HoistLane *self, GCancellable *cancellable)
{
  g_main_context_push_thread_default (self->context);
  hoist_lane_renew (self);

  g_mutex_lock (&watch.mutex);
  g_queue_push_tail_link (&watch.busy, &self->link);
  if (!watch.is_started)
    g_thread_unref (g_thread_new ("hoist-deadlines", keep_deadlines, NULL));
  else if (watch.is_parked)
    g_cond_signal (&watch.woken);
  watch.is_started = TRUE;
  g_mutex_unlock (&watch.mutex);

  if (cancellable != NULL)
    self->cancel_handler = g_cancellable_connect (cancellable, G_CALLBACK (interrupt), self, NULL);
}

void
hoist_lane_leave (HoistLane *self, GCancellable *cancellable)
{
  if (cancellable != NULL)
    g_cancellable_disconnect (cancellable, self->cancel_handler);

  g_mutex_lock (&watch.mutex);
  g_queue_unlink (&watch.busy, &self->link);
  g_mutex_unlock (&watch.mutex);

  self->idle_since = g_get_monotonic_time ();
  g_main_context_pop_thread_default (self->context);
}

void
hoist_lane_set_socket (HoistLane *self, GSocket *socket)
{
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT, NULL);

  G_LOCK (sockets);
  g_socket_set_timeout (socket, CONNECT_TIMEOUT_S); /* libsoup clears it once connected */
  g_set_object (&self->socket, socket);
  G_UNLOCK (sockets);
}

void
hoist_lane_break (HoistLane *self)
{
  if (self->socket != NULL)
    g_socket_shutdown (self->socket, TRUE, TRUE, NULL);
  g_cancellable_cancel (self->cancellable);
}
