/* The receiver's folder. Paths are relative to it and never lead out of it: "..", and links, are
 * refused. Nothing that exists is changed. Calls block, and fail with -1 or NULL and errno. */
#pragma once

#include <dirent.h>
#include <glib.h>
#include <sys/stat.h>

/* Returns the descriptor that the other calls take as @store. */
int hoist_store_open (const char *folder);

/* Returns once its name is on the disk. Any thread may call it. */
int hoist_store_make_folder (int store, const char *path);
DIR *hoist_store_open_folder (int store, const char *path);
/* The next entry's name, or NULL at the end, where errno is 0. */
const char *hoist_store_read_entry (DIR *folder, struct stat *info);
/* A regular file, for reading. */
int hoist_store_open_file (int store, const char *path, struct stat *info);

/* A file that is out of sight until it is whole. */
typedef struct _HoistIncoming HoistIncoming;

HoistIncoming *hoist_incoming_new (int store, const char *path);
/* A failure is reported by hoist_incoming_commit(). */
void hoist_incoming_write (HoistIncoming *self, GBytes *bytes);
/* Returns once the file and its name are on the disk. Any thread may call it. */
int hoist_incoming_commit (HoistIncoming *self, gint64 mtime, struct stat *info);
void hoist_incoming_free (HoistIncoming *self);
