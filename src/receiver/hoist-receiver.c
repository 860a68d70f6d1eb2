#include "config.h"

#include "receiver/hoist-receiver.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "receiver/hoist-routes.h"

struct _HoistReceiver
{
  HoistRoutes *routes; /* once the thread runs, it alone changes these */
  GSocket *socket;
  guint port;
  GMainContext *context;
  GThread *thread;
  _Atomic gboolean is_stopping;
};

static gboolean
on_idle_over (GSocket *socket, GIOCondition condition, gpointer user_data)
{
  /* Anything but the next request. A reset can show as an error alone. */
  if (condition != G_IO_IN)
    g_socket_close (socket, NULL);
  return G_SOURCE_REMOVE;
}

/* libsoup 3.2 would hold on to the socket of a connection that ends while it is idle. This looks
 * before libsoup does, as the socket must not be closed under a request. */
static void
on_request_finished (SoupServer *server, SoupServerMessage *message, gpointer user_data)
{
  GSocket *socket =
    g_object_get_data (G_OBJECT (soup_server_message_get_remote_address (message)), "socket");
  g_autoptr (GSource) source = g_socket_create_source (socket, G_IO_IN | POLLRDHUP, NULL);

  g_source_set_priority (source, G_PRIORITY_HIGH);
  g_source_set_callback (source, G_SOURCE_FUNC (on_idle_over), NULL, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());
}

static gboolean
on_incoming (GSocket *listening, GIOCondition condition, gpointer server)
{
  g_autoptr (GSocket) socket = g_socket_accept (listening, NULL, NULL);
  g_autoptr (GSocketAddress) local = socket ? g_socket_get_local_address (socket, NULL) : NULL;
  g_autoptr (GSocketAddress) remote = socket ? g_socket_get_remote_address (socket, NULL) : NULL;

  if (socket == NULL)
    g_usleep (10 * G_TIME_SPAN_MILLISECOND); /* out of descriptors, for now */
  else if (local != NULL && remote != NULL)
    {
      g_autoptr (GSocketConnection) stream = g_socket_connection_factory_create_connection (socket);

      g_object_set_data (G_OBJECT (remote), "socket", socket);
      g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
      soup_server_accept_iostream (server, G_IO_STREAM (stream), local, remote, NULL);
    }
  return G_SOURCE_CONTINUE;
}

static gpointer
serve (gpointer data)
{
  HoistReceiver *self = data;
  GMainContext *context = self->context;
  g_autoptr (GMainContext) never_run = g_main_context_new ();
  g_autoptr (GSource) incoming = g_socket_create_source (self->socket, G_IO_IN, NULL);
  SoupServer *server = soup_server_new (NULL, NULL);

  hoist_routes_attach (self->routes, server);
  g_signal_connect (server, "request-finished", G_CALLBACK (on_request_finished), NULL);

  /* libsoup's own listener stops for good at the first failure, and in 3.2 leaks each socket. It
   * has to exist all the same, or no connection is kept alive. */
  g_main_context_push_thread_default (never_run);
  soup_server_listen_socket (server, self->socket, 0, NULL);
  g_main_context_pop_thread_default (never_run);
  g_source_set_callback (incoming, G_SOURCE_FUNC (on_incoming), server, NULL);
  g_source_attach (incoming, context);

  g_main_context_push_thread_default (context);
  while (!self->is_stopping)
    g_main_context_iteration (context, TRUE);

  g_source_destroy (incoming);
  soup_server_disconnect (server);
  while (self->routes->n_committing > 0 || g_main_context_pending (context))
    g_main_context_iteration (context, self->routes->n_committing > 0);
  g_object_unref (server);
  g_main_context_pop_thread_default (context);
  return NULL;
}

static gboolean
listen_on_loopback (HoistReceiver *self, GError **error)
{
  g_autoptr (GSocketAddress) wanted = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  self->socket =
    g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
  if (self->socket == NULL)
    return FALSE;

  g_socket_set_blocking (self->socket, FALSE);
  /* GLib's backlog of 10 would make a burst of connections wait a second. */
  g_socket_set_listen_backlog (self->socket, SOMAXCONN);
  if (g_socket_bind (self->socket, wanted, FALSE, error) && g_socket_listen (self->socket, error))
    bound = g_socket_get_local_address (self->socket, error);
  if (bound != NULL)
    self->port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
  return bound != NULL;
}

HoistReceiver *
hoist_receiver_start (const char *folder, gboolean rehearse, GError **error)
{
  g_autoptr (HoistReceiver) self = g_new0 (HoistReceiver, 1);

  self->context = g_main_context_new ();
  self->routes = hoist_routes_new (folder, rehearse, error);
  if (self->routes == NULL || !listen_on_loopback (self, error))
    return NULL;

  self->thread = g_thread_new ("receiver", serve, self);
  return g_steal_pointer (&self);
}

void
hoist_receiver_stop (HoistReceiver *self)
{
  self->is_stopping = TRUE;
  g_main_context_wakeup (self->context);
  g_clear_pointer (&self->thread, g_thread_join);

  g_main_context_unref (self->context);
  g_clear_object (&self->socket);
  g_clear_pointer (&self->routes, hoist_routes_free);
  g_free (self);
}

GBytes *
hoist_receiver_get_profile (HoistReceiver *self)
{
  return hoist_routes_get_profile (self->port);
}

const char *
hoist_receiver_get_token (HoistReceiver *self)
{
  return self->routes->token;
}
