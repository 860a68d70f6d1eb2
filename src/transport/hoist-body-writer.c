#include "config.h"

#include "transport/hoist-body-writer.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "transport/hoist-body-private.h"
#include "transport/hoist-rate-limit.h"
#include "transport/hoist-reply-private.h"

#define MAX_EARLY_REPLY ((gsize) 16 * 1024)
#define EARLY_REPLY_WAIT_US G_TIME_SPAN_SECOND

typedef struct
{
  HoistLane *lane;
  HoistBody *body;
  goffset sent;
  GString *heard;
} Writer;

static void
set_corked (HoistLane *lane, gboolean corked)
{
  g_socket_set_option (lane->socket, IPPROTO_TCP, TCP_CORK, corked, NULL);
}

void
hoist_body_writer_prepare (HoistLane *lane)
{
  set_corked (lane, TRUE);
}

/* Takes what has arrived. Returns FALSE if there can be no more. */
static gboolean
hear (Writer *self)
{
  GPollableInputStream *input =
    G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (self->lane->stream));

  while (self->heard->len < MAX_EARLY_REPLY)
    {
      g_autoptr (GError) error = NULL;
      char buffer[4096];
      gssize count =
        g_pollable_input_stream_read_nonblocking (input, buffer, sizeof buffer, NULL, &error);

      if (count <= 0)
        return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
      g_string_append_len (self->heard, buffer, count);
    }
  return FALSE;
}

/* A readable socket may only mean a message of TLS itself, or an unasked "100 Continue". */
static gboolean
check_still_wanted (Writer *self, GError **error)
{
  gboolean is_open = !g_socket_condition_check (self->lane->socket, G_IO_IN) || hear (self);
  const char *end;

  while ((end = strstr (self->heard->str, "\r\n\r\n")) != NULL &&
         g_str_has_prefix (self->heard->str, "HTTP/1.1 1"))
    g_string_erase (self->heard, 0, end + 4 - self->heard->str);

  if (is_open && end == NULL)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                       "The server did not wait for the whole request");
  return FALSE;
}

static gboolean
write_all (Writer *self, const guint8 *data, gsize length, GError **error)
{
  HoistLane *lane = self->lane;
  GPollableOutputStream *output =
    G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (lane->stream));

  if (self->sent > 0 && !check_still_wanted (self, error))
    return FALSE;

  for (gsize done = 0; done < length;)
    {
      g_autoptr (GError) cause = NULL;
      gssize count = g_pollable_output_stream_write_nonblocking (output, data + done, length - done,
                                                                 lane->cancellable, &cause);

      if (count >= 0)
        {
          done += count;
          self->sent += count;
          hoist_lane_renew (lane);
          hoist_body_set_sent (self->body, self->sent);
        }
      else if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
      else if (!g_socket_condition_wait (lane->socket, G_IO_IN | G_IO_OUT, lane->cancellable,
                                         error) ||
               !check_still_wanted (self, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
write_block (Writer *self, guint8 *block, gsize length, GError **error)
{
  gboolean is_first = self->sent == 0;

  /* Waiting for the disk or for the bandwidth limit is no stall. */
  self->lane->deadline = G_MAXINT64;
  if (hoist_body_has_source (self->body))
    length = hoist_rate_limit_take (length, self->lane->cancellable);
  if (g_cancellable_set_error_if_cancelled (self->lane->cancellable, error) ||
      !hoist_body_read (self->body, self->sent, block, length, error))
    return FALSE;

  hoist_lane_renew (self->lane);
  if (!write_all (self, block, length, error))
    return FALSE;
  if (is_first)
    set_corked (self->lane, FALSE);
  return TRUE;
}

static GBytes *
join_chunks (const char *text)
{
  GString *joined = g_string_new (NULL);
  const char *line_end;

  while ((line_end = strstr (text, "\r\n")) != NULL)
    {
      gsize length = strnlen (line_end + 2, g_ascii_strtoull (text, NULL, 16));

      g_string_append_len (joined, line_end + 2, (gssize) length);
      text = line_end + 2 + length;
      text += strspn (text, "\r\n");
    }
  return g_string_free_to_bytes (joined);
}

/* Success that comes before the whole body is not believed. */
static HoistReply *
read_early_reply (Writer *self, SoupMessage *message)
{
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
  gint64 until = g_get_monotonic_time () + EARLY_REPLY_WAIT_US;
  HoistReply *reply;
  const char *body;
  guint status;

  /* Told that no more will come, a server finishes its reply and closes. */
  g_socket_shutdown (self->lane->socket, FALSE, TRUE, NULL);
  while (hear (self) && g_socket_condition_timed_wait (self->lane->socket, G_IO_IN,
                                                       MAX (until - g_get_monotonic_time (), 0),
                                                       self->lane->cancellable, NULL))
    continue;

  body = strstr (self->heard->str, "\r\n\r\n");
  if (body == NULL ||
      !soup_headers_parse_response (self->heard->str, (int) (body + 2 - self->heard->str), headers,
                                    NULL, &status, NULL) ||
      status < SOUP_STATUS_MULTIPLE_CHOICES)
    return NULL;

  body += 4;
  reply = hoist_reply_new (message, status, headers);
  g_bytes_unref (reply->body);
  reply->body = soup_message_headers_get_encoding (headers) == SOUP_ENCODING_CHUNKED
                  ? join_chunks (body)
                  : g_bytes_new (body, strlen (body));
  return reply;
}

gboolean
hoist_body_writer_write (
  HoistLane *lane, SoupMessage *message, HoistBody *body, HoistReply **early_reply, GError **error)
{
  goffset length = hoist_body_get_length (body);
  g_autofree guint8 *block = g_malloc (MIN (length, HOIST_BLOCK_SIZE));
  g_autoptr (GString) heard = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;
  Writer self = { .lane = lane, .body = body, .heard = heard };

  while (self.sent < length)
    if (!write_block (&self, block, MIN (length - self.sent, HOIST_BLOCK_SIZE), &cause))
      break;
  if (cause == NULL)
    return TRUE;

  if (cause->domain != HOIST_ERROR && !g_cancellable_is_cancelled (lane->cancellable))
    *early_reply = read_early_reply (&self, message);
  if (*early_reply == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
