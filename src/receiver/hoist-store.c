#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "receiver/hoist-store.h"

/* Only on file systems without nameless files, such as NFS. Its writer keeps it locked. */
#define TEMPORARY_PREFIX ".hoist-incoming-"

struct _HoistIncoming
{
  int store;
  int parent;
  int file;
  char *name;
  char *temporary_name;
  int failure;
};

/* Keeps errno, and returns @result. */
static int
close_after (int descriptor, int result)
{
  int saved = errno;

  if (descriptor >= 0)
    close (descriptor);
  errno = saved;
  return result;
}

static gboolean
is_name (const char *text)
{
  return *text != '\0' && !g_str_equal (text, ".") && !g_str_equal (text, "..");
}

/* Opens the folder that holds the last name of @path, one name at a time. */
static int
open_parent (int store, const char *path, const char **name)
{
  int folder = fcntl (store, F_DUPFD_CLOEXEC, 0);

  for (*name = path; folder >= 0; *name += strcspn (*name, "/") + 1)
    {
      g_autofree char *step = g_strndup (*name, strcspn (*name, "/"));

      if (!is_name (step))
        {
          errno = EINVAL;
          return close_after (folder, -1);
        }
      if (strchr (*name, '/') == NULL)
        break;

      folder =
        close_after (folder, openat (folder, step, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    }
  return folder;
}

static int
open_entry (int store, const char *path, int flags)
{
  const char *name;
  int parent = open_parent (store, path, &name);

  flags |= O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  return parent < 0 ? -1 : close_after (parent, openat (parent, name, flags));
}

static gboolean
is_temporary (const char *name)
{
  return g_str_has_prefix (name, TEMPORARY_PREFIX) &&
         g_uuid_string_is_valid (name + strlen (TEMPORARY_PREFIX));
}

static void
remove_abandoned_files (int store)
{
  DIR *folder = hoist_store_open_folder (store, "");
  const struct dirent *entry;

  if (folder == NULL)
    return;

  while ((entry = readdir (folder)) != NULL)
    {
      int file = is_temporary (entry->d_name) ? open_entry (store, entry->d_name, 0) : -1;

      if (file >= 0 && flock (file, LOCK_SH | LOCK_NB) == 0)
        unlinkat (store, entry->d_name, 0);
      close_after (file, 0);
    }
  closedir (folder);
}

int
hoist_store_open (const char *folder)
{
  int store = -1;

  if (g_mkdir_with_parents (folder, 0777) == 0)
    store = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (store >= 0)
    remove_abandoned_files (store);
  return store;
}

/* Puts the names in @folder on the disk. */
static int
flush_folder (int folder)
{
  int readable = openat (folder, ".", O_RDONLY | O_CLOEXEC);

  return readable < 0 ? -1 : close_after (readable, fsync (readable));
}

int
hoist_store_make_folder (int store, const char *path)
{
  const char *name;
  int parent = open_parent (store, path, &name);

  if (parent < 0)
    return -1;
  return close_after (parent, mkdirat (parent, name, 0777) == 0 ? flush_folder (parent) : -1);
}

DIR *
hoist_store_open_folder (int store, const char *path)
{
  int descriptor = *path == '\0' ? openat (store, ".", O_RDONLY | O_CLOEXEC)
                                 : open_entry (store, path, O_DIRECTORY);
  DIR *folder = descriptor >= 0 ? fdopendir (descriptor) : NULL;

  if (folder == NULL)
    close_after (descriptor, 0);
  return folder;
}

const char *
hoist_store_read_entry (DIR *folder, struct stat *info)
{
  for (;;)
    {
      const struct dirent *entry;

      errno = 0;
      entry = readdir (folder);
      if (entry == NULL)
        return NULL;
      if (is_name (entry->d_name) && !is_temporary (entry->d_name) &&
          fstatat (dirfd (folder), entry->d_name, info, AT_SYMLINK_NOFOLLOW) == 0)
        return entry->d_name;
    }
}

int
hoist_store_open_file (int store, const char *path, struct stat *info)
{
  int file = open_entry (store, path, 0);

  if (file < 0 || (fstat (file, info) == 0 && S_ISREG (info->st_mode)))
    return file;

  errno = EACCES;
  return close_after (file, -1);
}

static int
open_unseen (HoistIncoming *self)
{
  g_autofree char *unique = NULL;
  int file = openat (self->parent, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);

  if (file >= 0 || errno != EOPNOTSUPP)
    return file;

  unique = g_uuid_string_random ();
  self->temporary_name = g_strconcat (TEMPORARY_PREFIX, unique, NULL);
  file = openat (self->store, self->temporary_name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (file >= 0)
    flock (file, LOCK_EX);
  return file;
}

HoistIncoming *
hoist_incoming_new (int store, const char *path)
{
  HoistIncoming *self = g_new0 (HoistIncoming, 1);
  const char *name;
  int failure;

  self->store = store;
  self->parent = open_parent (store, path, &name);
  self->file = self->parent >= 0 ? open_unseen (self) : -1;
  if (self->file >= 0)
    {
      self->name = g_strdup (name);
      return self;
    }

  failure = errno;
  hoist_incoming_free (self);
  errno = failure;
  return NULL;
}

void
hoist_incoming_write (HoistIncoming *self, GBytes *bytes)
{
  gsize left;
  const char *data = g_bytes_get_data (bytes, &left);

  while (left > 0 && self->failure == 0)
    {
      gssize written = TEMP_FAILURE_RETRY (write (self->file, data, left));

      if (written < 0)
        self->failure = errno;
      else
        {
          data += written;
          left -= written;
        }
    }
}

int
hoist_incoming_commit (HoistIncoming *self, gint64 mtime, struct stat *info)
{
  const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = mtime } };
  char source[32];

  g_snprintf (source, sizeof source, "/proc/self/fd/%d", self->file);
  errno = self->failure;
  if (self->failure != 0 || futimens (self->file, times) != 0 || fstat (self->file, info) != 0 ||
      fsync (self->file) != 0)
    return -1;

  /* Unlike a rename, a link fails if the name is taken. */
  if (linkat (AT_FDCWD, source, self->parent, self->name, AT_SYMLINK_FOLLOW) != 0)
    return -1;
  return flush_folder (self->parent);
}

void
hoist_incoming_free (HoistIncoming *self)
{
  close_after (self->file, 0);
  close_after (self->parent, 0);
  if (self->temporary_name != NULL)
    unlinkat (self->store, self->temporary_name, 0);
  g_free (self->temporary_name);
  g_free (self->name);
  g_free (self);
}
