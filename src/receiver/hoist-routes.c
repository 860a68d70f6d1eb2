#include "config.h"

#include "receiver/hoist-routes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <json-glib/json-glib.h>
#include <stdint.h>
#include <sys/random.h>
#include <unistd.h>

#include "receiver/hoist-rehearsal.h"
#include "receiver/hoist-store.h"

#define PAGE_ENTRIES 2000
#define MAX_OPEN_LISTINGS 256
#define TURN_SIZE ((gsize) 1024 * 1024)

#define PROFILE                                                                                    \
  "{ 'version': 1, 'base_url': 'http://127.0.0.1:%u', 'error': '$.error',"                         \
  "  'headers': { 'Authorization': 'Bearer {secret}' }, 'taken_name': 'refuse', 'atomic': true,"   \
  "  'create_folder': { 'method': 'PUT', 'url': '/folder?path={path}' },"                          \
  "  'upload': { 'method': 'PUT', 'url': '/file?path={path}&mtime={mtime}',"                       \
  "              'reply': { 'size': '$.size', 'version': '$.version' } },"                         \
  "  'download': { 'method': 'GET', 'url': '/file?path={path}' },"                                 \
  "  'list': { 'method': 'GET', 'url': '/folder?path={folder_path}&cursor={cursor}',"              \
  "            'reply': { 'entries': '$.entries', 'cursor': '$.cursor', 'name': '$.name',"         \
  "                       'kind': '$.folder', 'size': '$.size', 'mtime': '$.mtime',"               \
  "                       'version': '$.version' } } }"

/* A file on its way in or out, or a new folder. It lives as long as its message. */
typedef struct
{
  HoistRoutes *routes;
  SoupServerMessage *message;
  HoistIncoming *incoming;
  char *new_folder;
  int outgoing;
  gsize since_pause;
  GSource *timer;
  gboolean is_over; /* its connection is gone, or it has been answered */
  gint64 mtime;
  struct stat stored;
} Transfer;

static void
answer (SoupServerMessage *message, guint status, JsonObject *object)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  char *text = json_to_string (node, FALSE);

  soup_server_message_set_status (message, status, NULL);
  soup_server_message_set_response (message, "application/json", SOUP_MEMORY_TAKE, text,
                                    strlen (text));
}

static void
answer_error (SoupServerMessage *message, guint status, const char *text)
{
  g_autoptr (JsonObject) object = json_object_new ();

  json_object_set_string_member (object, "error", text);
  answer (message, status, object);
}

static void
answer_errno (SoupServerMessage *message)
{
  int code = errno;
  guint status = SOUP_STATUS_UNPROCESSABLE_ENTITY;

  if (code == EEXIST)
    status = SOUP_STATUS_CONFLICT;
  else if (code == ENOENT || code == ENOTDIR)
    status = SOUP_STATUS_NOT_FOUND;
  else if (code == EACCES || code == EPERM || code == ELOOP || code == EROFS)
    status = SOUP_STATUS_FORBIDDEN;
  else if (code == ENOSPC || code == EDQUOT)
    status = SOUP_STATUS_INSUFFICIENT_STORAGE;
  else if (code == EFBIG)
    status = SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE;
  else if (code == ENAMETOOLONG)
    status = SOUP_STATUS_REQUEST_URI_TOO_LONG;
  else if (code == EMFILE || code == ENFILE)
    status = SOUP_STATUS_SERVICE_UNAVAILABLE;

  answer_error (message, status, g_strerror (code));
}

static JsonObject *
describe (const struct stat *info)
{
  JsonObject *object = json_object_new ();
  g_autofree char *version =
    g_strdup_printf ("%jx-%jx-%jx.%lx", (uintmax_t) info->st_ino, (uintmax_t) info->st_size,
                     (uintmax_t) info->st_mtim.tv_sec, info->st_mtim.tv_nsec);

  if (S_ISDIR (info->st_mode))
    json_object_set_boolean_member (object, "folder", TRUE);
  else if (S_ISREG (info->st_mode))
    {
      json_object_set_int_member (object, "size", info->st_size);
      json_object_set_int_member (object, "mtime", info->st_mtim.tv_sec);
      json_object_set_string_member (object, "version", version);
    }
  return object;
}

static const char *
get_parameter (GHashTable *query, const char *name)
{
  const char *value = query != NULL ? g_hash_table_lookup (query, name) : NULL;

  return value != NULL ? value : "";
}

static void
close_folder (gpointer folder)
{
  closedir (folder);
}

static DIR *
take_listing (HoistRoutes *self, const char *cursor)
{
  g_autofree char *key = NULL;
  DIR *folder = NULL;

  g_hash_table_steal_extended (self->listings, cursor, (gpointer *) &key, (gpointer *) &folder);
  errno = EMFILE; /* it was dropped to make room, so the client should start again */
  return folder;
}

static void
list_folder (HoistRoutes *self, SoupServerMessage *message, const char *path, const char *cursor)
{
  DIR *folder =
    *cursor != '\0' ? take_listing (self, cursor) : hoist_store_open_folder (self->store, path);
  g_autoptr (JsonObject) page = NULL;
  JsonArray *entries;
  const char *name = NULL;
  struct stat info;

  if (folder == NULL)
    {
      answer_errno (message);
      return;
    }

  page = json_object_new ();
  entries = json_array_new ();
  json_object_set_array_member (page, "entries", entries);
  while (json_array_get_length (entries) < PAGE_ENTRIES &&
         (name = hoist_store_read_entry (folder, &info)) != NULL)
    if (g_utf8_validate (name, -1, NULL))
      {
        JsonObject *entry = describe (&info);

        json_object_set_string_member (entry, "name", name);
        json_array_add_object_element (entries, entry);
      }

  if (name != NULL)
    {
      char *next = g_uuid_string_random ();

      if (g_hash_table_size (self->listings) >= MAX_OPEN_LISTINGS)
        g_hash_table_remove_all (self->listings);
      g_hash_table_insert (self->listings, next, folder);
      json_object_set_string_member (page, "cursor", next);
    }

  if (name == NULL && errno != 0)
    answer_errno (message);
  else
    answer (message, SOUP_STATUS_OK, page);
  if (name == NULL)
    closedir (folder);
}

static void
transfer_stop_timer (Transfer *transfer)
{
  if (transfer->timer != NULL)
    g_source_destroy (transfer->timer);
  g_clear_pointer (&transfer->timer, g_source_unref);
}

static void
transfer_end (Transfer *transfer)
{
  transfer->is_over = TRUE;
  transfer_stop_timer (transfer);
}

static void
transfer_free (gpointer data)
{
  Transfer *transfer = data;

  transfer_stop_timer (transfer);
  g_clear_pointer (&transfer->incoming, hoist_incoming_free);
  if (transfer->outgoing >= 0)
    close (transfer->outgoing);
  g_free (transfer->new_folder);
  g_free (transfer);
}

static Transfer *
transfer_new (HoistRoutes *self, SoupServerMessage *message)
{
  Transfer *transfer = g_new (Transfer, 1);

  *transfer = (Transfer){ .routes = self, .message = message, .outgoing = -1 };
  g_object_set_data_full (G_OBJECT (message), "transfer", transfer, transfer_free);
  g_signal_connect_swapped (message, "finished", G_CALLBACK (transfer_end), transfer);
  g_signal_connect_swapped (message, "disconnected", G_CALLBACK (transfer_end), transfer);
  return transfer;
}

static gboolean
on_pause_over (gpointer data)
{
  Transfer *transfer = data;

  transfer_stop_timer (transfer);
  soup_server_message_unpause (transfer->message);
  return G_SOURCE_REMOVE;
}

static void
transfer_unpause_after (Transfer *transfer, guint milliseconds)
{
  transfer->timer = g_timeout_source_new (milliseconds);
  g_source_set_callback (transfer->timer, on_pause_over, transfer, NULL);
  g_source_attach (transfer->timer, g_main_context_get_thread_default ());
}

static void
on_got_chunk (SoupServerMessage *message, GBytes *chunk, Transfer *transfer)
{
  hoist_incoming_write (transfer->incoming, chunk);

  /* libsoup reads on while there is data, so a large file would keep all others waiting. */
  transfer->since_pause += g_bytes_get_size (chunk);
  if (transfer->since_pause >= TURN_SIZE)
    {
      transfer->since_pause = 0;
      soup_server_message_pause (message);
      transfer_unpause_after (transfer, transfer->routes->rehearse ? HOIST_REHEARSAL_PAUSE_MS : 0);
    }
}

static void
reply_to_upload (Transfer *transfer)
{
  gboolean is_slow = transfer->routes->rehearse && transfer->incoming != NULL;

  g_clear_pointer (&transfer->incoming, hoist_incoming_free);
  if (!transfer->is_over)
    transfer_unpause_after (transfer, is_slow ? hoist_rehearsal_next_delay_ms () : 0);
}

static void
commit (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Transfer *transfer = data;
  int result = transfer->new_folder != NULL
                 ? hoist_store_make_folder (transfer->routes->store, transfer->new_folder)
                 : hoist_incoming_commit (transfer->incoming, transfer->mtime, &transfer->stored);

  g_task_return_int (task, result == 0 ? 0 : errno);
}

static void
on_committed (GObject *source, GAsyncResult *result, gpointer data)
{
  Transfer *transfer = data;
  g_autoptr (JsonObject) file = describe (&transfer->stored);

  errno = (int) g_task_propagate_int (G_TASK (result), NULL);
  if (errno != 0)
    answer_errno (transfer->message);
  else
    answer (transfer->message, SOUP_STATUS_CREATED, file);

  reply_to_upload (transfer);
  transfer->routes->n_committing--;
  g_object_unref (transfer->message);
}

/* Requests wait for the disk side by side, each in a thread, and so share its flushes. */
static void
start_commit (Transfer *transfer)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_committed, transfer);

  soup_server_message_pause (g_object_ref (transfer->message));
  transfer->routes->n_committing++;
  g_task_set_task_data (task, transfer, NULL);
  g_task_run_in_thread (task, commit);
}

static void
finish_upload (Transfer *transfer, const char *path, const char *mtime)
{
  transfer->mtime = g_ascii_strtoll (mtime, NULL, 10);
  if (!transfer->routes->rehearse || !hoist_rehearsal_should_fail (path))
    {
      start_commit (transfer);
      return;
    }

  soup_server_message_pause (transfer->message);
  answer_error (transfer->message, SOUP_STATUS_UNPROCESSABLE_ENTITY,
                _ ("This failure is only a rehearsal. Press Retry, and the file will arrive."));
  reply_to_upload (transfer);
}

static void
make_folder (Transfer *transfer, const char *path)
{
  transfer->new_folder = g_strdup (path);
  start_commit (transfer);
}

static void
send_next_chunk (Transfer *transfer)
{
  SoupMessageBody *body = soup_server_message_get_response_body (transfer->message);
  g_autofree guchar *chunk = g_malloc (TURN_SIZE / 4);
  gssize length = TEMP_FAILURE_RETRY (read (transfer->outgoing, chunk, TURN_SIZE / 4));

  if (length > 0)
    soup_message_body_append_take (body, g_steal_pointer (&chunk), length);
  else
    soup_message_body_complete (body);
}

static void
send_file (HoistRoutes *self, SoupServerMessage *message, const char *path)
{
  Transfer *transfer = transfer_new (self, message);
  struct stat info;

  transfer->outgoing = hoist_store_open_file (self->store, path, &info);
  if (transfer->outgoing < 0)
    {
      answer_errno (message);
      return;
    }

  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_message_headers_set_encoding (soup_server_message_get_response_headers (message),
                                     SOUP_ENCODING_CHUNKED);
  soup_message_body_set_accumulate (soup_server_message_get_response_body (message), FALSE);
  g_signal_connect_swapped (message, "wrote-chunk", G_CALLBACK (send_next_chunk), transfer);
  send_next_chunk (transfer);
}

static gboolean
has_token (HoistRoutes *self, SoupServerMessage *message)
{
  const char *given = soup_message_headers_get_one (
    soup_server_message_get_request_headers (message), "Authorization");
  guint difference = 0;

  if (given == NULL || !g_str_has_prefix (given, "Bearer ") ||
      strlen (given + strlen ("Bearer ")) != strlen (self->token))
    return FALSE;

  /* In constant time, as every user of this computer can reach the port. */
  for (gsize i = 0; self->token[i] != '\0'; i++)
    difference |= given[strlen ("Bearer ") + i] ^ self->token[i];
  return difference == 0;
}

/* People clear the try-out by deleting its folder, or moving it to the trash. */
static gboolean
follow_folder (HoistRoutes *self)
{
  struct stat named;
  struct stat opened;
  int store;

  if (stat (self->folder, &named) == 0 && fstat (self->store, &opened) == 0 &&
      named.st_dev == opened.st_dev && named.st_ino == opened.st_ino)
    return TRUE;

  store = hoist_store_open (self->folder);
  return store >= 0 && dup3 (store, self->store, O_CLOEXEC) >= 0 && close (store) == 0;
}

static gboolean
is_request (SoupServerMessage *message, const char *method, const char *resource)
{
  return g_str_equal (soup_server_message_get_method (message), method) &&
         g_str_equal (g_uri_get_path (soup_server_message_get_uri (message)), resource);
}

static void
on_got_headers (SoupServer *server,
                SoupServerMessage *message,
                const char *resource,
                GHashTable *query,
                gpointer user_data)
{
  HoistRoutes *self = user_data;

  if (!has_token (self, message))
    answer_error (message, SOUP_STATUS_UNAUTHORIZED, "wrong token");
  else if (!follow_folder (self))
    answer_errno (message);
  else if (is_request (message, "PUT", "/file"))
    {
      Transfer *transfer = transfer_new (self, message);

      transfer->incoming = hoist_incoming_new (self->store, get_parameter (query, "path"));
      if (transfer->incoming == NULL)
        answer_errno (message);
      else
        g_signal_connect (message, "got-chunk", G_CALLBACK (on_got_chunk), transfer);
    }
}

/* Not called for a request that on_got_headers() has answered. */
static void
on_got_request (SoupServer *server,
                SoupServerMessage *message,
                const char *resource,
                GHashTable *query,
                gpointer user_data)
{
  HoistRoutes *self = user_data;
  const char *path = get_parameter (query, "path");

  if (is_request (message, "PUT", "/file"))
    finish_upload (g_object_get_data (G_OBJECT (message), "transfer"), path,
                   get_parameter (query, "mtime"));
  else if (is_request (message, "GET", "/file"))
    send_file (self, message, path);
  else if (is_request (message, "GET", "/folder"))
    list_folder (self, message, path, get_parameter (query, "cursor"));
  else if (is_request (message, "PUT", "/folder"))
    make_folder (transfer_new (self, message), path);
  else
    answer_error (message, SOUP_STATUS_BAD_REQUEST, "unknown request");
}

static void
on_request_started (SoupServer *server, SoupServerMessage *message, gpointer user_data)
{
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
}

HoistRoutes *
hoist_routes_new (const char *folder, gboolean rehearse, GError **error)
{
  guchar entropy[24];
  int store = getentropy (entropy, sizeof entropy) == 0 ? hoist_store_open (folder) : -1;
  int code = errno;
  HoistRoutes *self;

  if (store < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      return NULL;
    }

  self = g_new0 (HoistRoutes, 1);
  self->folder = g_strdup (folder);
  self->token = g_base64_encode (entropy, sizeof entropy);
  self->rehearse = rehearse;
  self->store = store;
  self->listings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, close_folder);
  return self;
}

void
hoist_routes_free (HoistRoutes *self)
{
  g_hash_table_unref (self->listings);
  close (self->store);
  g_free (self->token);
  g_free (self->folder);
  g_free (self);
}

void
hoist_routes_attach (HoistRoutes *self, SoupServer *server)
{
  g_signal_connect (server, "request-started", G_CALLBACK (on_request_started), NULL);
  soup_server_add_early_handler (server, NULL, on_got_headers, self, NULL);
  soup_server_add_handler (server, NULL, on_got_request, self, NULL);
}

GBytes *
hoist_routes_get_profile (guint port)
{
  char *text = g_strdelimit (g_strdup_printf (PROFILE, port), "'", '"');

  return g_bytes_new_take (text, strlen (text));
}
