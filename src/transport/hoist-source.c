#include "config.h"

#include "transport/hoist-body-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "transport/hoist-error.h"

struct _HoistSource
{
  char *path;
  gboolean follow_link;
  struct stat info;
  int fd;          /* of a large file */
  guint8 *content; /* of a small one */
  gssize *progress;
};

static gboolean
fail_unreadable (GError **error, const char *reason)
{
  return HOIST_FAIL (error, HOIST_ERROR_UNREADABLE,
                     _ ("The file cannot be read (%s). Check it, then retry."), reason);
}

static gboolean
fail_changed (GError **error)
{
  return HOIST_FAIL (error, HOIST_ERROR_SOURCE_CHANGED,
                     _ ("The file changed while it was being sent. Retry once it is finished."));
}

gint64
hoist_to_nanoseconds (struct timespec time)
{
  /* Unsigned, because a file can be dated past the year 2262. */
  return (gint64) ((guint64) time.tv_sec * 1000000000 + (guint64) time.tv_nsec);
}

/* The change time gives away a rewrite that restores the size and the modification time. */
static gboolean
is_same (const struct stat *a, const struct stat *b)
{
  return a->st_ino == b->st_ino && a->st_size == b->st_size &&
         hoist_to_nanoseconds (a->st_mtim) == hoist_to_nanoseconds (b->st_mtim) &&
         hoist_to_nanoseconds (a->st_ctim) == hoist_to_nanoseconds (b->st_ctim);
}

static gboolean
read_file (HoistSource *self, goffset offset, guint8 *buffer, gsize length, GError **error)
{
  for (gsize done = 0; done < length;)
    {
      gssize count = pread (self->fd, buffer + done, length - done, offset + (goffset) done);

      if (count == 0)
        return fail_changed (error);
      if (count < 0 && errno != EINTR)
        return fail_unreadable (error, g_strerror (errno));
      done += MAX (count, 0);
    }
  return TRUE;
}

static gboolean
read_whole (HoistSource *self, GError **error)
{
  struct stat after;

  self->content = g_malloc (self->info.st_size + 1);
  if (!read_file (self, 0, self->content, self->info.st_size, error))
    return FALSE;
  if (fstat (self->fd, &after) != 0 || !is_same (&self->info, &after))
    return fail_changed (error);

  close (self->fd);
  self->fd = -1;
  return TRUE;
}

static gboolean
open_file (HoistSource *self, GError **error)
{
  self->fd = open (self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                                 (self->follow_link ? 0 : O_NOFOLLOW));
  if (self->fd < 0 || fstat (self->fd, &self->info) != 0)
    return fail_unreadable (error, g_strerror (errno));
  if (!S_ISREG (self->info.st_mode))
    return fail_unreadable (error, _ ("not a regular file"));
  if (self->info.st_size <= HOIST_SMALL_FILE_SIZE)
    return read_whole (self, error);

  posix_fadvise (self->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  return TRUE;
}

HoistSource *
hoist_source_open (const char *path, gboolean follow_link, gssize *progress, GError **error)
{
  g_autoptr (HoistSource) self = g_new0 (HoistSource, 1);

  self->path = g_strdup (path);
  self->follow_link = follow_link;
  self->progress = progress;
  return open_file (self, error) ? g_steal_pointer (&self) : NULL;
}

void
hoist_source_free (HoistSource *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->content);
  g_free (self->path);
  g_free (self);
}

HoistStamp
hoist_source_get_stamp (HoistSource *self)
{
  return (HoistStamp){ self->info.st_size, hoist_to_nanoseconds (self->info.st_mtim) };
}

gboolean
hoist_source_check (HoistSource *self, GError **error)
{
  struct stat now;

  if (fstatat (AT_FDCWD, self->path, &now, self->follow_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0 ||
      !is_same (&self->info, &now))
    return fail_changed (error);
  return TRUE;
}

gboolean
hoist_source_read (HoistSource *self, goffset offset, void *buffer, gsize length, GError **error)
{
  if (self->content == NULL)
    return read_file (self, offset, buffer, length, error);
  if (offset + (goffset) length > self->info.st_size)
    return fail_changed (error);

  memcpy (buffer, self->content + offset, length);
  return TRUE;
}

void
hoist_source_add_progress (HoistSource *self, goffset bytes)
{
  if (self->progress != NULL)
    g_atomic_pointer_add (self->progress, (gssize) bytes);
}
