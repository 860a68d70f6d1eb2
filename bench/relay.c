/* A loopback TCP relay that behaves like a distant link: a round trip, another one to connect, an
 * uplink that all connections share, and Linux's default bound on each connection's window.
 *
 *   relay PORT SERVER_PORT ROUND_TRIP_MS BYTES_A_SECOND
 *
 * Says when it is ready, and runs until standard input ends. Then prints how many plain HTTP
 * requests it carried, followed by how many were unanswered at each tenth of a second. */
#include <arpa/inet.h>
#include <errno.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#define WINDOW (4 * 1024 * 1024)
#define MAX_CHUNK (256 * 1024)
#define SEGMENT 1460
#define SLOW_RATE 10e6
#define LINK_BUFFER_US (20 * G_TIME_SPAN_MILLISECOND)
#define SAMPLE_US (100 * G_TIME_SPAN_MILLISECOND)

/* An empty chunk is the end of the stream. */
typedef struct
{
  gint64 due;
  gsize size, written;
  char data[];
} Chunk;

/* A socket, and what has been read from it and is on its way to the other one. */
typedef struct
{
  int fd;
  gboolean readable, writable, ended;
  GQueue chunks;
  gsize held;
} End;

typedef struct
{
  End client, server;
  gint64 connected;
  gboolean unanswered;
} Connection;

static gint64 round_trip_us;
static double rate;
static double link_free_at;
static int poller;
static GQueue connections;
static guint n_requests;

static struct sockaddr_in
loopback (guint16 port)
{
  return (struct sockaddr_in){ .sin_family = AF_INET,
                               .sin_port = htons (port),
                               .sin_addr.s_addr = htonl (INADDR_LOOPBACK) };
}

static void
set_option (int fd, int level, int name, int value)
{
  setsockopt (fd, level, name, &value, sizeof value);
}

static void
watch (End *end, int fd, guint32 events)
{
  end->fd = fd;
  epoll_ctl (poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){ events, { .ptr = end } });
}

static void
accept_all (End *listener, guint16 server_port, gint64 now)
{
  struct sockaddr_in address = loopback (server_port);
  int client;

  while ((client = accept4 (listener->fd, NULL, NULL, SOCK_NONBLOCK)) >= 0)
    {
      Connection *connection = g_new0 (Connection, 1);
      int server = socket (AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

      set_option (client, IPPROTO_TCP, TCP_NODELAY, 1);
      set_option (server, IPPROTO_TCP, TCP_NODELAY, 1);
      if (connect (server, &address, sizeof address) < 0 && errno != EINPROGRESS)
        g_error ("connect: %s", g_strerror (errno));
      connection->connected = now + round_trip_us;
      watch (&connection->client, client, EPOLLIN | EPOLLOUT | EPOLLET);
      watch (&connection->server, server, EPOLLIN | EPOLLOUT | EPOLLET);
      g_queue_push_head (&connections, connection);
    }
  listener->readable = FALSE;
}

static Chunk *
receive (End *end, gsize most, gint64 now)
{
  static char buffer[MAX_CHUNK];
  Chunk *chunk;
  gssize size;

  /* What has been read spends half of a round trip here, and its acknowledgement the other. */
  if (!end->readable || end->ended || end->held >= WINDOW / 2)
    return NULL;
  size = recv (end->fd, buffer, most, 0);
  if (size < 0 && errno == EAGAIN)
    {
      end->readable = FALSE;
      return NULL;
    }

  size = MAX (size, 0);
  chunk = g_malloc (sizeof *chunk + size);
  *chunk = (Chunk){ .due = now + round_trip_us / 2, .size = size };
  memcpy (chunk->data, buffer, size);
  end->ended = size == 0;
  end->held += size;
  g_queue_push_tail (&end->chunks, chunk);
  return chunk;
}

static gboolean
starts_request (const Chunk *chunk)
{
  gsize length = 0;

  while (length < chunk->size && g_ascii_isupper (chunk->data[length]))
    length++;
  return length >= 3 && length + 2 <= chunk->size && memcmp (chunk->data + length, " /", 2) == 0;
}

static gboolean
take_turn_on_uplink (Connection *connection, gint64 now)
{
  Chunk *chunk;

  if (now < connection->connected || link_free_at > (double) (now + LINK_BUFFER_US))
    return FALSE;
  chunk = receive (&connection->client, (gsize) CLAMP (rate / 1000, SEGMENT, MAX_CHUNK), now);
  if (chunk == NULL)
    return FALSE;

  link_free_at = MAX (link_free_at, (double) now) + (double) chunk->size * G_USEC_PER_SEC / rate;
  chunk->due = (gint64) link_free_at + round_trip_us / 2;
  if (starts_request (chunk))
    {
      n_requests++;
      connection->unanswered = TRUE;
    }
  return TRUE;
}

/* A connection that has had its turn goes to the back. */
static void
share_uplink (gint64 now)
{
  for (GList *link = connections.head, *next; link != NULL; link = next)
    {
      next = link->next;
      if (!take_turn_on_uplink (link->data, now))
        continue;
      g_queue_unlink (&connections, link);
      g_queue_push_tail_link (&connections, link);
      next = next != NULL ? next : link;
    }
}

/* Returns whether anything arrived. */
static gboolean
deliver (End *from, End *to, gint64 now)
{
  gboolean arrived = FALSE;
  Chunk *chunk;

  while (to->writable && (chunk = g_queue_peek_head (&from->chunks)) != NULL && chunk->due <= now)
    {
      gssize size =
        send (to->fd, chunk->data + chunk->written, chunk->size - chunk->written, MSG_NOSIGNAL);

      if (size < 0 && errno == EAGAIN)
        to->writable = FALSE;
      else
        chunk->written = size < 0 ? chunk->size : chunk->written + size;
      if (chunk->written < chunk->size)
        continue;
      if (chunk->size == 0)
        shutdown (to->fd, SHUT_WR);
      from->held -= chunk->size;
      g_free (g_queue_pop_head (&from->chunks));
      arrived = TRUE;
    }
  return arrived;
}

/* Returns how many connections wait for an answer. */
static guint
serve_connections (gint64 now)
{
  guint unanswered = 0;

  share_uplink (now);
  for (GList *link = connections.head, *next; link != NULL; link = next)
    {
      Connection *connection = link->data;
      End *client = &connection->client;
      End *server = &connection->server;

      next = link->next;
      deliver (client, server, now);
      while (receive (server, MAX_CHUNK, now) != NULL)
        continue;
      if (deliver (server, client, now))
        connection->unanswered = FALSE;
      unanswered += connection->unanswered;

      if (client->ended && server->ended && client->chunks.length + server->chunks.length == 0)
        {
          close (client->fd);
          close (server->fd);
          g_free (connection);
          g_queue_delete_link (&connections, link);
        }
    }
  return unanswered;
}

static int
listen_on_loopback (guint16 port)
{
  struct sockaddr_in address = loopback (port);
  int fd = socket (AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

  /* Loopback's large segments would make the kernel buffer seconds of a slow link. */
  if (rate < SLOW_RATE)
    {
      set_option (fd, IPPROTO_TCP, TCP_MAXSEG, SEGMENT);
      set_option (fd, SOL_SOCKET, SO_RCVBUF, 16 * SEGMENT);
    }
  set_option (fd, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind (fd, &address, sizeof address) < 0 || listen (fd, 1024) < 0)
    g_error ("listen: %s", g_strerror (errno));
  g_print ("ready\n");
  return fd;
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) samples = g_string_new (NULL);
  End listener = { 0 };
  End input = { 0 };
  gint64 next_sample = 0;
  guint16 server_port;

  if (argc != 5)
    {
      g_printerr ("Usage: relay PORT SERVER_PORT ROUND_TRIP_MS BYTES_A_SECOND\n");
      return 2;
    }
  server_port = g_ascii_strtoull (argv[2], NULL, 10);
  round_trip_us = g_ascii_strtoll (argv[3], NULL, 10) * G_TIME_SPAN_MILLISECOND;
  rate = g_ascii_strtod (argv[4], NULL);

  poller = epoll_create1 (0);
  watch (&listener, listen_on_loopback (g_ascii_strtoull (argv[1], NULL, 10)), EPOLLIN);
  watch (&input, STDIN_FILENO, EPOLLIN);

  while (!input.readable)
    {
      struct epoll_event events[1024];
      int n_events = epoll_wait (poller, events, G_N_ELEMENTS (events), 0);
      gint64 now = g_get_monotonic_time ();
      guint unanswered;

      for (int i = 0; i < n_events; i++)
        {
          End *end = events[i].data.ptr;

          end->readable |= (events[i].events & ~EPOLLOUT) != 0;
          end->writable |= (events[i].events & ~EPOLLIN) != 0;
        }
      if (listener.readable)
        accept_all (&listener, server_port, now);
      unanswered = serve_connections (now);
      if (n_requests > 0 && now >= next_sample)
        {
          g_string_append_printf (samples, " %u", unanswered);
          next_sample = now + SAMPLE_US;
        }
      /* A fixed beat takes less from the programs being measured than waking for each packet. */
      g_usleep (400);
    }

  g_print ("%u%s\n", n_requests, samples->str);
  return 0;
}
