#include "config.h"

#include "upload/hoist-local.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glib/gi18n.h>

static char *
resolve_links (const char *path)
{
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_canonicalize_filename (path, NULL);
}

/* A link that was dropped keeps its own name. */
static char *
resolve_all_but_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *above = NULL;
  g_autofree char *folder = NULL;

  if (g_str_equal (name, ".") || g_str_equal (name, "..") || g_str_equal (name, "/"))
    return resolve_links (path);

  above = g_strndup (path, g_strrstr (path, name) - path);
  folder = resolve_links (above);
  return g_build_filename (folder, name, NULL);
}

static gboolean
is_below_any (const char *path, GHashTable *folders)
{
  g_autofree char *above = g_strdup (path);
  char *slash;

  while ((slash = strrchr (above, '/')) != NULL)
    {
      *slash = '\0';
      if (g_hash_table_contains (folders, above))
        return TRUE;
    }
  return FALSE;
}

void
hoist_local_resolve_paths (HoistDrop *drop)
{
  g_autoptr (GHashTable) real = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();

  for (char **path = drop->paths; *path != NULL; path++)
    g_hash_table_add (real, resolve_links (*path));

  for (char **path = drop->paths; *path != NULL; path++)
    {
      char *plain = resolve_all_but_name (*path);
      gboolean is_link = g_file_test (plain, G_FILE_TEST_IS_SYMLINK);

      if (g_hash_table_add (seen, plain) && (is_link || !is_below_any (plain, real)))
        g_strv_builder_add (kept, plain);
    }

  g_strfreev (drop->paths);
  drop->paths = g_strv_builder_end (kept);
}

void
hoist_local_set_error (GError **error, int code)
{
  if (code == ENOENT)
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_UNREADABLE,
                         _ ("Not found. It may have been moved or deleted"));
  else
    g_set_error (error, HOIST_ERROR, HOIST_ERROR_UNREADABLE, _ ("Cannot be read: %s"),
                 g_strerror (code));
}

gboolean
hoist_local_stat (const HoistEntry *file, struct stat *info, GError **error)
{
  g_autofree char *path = hoist_entry_dup_local_path (file);

  if (fstatat (AT_FDCWD, path, info, hoist_entry_was_dropped (file) ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
    hoist_local_set_error (error, errno);
  else if (!S_ISREG (info->st_mode))
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_UNREADABLE,
                         _ ("This is no longer an ordinary file. Add it again"));
  else
    return TRUE;
  return FALSE;
}

DIR *
hoist_local_open_folder (const HoistEntry *folder, GError **error)
{
  g_autofree char *path = hoist_entry_dup_local_path (folder);
  int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
  DIR *dir;
  int fd;

  if (hoist_entry_get_depth (folder) > HOIST_MAX_DEPTH)
    return HOIST_FAIL_NULL (error, HOIST_ERROR_UNREADABLE,
                            _ ("Folders are nested more than %d deep here. Add this one by itself"),
                            HOIST_MAX_DEPTH);

  fd = open (path, hoist_entry_was_dropped (folder) ? flags : flags | O_NOFOLLOW);
  dir = fd >= 0 ? fdopendir (fd) : NULL;
  if (dir == NULL)
    hoist_local_set_error (error, errno);
  return dir;
}

const char *
hoist_local_read_name (DIR *folder)
{
  const struct dirent *item;

  do
    {
      errno = 0;
      item = readdir (folder);
    }
  while (item != NULL && (g_str_equal (item->d_name, ".") || g_str_equal (item->d_name, "..")));
  return item != NULL ? item->d_name : NULL;
}

/* A pattern with a slash inside it is for a path, which may start with the name that was dropped.
 */
static gboolean
matches (const char *typed, const char *path, gboolean is_folder)
{
  g_autofree char *copy = g_strdup (typed);
  const char *pattern = copy;
  const char *inside = strchr (path, '/');

  if (g_str_has_suffix (copy, "/"))
    {
      if (!is_folder)
        return FALSE;
      copy[strlen (copy) - 1] = '\0';
    }
  if (strchr (pattern, '/') == NULL)
    return fnmatch (pattern, inside != NULL ? strrchr (path, '/') + 1 : path, 0) == 0;

  pattern += g_str_has_prefix (pattern, "./") ? 2 : *pattern == '/';
  return fnmatch (pattern, path, FNM_PATHNAME) == 0 ||
         (inside != NULL && fnmatch (pattern, inside + 1, FNM_PATHNAME) == 0);
}

static gboolean
is_excluded (const HoistEntry *folder, const char *name, gboolean is_folder)
{
  GStrv patterns = folder->drop->options.excludes;
  g_autofree char *above = NULL;
  g_autofree char *path = NULL;

  if (patterns == NULL || *patterns == NULL)
    return FALSE;

  above = hoist_entry_dup_path (folder);
  path =
    folder->parent != NULL ? g_build_path ("/", above, name, NULL) : g_path_get_basename (name);
  for (; *patterns != NULL; patterns++)
    if (matches (*patterns, path, is_folder))
      return TRUE;
  return FALSE;
}

HoistResult
hoist_local_get_skip (const HoistEntry *folder, const char *name, mode_t mode)
{
  if (is_excluded (folder, name, S_ISDIR (mode)))
    return HOIST_RESULT_SKIPPED_EXCLUDED;
  if (S_ISLNK (mode))
    return HOIST_RESULT_SKIPPED_LINK;
  return S_ISREG (mode) || S_ISDIR (mode) ? HOIST_RESULT_NONE : HOIST_RESULT_SKIPPED_SPECIAL;
}

gboolean
hoist_local_peek (const HoistEntry *folder, gboolean *empty, GError **error)
{
  g_autoptr (DIR) dir = hoist_local_open_folder (folder, error);
  const char *name;
  struct stat info;

  if (dir == NULL)
    return FALSE;

  *empty = TRUE;
  while (*empty && (name = hoist_local_read_name (dir)) != NULL)
    *empty = fstatat (dirfd (dir), name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
             hoist_local_get_skip (folder, name, info.st_mode) != HOIST_RESULT_NONE;
  return TRUE;
}

static char *
dup_home (const HoistEntry *top)
{
  return top->branch != NULL ? g_strdup (top->name) : g_path_get_dirname (top->name);
}

gboolean
hoist_local_is_mounted (const HoistEntry *top)
{
  g_autofree char *path = dup_home (top);
  g_autofree char *above = g_build_filename (path, "..", NULL);
  struct stat own, parent;

  return stat (path, &own) == 0 && stat (above, &parent) == 0 && own.st_dev != parent.st_dev;
}

gboolean
hoist_local_check_present (const HoistEntry *entry, GError **error)
{
  const HoistEntry *top = hoist_entry_get_top (entry);
  g_autofree char *path = dup_home (top);
  g_autofree char *shown = NULL;
  g_autoptr (DIR) dir = opendir (path);

  if (top->origin == HOIST_ORIGIN_ABSENT || (dir == NULL && errno == EACCES))
    return TRUE;
  /* Where a drive was mounted, an empty folder is left. */
  if (dir != NULL && (top->origin != HOIST_ORIGIN_MOUNT || hoist_local_read_name (dir) != NULL ||
                      hoist_local_is_mounted (top)))
    return TRUE;

  shown = g_filename_display_name (path);
  return HOIST_FAIL (
    error, HOIST_ERROR_SOURCE_MISSING,
    _ ("“%s” is missing. Plug its drive in or put it back, and the upload goes on"), shown);
}

void
hoist_local_explain (const HoistEntry *entry, GError **error)
{
  GError *missing = NULL;

  if (!g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_UNREADABLE) ||
      hoist_local_check_present (entry, &missing))
    return;

  g_error_free (*error);
  *error = missing;
}
