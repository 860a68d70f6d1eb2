#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-s3-private.h"

#define MIB ((goffset) 1024 * 1024)
#define MAX_KEY_BYTES 1024
#define PAGE_SIZE 1000
#define MAX_PAGES 5000

G_DEFINE_FINAL_TYPE (HoistS3, hoist_s3, HOIST_TYPE_DESTINATION)

static char *
get_prefix (const char *path)
{
  return g_strconcat (path, *path != '\0' ? "/" : "", NULL);
}

/* What lies directly in the folder @prefix and starts with @stem. With @first_only, the listing
 * ends once it has an entry. */
static GPtrArray *
list_prefix (HoistS3 *self,
             const char *prefix,
             const char *stem,
             gboolean first_only,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) remotes = hoist_remotes_new ();
  g_autofree char *start = g_strconcat (prefix, stem, NULL);
  g_autofree char *token = NULL;

  for (guint pages = 0; pages < MAX_PAGES; pages++)
    {
      g_autofree char *previous = g_steal_pointer (&token);
      g_autofree char *url = hoist_s3_build_url (
        NULL, "continuation-token", previous, "delimiter", "/", "encoding-type", "url", "list-type",
        "2", "max-keys", first_only ? "1" : G_STRINGIFY (PAGE_SIZE), "prefix", start, NULL);
      HoistRequest request = { "GET", url, .flags = HOIST_REQUEST_LONG_REPLY };
      g_autoptr (HoistReply) page = hoist_s3_send (self, request, NULL, cancellable, error);

      if (page == NULL || !hoist_s3_read_listing (page->body, prefix, remotes, &token, error))
        return NULL;
      if (token == NULL || (first_only && remotes->len > 0))
        return g_steal_pointer (&remotes);
      if (g_strcmp0 (token, previous) == 0 || remotes->len > MAX_PAGES * PAGE_SIZE)
        break;
    }

  return HOIST_FAIL_NULL (error, HOIST_ERROR_FAILED,
                          _ ("The server’s list of this folder does not end. Choose a folder with "
                             "fewer than five million entries."));
}

static gpointer
report_missing (GError **error)
{
  return HOIST_FAIL_NULL (error, HOIST_ERROR_NOT_FOUND,
                          _ ("The bucket holds nothing under this name."));
}

static GPtrArray *
hoist_s3_list (HoistDestination *destination,
               const HoistFolder *folder,
               GCancellable *cancellable,
               GError **error)
{
  g_autofree char *prefix = get_prefix (folder->path);
  g_autoptr (GPtrArray) remotes =
    list_prefix (HOIST_S3 (destination), prefix, "", FALSE, cancellable, error);

  if (remotes == NULL)
    return NULL;
  if (remotes->len == 0 && *prefix != '\0')
    return report_missing (error);

  for (guint i = remotes->len; i-- > 0;)
    if (*((HoistRemote *) g_ptr_array_index (remotes, i))->name == '\0')
      g_ptr_array_remove_index (remotes, i);
  return g_steal_pointer (&remotes);
}

static HoistRemote *
stat_folder (HoistS3 *self, const HoistTarget *target, GCancellable *cancellable, GError **error)
{
  g_autofree char *key = hoist_target_get_path (target);
  g_autofree char *prefix = get_prefix (key);
  g_autoptr (GPtrArray) inside = list_prefix (self, prefix, "", TRUE, cancellable, error);
  HoistRemote *remote = NULL;

  if (inside == NULL)
    return NULL;
  if (inside->len == 0)
    return report_missing (error);

  remote = hoist_remote_new (target->name);
  remote->is_folder = TRUE;
  return remote;
}

/* An object sorts before all other keys that start with its name. */
static HoistRemote *
stat_by_listing (HoistS3 *self,
                 const HoistTarget *target,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *prefix = get_prefix (target->folder.path);
  g_autoptr (GPtrArray) first = list_prefix (self, prefix, target->name, TRUE, cancellable, error);
  const HoistRemote *remote = first != NULL && first->len > 0 ? g_ptr_array_index (first, 0) : NULL;

  if (first == NULL)
    return NULL;
  if (remote != NULL && g_str_equal (remote->name, target->name))
    return hoist_remote_copy (remote);
  return stat_folder (self, target, cancellable, error);
}

static HoistRemote *
hoist_s3_stat (HoistDestination *destination,
               const HoistTarget *target,
               GCancellable *cancellable,
               GError **error)
{
  HoistS3 *self = HOIST_S3 (destination);
  g_autofree char *url = hoist_s3_build_url (target, NULL);
  g_autoptr (HoistReply) reply =
    hoist_s3_send (self, (HoistRequest){ "HEAD", .url = url }, NULL, cancellable, error);

  if (reply != NULL)
    return hoist_s3_read_head (target->name, reply->headers);
  if (hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND))
    return stat_folder (self, target, cancellable, error);

  /* A refused HEAD gives no reason. A listing does, and serves a key that may not read. */
  if (hoist_error_forgive (error, HOIST_ERROR_FAILED) ||
      hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN))
    return stat_by_listing (self, target, cancellable, error);
  return NULL;
}

static gboolean
hoist_s3_read (HoistDestination *destination,
               const HoistTarget *target,
               HoistSink sink,
               gpointer sink_data,
               GCancellable *cancellable,
               GError **error)
{
  g_autofree char *url = hoist_s3_build_url (target, NULL);
  HoistRequest request = { "GET", url, .sink = sink, .sink_data = sink_data };
  g_autoptr (HoistReply) reply =
    hoist_s3_send (HOIST_S3 (destination), request, NULL, cancellable, error);

  return reply != NULL;
}

static gboolean
hoist_s3_check_name (HoistDestination *destination, const HoistTarget *target, GError **error)
{
  g_autofree char *key = hoist_target_get_path (target);

  if (strlen (key) > MAX_KEY_BYTES)
    return HOIST_FAIL (error, HOIST_ERROR_BAD_NAME,
                       _ ("S3 allows a path of at most 1,024 bytes. Shorten the names in it."));

  return hoist_check_printable (target->name, error);
}

static char *
hoist_s3_get_url (HoistDestination *destination, const HoistTarget *target)
{
  g_autofree char *url = hoist_s3_build_url (target, NULL);

  return g_strconcat (HOIST_S3 (destination)->url, url, NULL);
}

static void
explain_first_failure (const HoistConfig *config, GError *failure)
{
  /* Translators: a bucket's name, and a server's address or “Amazon S3” */
  g_autofree char *no_bucket = g_strdup_printf (
    _ ("There is no bucket “%s” at %s. Check its name and the endpoint, or create it first."),
    config->bucket, config->url != NULL ? config->url : "Amazon S3");

  if (hoist_s3_error_has_code (failure, "NoSuchBucket"))
    hoist_reword (failure, HOIST_ERROR_SETUP, no_bucket);
  else if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_NOT_FOUND) ||
           g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_FORBIDDEN) ||
           g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_FAILED))
    hoist_reword (failure, HOIST_ERROR_SETUP,
                  _ ("No S3 bucket answers at this address. Check the endpoint: it is "
                     "that of the S3 API, without the bucket’s name."));
}

static gboolean
hoist_s3_connect (HoistDestination *destination,
                  const HoistConfig *config,
                  HoistFeatures *features,
                  GCancellable *cancellable,
                  GError **error)
{
  HoistS3 *self = HOIST_S3 (destination);
  g_autofree char *prefix = get_prefix (config->folder);
  g_autoptr (GPtrArray) first = NULL;

  if (!hoist_s3_prepare (self, config, error))
    return FALSE;

  first = list_prefix (self, prefix, "", TRUE, cancellable, error);
  if (hoist_s3_error_has_code (*error, "AccessDenied"))
    hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN);
  if (*error != NULL)
    {
      explain_first_failure (config, *error);
      return FALSE;
    }

  self->needs_condition = first == NULL && !config->allow_blind_replace;
  if (config->url == NULL)
    self->condition = HOIST_S3_CONDITION_HONOURED;

  *features = (HoistFeatures){
    .has_folders = TRUE,
    .folders_are_implied = TRUE,
    .can_list = first != NULL,
    .can_stat = first != NULL,
    .can_read = first != NULL,
    .can_replace = TRUE,
    .put_is_atomic = TRUE,
    .max_parts = 10000,
    .max_parallel_parts = 16,
    .max_put_size = 16 * MIB,
    .part_size = 8 * MIB,
    .min_part_size = 5 * MIB,
  };
  return TRUE;
}

static void
hoist_s3_finalize (GObject *object)
{
  HoistS3 *self = HOIST_S3 (object);

  hoist_config_free (self->config);
  g_free (self->url);
  hoist_aws_keys_clear (&self->keys);
  g_free (self->region);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (hoist_s3_parent_class)->finalize (object);
}

static void
hoist_s3_class_init (HoistS3Class *klass)
{
  HoistDestinationClass *destination_class = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_s3_finalize;
  destination_class->connect = hoist_s3_connect;
  destination_class->check_name = hoist_s3_check_name;
  destination_class->get_url = hoist_s3_get_url;
  destination_class->list = hoist_s3_list;
  destination_class->stat = hoist_s3_stat;
  destination_class->read = hoist_s3_read;
  hoist_s3_init_put (destination_class);
  hoist_s3_init_parts (destination_class);
}

static void
hoist_s3_init (HoistS3 *self)
{
  g_mutex_init (&self->lock);
}
