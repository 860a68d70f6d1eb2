/* What every kind of server looks like from above. A destination builds requests and classifies
 * replies as HOIST_ERROR codes; it never retries, slices or decides about conflicts.
 *
 * All calls block. After connect(), any number of worker threads may make them at once. Their
 * @error is never NULL. */
#pragma once

#include "destinations/hoist-config.h"
#include "transport/hoist-transport.h"

typedef struct
{
  const char *path; /* below the root: "" or "a/b", in UTF-8, unescaped */
  const char *id;   /* where folders have ids; NULL for the root */
} HoistFolder;

/* A name in a folder, and what is to go there. */
typedef struct
{
  HoistFolder folder;
  const char *name;
  HoistStamp stamp;
  gboolean replace;     /* if not, ask the server to refuse a taken name: HOIST_ERROR_EXISTS */
  const char *known_id; /* from a listing or an earlier receipt; may be NULL */
} HoistTarget;

/* What the server holds under a name. */
typedef struct
{
  char *name;
  gboolean is_folder;
  goffset size;  /* -1 if not told */
  gint64 mtime;  /* Unix seconds, where that may be the uploaded file's own time; else 0 */
  char *version; /* changes with the content; the same from list(), stat() and a receipt; or NULL */
  char *md5;     /* hex, if told. Equality is proof; a difference is not */
  char *id;      /* may be NULL */
} HoistRemote;

typedef enum
{
  HOIST_VERIFIED_NOTHING,
  HOIST_VERIFIED_SIZE,
  HOIST_VERIFIED_HASH,
} HoistVerified;

/* What the reply to an upload showed. Strings may stay NULL. */
typedef struct
{
  HoistVerified verified;
  char *version;
  char *id;
} HoistReceipt;

typedef struct
{
  guint number; /* from 1 */
  goffset offset;
  goffset length;
  goffset stored; /* how much of it the server holds: 0 or all, unless the protocol appends */
  char *tag;      /* whatever finish_parts() needs to know of it; journalled */
} HoistPart;

/* A file that is sent out of sight, and appears under its name in one step. */
typedef struct
{
  char *token; /* journalled, so never a secret */
  HoistPart *list;
  guint count;
} HoistParts;

typedef struct
{
  gboolean has_folders; /* if not, paths travel with the files, and empty folders are skipped */
  gboolean folders_are_implied; /* by the files in them: make_folder() is for empty ones only */
  gboolean folders_have_ids;
  gboolean can_list;
  gboolean can_stat;
  gboolean can_read;
  gboolean can_replace;
  gboolean hides_dotfiles;   /* list() may leave out names that stat() finds */
  gboolean may_fold_names;   /* without stat(): "a" might be stored over "A" */
  gboolean put_is_atomic;    /* a put() that breaks off leaves the name as it was */
  gboolean put_is_unguarded; /* it may overwrite a taken name, which finish_parts() would refuse */
  gboolean replaces_blindly; /* taken names can be neither seen nor refused */
  gboolean ignores_proposal; /* begin_parts() makes nothing that the proposed token would find */
  guint max_parts;           /* 0 without the *_parts() calls; 1 for a temporary name */
  guint max_parallel_parts;  /* 1 sends them in order */
  goffset max_put_size;      /* with parts, larger files go that way; -1 if there is no put() */
  goffset part_size;         /* preferred */
  goffset min_part_size;
} HoistFeatures;

#define HOIST_TYPE_DESTINATION (hoist_destination_get_type ())
G_DECLARE_DERIVABLE_TYPE (HoistDestination, hoist_destination, HOIST, DESTINATION, GObject)

/* Call these through HOIST_DESTINATION_GET_CLASS(), where the features say that they exist. */
struct _HoistDestinationClass
{
  GObjectClass parent_class;

  /* Makes the transport with hoist_destination_open_transport(), learns what the server can do in
   * as few requests as possible, and writes nothing. A root that can be created may be missing. */
  gboolean (*connect) (HoistDestination *self,
                       const HoistConfig *config,
                       HoistFeatures *features,
                       GCancellable *cancellable,
                       GError **error);

  /* Optional, without I/O: HOIST_ERROR_BAD_NAME for a name that would not arrive as it is. */
  gboolean (*check_name) (HoistDestination *self, const HoistTarget *target, GError **error);
  /* Optional, without I/O: an address that a person can use, or NULL. */
  char *(*get_url) (HoistDestination *self, const HoistTarget *target);

  /* Every HoistRemote directly inside, over all pages, or HOIST_ERROR_NOT_FOUND. */
  GPtrArray *(*list) (HoistDestination *self,
                      const HoistFolder *folder,
                      GCancellable *cancellable,
                      GError **error);
  /* One name, or HOIST_ERROR_NOT_FOUND. */
  HoistRemote *(*stat) (HoistDestination *self,
                        const HoistTarget *target,
                        GCancellable *cancellable,
                        GError **error);
  gboolean (*read) (HoistDestination *self,
                    const HoistTarget *target,
                    HoistSink sink,
                    gpointer sink_data,
                    GCancellable *cancellable,
                    GError **error);

  /* A NULL name means the root, with whatever is missing above it. If the server says that the
   * name is taken, by a folder or a file: HOIST_ERROR_EXISTS. */
  gboolean (*make_folder) (HoistDestination *self,
                           const HoistTarget *target,
                           char **id,
                           GCancellable *cancellable,
                           GError **error);
  /* The whole file, with its modification time where the server can keep it. */
  gboolean (*put) (HoistDestination *self,
                   const HoistTarget *target,
                   HoistBody *body,
                   HoistReceipt *receipt,
                   GCancellable *cancellable,
                   GError **error);

  /* Optional, for a file that a put() has left half written. Succeeds if nothing is there. */
  gboolean (*remove) (HoistDestination *self,
                      const HoistTarget *target,
                      GCancellable *cancellable,
                      GError **error);

  /* Optional: may set another token than the one proposed. */
  gboolean (*begin_parts) (HoistDestination *self,
                           const HoistTarget *target,
                           HoistParts *parts,
                           GCancellable *cancellable,
                           GError **error);
  /* Optional: corrects each part's journalled `stored` to what the server holds. This call and the
   * next two may fail with HOIST_ERROR_PARTS_GONE. */
  gboolean (*resume_parts) (HoistDestination *self,
                            const HoistTarget *target,
                            HoistParts *parts,
                            GCancellable *cancellable,
                            GError **error);
  /* @body is the part from `stored` on. Advances `stored` and may set `tag`. */
  gboolean (*put_part) (HoistDestination *self,
                        const HoistTarget *target,
                        const char *token,
                        HoistPart *part,
                        HoistBody *body,
                        GCancellable *cancellable,
                        GError **error);
  gboolean (*finish_parts) (HoistDestination *self,
                            const HoistTarget *target,
                            const HoistParts *parts,
                            HoistReceipt *receipt,
                            GCancellable *cancellable,
                            GError **error);
  /* Removes what was sent, never a finished file. Succeeds if nothing is left. */
  gboolean (*abort_parts) (HoistDestination *self,
                           const HoistTarget *target,
                           const char *token,
                           GCancellable *cancellable,
                           GError **error);
};

/* Picks the kind, finds the secret and connects. This is also the connection test. */
HoistDestination *
hoist_destination_open (const HoistConfig *config, GCancellable *cancellable, GError **error);
/* For hoist_destination_open(), and for tests. */
HoistDestination *hoist_destination_open_type (GType type,
                                               const HoistConfig *config,
                                               GCancellable *cancellable,
                                               GError **error);
const HoistFeatures *hoist_destination_get_features (HoistDestination *self);
HoistTransport *hoist_destination_get_transport (HoistDestination *self);

/* The certificate and plain HTTP settings of @options come from @config. */
HoistTransport *
hoist_transport_new_for (const HoistConfig *config, HoistTransportOptions options, GError **error);
/* For connect(): makes such a transport the destination's own. */
gboolean hoist_destination_open_transport (HoistDestination *self,
                                           const HoistConfig *config,
                                           HoistTransportOptions options,
                                           GError **error);
/* hoist_transport_send() on that transport. @self is a HoistDestination of any kind. */
HoistReply *hoist_destination_send (gpointer self,
                                    const HoistRequest *request,
                                    GCancellable *cancellable,
                                    GError **error);

/* For a request. They start with one header, unless @name is NULL. */
SoupMessageHeaders *hoist_headers_new (const char *name, const char *value);
void hoist_headers_set_number (SoupMessageHeaders *headers, const char *name, gint64 number);
/* Its body, up to any zero byte. */
char *hoist_reply_get_text (const HoistReply *reply);

gboolean hoist_parts_all_have (const HoistParts *parts, const char *tag);

/* "a/b/name", unescaped. */
char *hoist_target_get_path (const HoistTarget *self);

/* A file of unknown size. */
HoistRemote *hoist_remote_new (const char *name);
HoistRemote *hoist_remote_copy (const HoistRemote *self);
void hoist_remote_free (HoistRemote *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistRemote, hoist_remote_free)
/* An empty array that owns its HoistRemotes. */
GPtrArray *hoist_remotes_new (void);

void hoist_receipt_clear (HoistReceipt *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HoistReceipt, hoist_receipt_clear)
