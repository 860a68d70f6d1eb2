/* Questions and messages over a window. Headings and bodies are plain text. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

/* A message with one button. */
void hoist_show_message (GtkWindow *parent, const char *heading, const char *body);

/* Asks before a risky step. The response for @yes is "agree"; Enter and Escape decline. */
AdwMessageDialog *
hoist_question_new (GtkWindow *parent, const char *heading, const char *body, const char *yes);
/* Shows such a question, and calls @confirmed with @object if the user agrees. */
void hoist_ask_to_confirm (GtkWindow *parent,
                           const char *heading,
                           const char *body,
                           const char *yes,
                           GCallback confirmed,
                           gpointer object);

typedef void (*HoistChosenFunc) (gpointer owner, GFile **files, int n_files);

/* A file chooser for the caller to show. It calls @chosen only with files, and frees itself. */
GtkNativeDialog *hoist_file_question_new (GtkWidget *owner,
                                          const char *title,
                                          GtkFileChooserAction action,
                                          HoistChosenFunc chosen);

/* Replace, Keep Both or Skip, for every conflict at once. */
void hoist_ask_about_conflicts (GtkWindow *parent, HoistUploader *uploader);
/* Whether to give up all that has failed. */
void hoist_ask_to_discard (GtkWindow *parent, HoistUploader *uploader);
/* Shows all that is known of a failed item, and offers to copy it. */
void hoist_show_failure (GtkWindow *parent, HoistItem *item);
