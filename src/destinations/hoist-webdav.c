#include "config.h"

#include "destinations/hoist-webdav.h"

#include "destinations/hoist-failure.h"

#define MAX_NAME_BYTES 255
/* The one part is a file beside the target. Many servers refuse dotfiles, and some ".part". */
#define TEMPORARY_SUFFIX ".tmp"

G_DEFINE_TYPE (HoistWebdav, hoist_webdav, HOIST_TYPE_DESTINATION)

static char *
to_folder_url (const char *url)
{
  g_autofree char *bare = g_strndup (url, strcspn (url, "?#"));

  return g_strconcat (bare, g_str_has_suffix (bare, "/") ? "" : "/", NULL);
}

/* Of a folder's URL; NULL at the top. */
static char *
get_parent_url (const char *url)
{
  const char *path = strchr (strstr (url, "://") + 3, '/');
  const char *slash = g_strrstr_len (path, (gssize) strlen (path) - 1, "/");

  return slash != NULL ? g_strndup (url, slash + 1 - url) : NULL;
}

/* A missing root can be made if a folder above it exists. */
static gboolean
check_root (HoistWebdav *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = g_strdup (self->root);
  g_autoptr (GError) cause = NULL;
  g_autofree char *found_at = NULL;
  g_autoptr (HoistRemote) found = hoist_webdav_stat (self, url, &found_at, cancellable, &cause);
  char *parent;

  while (g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_NOT_FOUND) &&
         (parent = get_parent_url (url)) != NULL)
    {
      g_free (url);
      url = parent;
      g_clear_error (&cause);
      found = hoist_webdav_stat (self, url, &found_at, cancellable, &cause);
    }

  if (found != NULL && found->is_folder)
    {
      /* Requests would find a root that has moved, but the Destination of a MOVE would not. */
      g_autofree char *typed = self->root;
      g_autofree char *folder = to_folder_url (found_at);

      self->root = g_strconcat (folder, typed + strlen (url), NULL);
      return TRUE;
    }

  if (found != NULL)
    cause = hoist_error_new_for_status (SOUP_STATUS_NOT_FOUND);

  /* A port for HTTPS answers plain HTTP with 400. */
  if (g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_FAILED) && g_str_has_prefix (url, "http:"))
    hoist_reword (cause, HOIST_ERROR_SETUP,
                  _ ("The server refused this address. Check it, or try it with “https://”."));
  else if (g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_NOT_FOUND) ||
           g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_FAILED))
    hoist_reword (cause, HOIST_ERROR_SETUP,
                  _ ("There is no WebDAV folder at this address. Check it."));
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
webdav_connect (HoistDestination *destination,
                const HoistConfig *config,
                HoistFeatures *features,
                GCancellable *cancellable,
                GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);

  /* A proxy can hide which server it is, so these assume the least: rclone keeps half a file, and
   * nginx lists no dotfiles. */
  *features = (HoistFeatures){
    .has_folders = TRUE,
    .can_list = TRUE,
    .can_stat = TRUE,
    .can_read = TRUE,
    .can_replace = TRUE,
    .hides_dotfiles = TRUE,
    .max_parts = 1,
    .max_parallel_parts = 1,
    .max_put_size = HOIST_SMALL_FILE_SIZE,
    .part_size = G_MAXOFFSET / 2,
    .min_part_size = G_MAXOFFSET / 2,
  };

  self->root = to_folder_url (config->url);
  if (!hoist_webdav_open_transport (self, config, error) || !check_root (self, cancellable, error))
    return FALSE;

  /* nginx and rclone ignore If-None-Match. */
  features->put_is_unguarded = !self->is_mod_dav;
  return TRUE;
}

gboolean
hoist_webdav_check_name (const char *name, int max_bytes, GError **error)
{
  if (strlen (name) > (gsize) max_bytes)
    return HOIST_FAIL (
      error, HOIST_ERROR_BAD_NAME,
      _ ("The name is longer than the %d bytes that the server allows. Shorten it."), max_bytes);
  return hoist_check_printable (name, error);
}

static gboolean
webdav_check_name (HoistDestination *destination, const HoistTarget *target, GError **error)
{
  return hoist_webdav_check_name (target->name, MAX_NAME_BYTES, error);
}

static GPtrArray *
webdav_list (HoistDestination *destination,
             const HoistFolder *folder,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *url = hoist_webdav_get_url (destination, &(HoistTarget){ .folder = *folder });

  return hoist_webdav_list (HOIST_WEBDAV (destination), url, cancellable, error);
}

static HoistRemote *
webdav_stat (HoistDestination *destination,
             const HoistTarget *target,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *url = hoist_webdav_get_url (destination, target);

  return hoist_webdav_stat (HOIST_WEBDAV (destination), url, NULL, cancellable, error);
}

static gboolean
webdav_read (HoistDestination *destination,
             const HoistTarget *target,
             HoistSink sink,
             gpointer sink_data,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *url = hoist_webdav_get_url (destination, target);
  HoistRequest request = {
    .method = "GET",
    .url = url,
    .flags = HOIST_REQUEST_REPEATABLE,
    .sink = sink,
    .sink_data = sink_data,
  };
  g_autoptr (HoistReply) reply = hoist_destination_send (destination, &request, cancellable, error);

  return reply != NULL && hoist_reply_check (reply, error);
}

static HoistReply *
send_mkcol (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error)
{
  HoistRequest request = { .method = "MKCOL", .url = url, .flags = HOIST_REQUEST_REPEATABLE };

  return hoist_webdav_send (self, request, cancellable, error);
}

/* Makes the folders above @url too. Whether a 405 means that they exist shows at the next step. */
static HoistReply *
make_path (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistReply) reply = send_mkcol (self, url, cancellable, error);
  g_autofree char *parent_url = get_parent_url (url);
  g_autoptr (HoistReply) parent = NULL;

  if (reply == NULL || parent_url == NULL ||
      (reply->status != SOUP_STATUS_CONFLICT && reply->status != SOUP_STATUS_NOT_FOUND))
    return g_steal_pointer (&reply);

  parent = make_path (self, parent_url, cancellable, error);
  if (parent == NULL || (!SOUP_STATUS_IS_SUCCESSFUL (parent->status) &&
                         parent->status != SOUP_STATUS_METHOD_NOT_ALLOWED))
    return g_steal_pointer (&parent);
  return send_mkcol (self, url, cancellable, error);
}

static gboolean
webdav_make_folder (HoistDestination *destination,
                    const HoistTarget *target,
                    char **id,
                    GCancellable *cancellable,
                    GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);
  g_autofree char *url = hoist_webdav_get_url (destination, target);
  g_autofree char *with_slash = g_strconcat (url, "/", NULL);
  g_autoptr (HoistReply) reply = target->name != NULL
                                   ? send_mkcol (self, with_slash, cancellable, error)
                                   : make_path (self, url, cancellable, error);

  return reply != NULL && hoist_webdav_check_written (self, reply, target, cancellable, error);
}

static gboolean
webdav_put (HoistDestination *destination,
            const HoistTarget *target,
            HoistBody *body,
            HoistReceipt *receipt,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = hoist_webdav_new_headers (target);
  g_autoptr (HoistReply) reply =
    hoist_webdav_put (HOIST_WEBDAV (destination), target, headers, body, cancellable, error);

  return reply != NULL;
}

static gboolean
webdav_remove (HoistDestination *destination,
               const HoistTarget *target,
               GCancellable *cancellable,
               GError **error)
{
  g_autofree char *url = hoist_webdav_get_url (destination, target);

  return hoist_webdav_delete (HOIST_WEBDAV (destination), url, cancellable, error);
}

static char *
get_temporary_url (HoistDestination *destination, const HoistTarget *target, const char *token)
{
  g_autofree char *name = g_strconcat (token, TEMPORARY_SUFFIX, NULL);

  return hoist_webdav_get_url (destination, &(HoistTarget){ target->folder, .name = name });
}

static gboolean
webdav_put_part (HoistDestination *destination,
                 const HoistTarget *target,
                 const char *token,
                 HoistPart *part,
                 HoistBody *body,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *name = g_strconcat (token, TEMPORARY_SUFFIX, NULL);
  HoistTarget temporary = *target;

  temporary.name = name;
  temporary.replace = TRUE;
  if (!webdav_put (destination, &temporary, body, NULL, cancellable, error))
    return FALSE;

  part->stored = part->length;
  return TRUE;
}

static gboolean
check_temporary (
  HoistWebdav *self, const char *url, goffset size, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistRemote) remote = hoist_webdav_stat (self, url, NULL, cancellable, error);

  if (remote != NULL && (remote->size == size || remote->size < 0))
    return TRUE;
  return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND) && hoist_fail_parts_gone (error);
}

static gboolean
webdav_finish_parts (HoistDestination *destination,
                     const HoistTarget *target,
                     const HoistParts *parts,
                     HoistReceipt *receipt,
                     GCancellable *cancellable,
                     GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);
  g_autofree char *url = get_temporary_url (destination, target, parts->token);
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new (NULL, NULL);
  g_autoptr (HoistReply) reply = NULL;

  /* A new file can be checked afterwards, but an old one must not give way to a damaged one. */
  if (target->replace && !check_temporary (self, url, target->stamp.size, cancellable, error))
    return FALSE;

  reply = hoist_webdav_move (self, url, target, headers, cancellable, error);
  if (reply == NULL)
    return FALSE;

  /* For a source that is gone, rclone says 403. */
  if ((reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_FORBIDDEN) &&
      !check_temporary (self, url, target->stamp.size, cancellable, error))
    return FALSE;
  return hoist_webdav_check_written (self, reply, target, cancellable, error);
}

static gboolean
webdav_abort_parts (HoistDestination *destination,
                    const HoistTarget *target,
                    const char *token,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *url = get_temporary_url (destination, target, token);

  return hoist_webdav_delete (HOIST_WEBDAV (destination), url, cancellable, error);
}

static void
hoist_webdav_finalize (GObject *object)
{
  g_free (HOIST_WEBDAV (object)->root);

  G_OBJECT_CLASS (hoist_webdav_parent_class)->finalize (object);
}

static void
hoist_webdav_class_init (HoistWebdavClass *klass)
{
  HoistDestinationClass *destination_class = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_webdav_finalize;

  destination_class->connect = webdav_connect;
  destination_class->check_name = webdav_check_name;
  destination_class->get_url = hoist_webdav_get_url;
  destination_class->list = webdav_list;
  destination_class->stat = webdav_stat;
  destination_class->read = webdav_read;
  destination_class->make_folder = webdav_make_folder;
  destination_class->put = webdav_put;
  destination_class->remove = webdav_remove;
  destination_class->put_part = webdav_put_part;
  destination_class->finish_parts = webdav_finish_parts;
  destination_class->abort_parts = webdav_abort_parts;
}

static void
hoist_webdav_init (HoistWebdav *self)
{
}
