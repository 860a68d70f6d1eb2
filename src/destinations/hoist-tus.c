#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-tus-client.h"
#include "destinations/hoist-tus.h"

#define PART_SIZE ((goffset) 64 * 1024 * 1024)
#define MIN_PART_SIZE ((goffset) 256 * 1024)
#define MAX_PARTS 100000
#define CHECKED_TAG "checked"

struct _HoistTus
{
  HoistDestination parent_instance;

  HoistTusClient client;
  /* An upload whose creation gets no reply cannot be found again. If it had content, sending the
   * file again makes a duplicate, so this ends with the first such loss. */
  _Atomic gboolean creates_with_content;

  GMutex mutex;
  GHashTable *unfinished; /* file -> the URL of a put() that broke off */
};

G_DEFINE_FINAL_TYPE (HoistTus, hoist_tus, HOIST_TYPE_DESTINATION)

static gboolean
find_place (HoistTus *self,
            const HoistTarget *target,
            const char *url,
            goffset *offset,
            GCancellable *cancellable,
            GError **error)
{
  goffset length = target->stamp.size;

  if (!hoist_tus_client_fetch_offset (&self->client, url, offset, &length, cancellable, error))
    return FALSE;
  if (length == target->stamp.size)
    return TRUE;

  g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_PARTS_GONE,
                       _ ("The server holds another file at this upload’s address. Retry to send "
                          "it anew."));
  return FALSE;
}

static void
fill_receipt (HoistReceipt *receipt, const char *url, gboolean is_checked)
{
  receipt->verified = is_checked ? HOIST_VERIFIED_HASH : HOIST_VERIFIED_SIZE;
  receipt->id = g_strdup (url);
  receipt->version = g_strdup (url);
}

/* Goes on with the upload at @url, or makes one and sets @url. */
static gboolean
put_at (HoistTus *self,
        const HoistTarget *target,
        HoistBody *body,
        char **url,
        HoistReceipt *receipt,
        GCancellable *cancellable,
        GError **error)
{
  gboolean is_checked = self->client.checksum != NULL && target->stamp.size > 0;
  goffset offset = 0;

  if (*url != NULL)
    {
      if (!find_place (self, target, *url, &offset, cancellable, error))
        return FALSE;
      is_checked = is_checked && offset == 0;
    }
  else
    {
      gboolean with_content = self->creates_with_content && target->stamp.size > 0;

      *url = hoist_tus_client_create (&self->client, target, with_content ? body : NULL, &offset,
                                      cancellable, error);
      if (*url == NULL)
        return FALSE;

      /* Nothing shows that the bytes it kept are the first ones, and the file is small. */
      if (offset > 0 && offset < target->stamp.size && self->client.can_terminate)
        {
          self->creates_with_content = FALSE;
          hoist_tus_client_terminate (&self->client, *url, cancellable, NULL);
          g_clear_pointer (url, g_free);
          return put_at (self, target, body, url, receipt, cancellable, error);
        }
    }

  while (offset < target->stamp.size)
    {
      g_autoptr (HoistBody) rest = hoist_body_new_tail (body, offset);

      is_checked = is_checked && offset == 0;
      if (!hoist_tus_client_append (&self->client, target, *url, rest, &offset, cancellable, error))
        return FALSE;
    }

  fill_receipt (receipt, *url, is_checked);
  return TRUE;
}

static gboolean
hoist_tus_put (HoistDestination *destination,
               const HoistTarget *target,
               HoistBody *body,
               HoistReceipt *receipt,
               GCancellable *cancellable,
               GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autofree char *file =
    g_strdup_printf ("%" G_GOFFSET_FORMAT " %" G_GINT64_FORMAT " %s/%s", target->stamp.size,
                     target->stamp.mtime_ns, target->folder.path, target->name);
  g_autofree char *stored_file = NULL;
  g_autofree char *url = NULL;
  GError *failure = NULL;

  g_mutex_lock (&self->mutex);
  g_hash_table_steal_extended (self->unfinished, file, (gpointer *) &stored_file,
                               (gpointer *) &url);
  g_mutex_unlock (&self->mutex);

  if (put_at (self, target, body, &url, receipt, cancellable, &failure))
    return TRUE;

  if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_INTERRUPTED) ||
      g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_SERVER))
    self->creates_with_content = FALSE;

  if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_PARTS_GONE))
    failure->code = HOIST_ERROR_SERVER;
  else if (url != NULL)
    {
      g_mutex_lock (&self->mutex);
      g_hash_table_insert (self->unfinished, g_steal_pointer (&file), g_steal_pointer (&url));
      g_mutex_unlock (&self->mutex);
    }
  g_propagate_error (error, failure);
  return FALSE;
}

static HoistRemote *
hoist_tus_stat (HoistDestination *destination,
                const HoistTarget *target,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GError) failure = NULL;
  goffset length = target->stamp.size;
  goffset offset;

  if (target->known_id != NULL &&
      hoist_tus_client_fetch_offset (&HOIST_TUS (destination)->client, target->known_id, &offset,
                                     &length, cancellable, &failure) &&
      offset == length)
    {
      HoistRemote *remote = hoist_remote_new (target->name);

      remote->size = length;
      remote->id = g_strdup (target->known_id);
      remote->version = g_strdup (target->known_id);
      return remote;
    }

  if (failure != NULL && !g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_PARTS_GONE))
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND,
                         _ ("The server has no finished upload of this file."));
  return NULL;
}

static char *
hoist_tus_get_url (HoistDestination *destination, const HoistTarget *target)
{
  return g_strdup (target->known_id);
}

static gboolean
hoist_tus_begin_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       HoistParts *parts,
                       GCancellable *cancellable,
                       GError **error)
{
  goffset offset;
  char *url = hoist_tus_client_create (&HOIST_TUS (destination)->client, target, NULL, &offset,
                                       cancellable, error);

  if (url == NULL)
    return FALSE;

  g_free (parts->token);
  parts->token = url;
  return TRUE;
}

static gboolean
hoist_tus_resume_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        HoistParts *parts,
                        GCancellable *cancellable,
                        GError **error)
{
  goffset offset;

  if (!find_place (HOIST_TUS (destination), target, parts->token, &offset, cancellable, error))
    return FALSE;

  for (HoistPart *part = parts->list; part < parts->list + parts->count; part++)
    {
      part->stored = CLAMP (offset - part->offset, 0, part->length);
      if (part->stored < part->length)
        g_clear_pointer (&part->tag, g_free);
    }
  return TRUE;
}

static gboolean
hoist_tus_put_part (HoistDestination *destination,
                    const HoistTarget *target,
                    const char *token,
                    HoistPart *part,
                    HoistBody *body,
                    GCancellable *cancellable,
                    GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  goffset offset = part->offset + part->stored;
  gboolean is_whole = part->stored == 0;

  if (!hoist_tus_client_append (&self->client, target, token, body, &offset, cancellable, error))
    return FALSE;

  part->stored = offset - part->offset;
  g_clear_pointer (&part->tag, g_free);
  if (self->client.checksum != NULL && is_whole && part->stored == part->length)
    part->tag = g_strdup (CHECKED_TAG);
  return TRUE;
}

/* The last byte finishes an upload, and the server's offset has confirmed it. */
static gboolean
hoist_tus_finish_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        const HoistParts *parts,
                        HoistReceipt *receipt,
                        GCancellable *cancellable,
                        GError **error)
{
  gboolean is_checked = TRUE;

  for (guint i = 0; i < parts->count; i++)
    is_checked = is_checked && g_strcmp0 (parts->list[i].tag, CHECKED_TAG) == 0;

  fill_receipt (receipt, parts->token, is_checked);
  return TRUE;
}

static gboolean
hoist_tus_abort_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       const char *token,
                       GCancellable *cancellable,
                       GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autoptr (GError) failure = NULL;
  goffset length = G_MAXINT64;
  goffset offset;

  /* Any other token is the caller's proposal, from a creation that got no reply. */
  if (!self->client.can_terminate || g_uri_peek_scheme (token) == NULL)
    return TRUE;

  if (hoist_tus_client_fetch_offset (&self->client, token, &offset, &length, cancellable, &failure))
    return offset == length ||
           hoist_tus_client_terminate (&self->client, token, cancellable, error);
  if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_PARTS_GONE))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
hoist_tus_connect (HoistDestination *destination,
                   const HoistConfig *config,
                   HoistFeatures *features,
                   GCancellable *cancellable,
                   GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  HoistTransportOptions options = { .origin = config->url };
  const char *token = NULL;

  if (config->user != NULL && *config->user != '\0')
    {
      options.user = config->user;
      options.password = config->secret;
    }
  else
    token = config->secret;

  if (!hoist_destination_open_transport (destination, config, options, error) ||
      !hoist_tus_client_connect (&self->client, hoist_destination_get_transport (destination),
                                 config->url, token, cancellable, error))
    return FALSE;

  self->creates_with_content = self->client.can_create_with_content;
  *features = (HoistFeatures){
    .can_stat = TRUE,
    .put_is_atomic = TRUE,
    .max_parts = MAX_PARTS,
    .max_parallel_parts = 1,
    .max_put_size = self->creates_with_content ? HOIST_SMALL_FILE_SIZE : 0,
    .part_size = PART_SIZE,
    .min_part_size = MIN_PART_SIZE,
  };
  return TRUE;
}

static void
hoist_tus_finalize (GObject *object)
{
  HoistTus *self = HOIST_TUS (object);

  hoist_tus_client_clear (&self->client);
  g_hash_table_unref (self->unfinished);
  g_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (hoist_tus_parent_class)->finalize (object);
}

static void
hoist_tus_class_init (HoistTusClass *klass)
{
  HoistDestinationClass *destination = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_tus_finalize;
  destination->connect = hoist_tus_connect;
  destination->get_url = hoist_tus_get_url;
  destination->stat = hoist_tus_stat;
  destination->put = hoist_tus_put;
  destination->begin_parts = hoist_tus_begin_parts;
  destination->resume_parts = hoist_tus_resume_parts;
  destination->put_part = hoist_tus_put_part;
  destination->finish_parts = hoist_tus_finish_parts;
  destination->abort_parts = hoist_tus_abort_parts;
}

static void
hoist_tus_init (HoistTus *self)
{
  g_mutex_init (&self->mutex);
  self->unfinished = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}
