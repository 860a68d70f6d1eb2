/* A modal window that Escape closes, and whose work in threads ends with it.
 *
 * Properties: "busy". */
#pragma once

#include <adwaita.h>

#include "ui/hoist-work.h"

#define HOIST_TYPE_DIALOG (hoist_dialog_get_type ())
G_DECLARE_DERIVABLE_TYPE (HoistDialog, hoist_dialog, HOIST, DIALOG, AdwWindow)

struct _HoistDialogClass
{
  AdwWindowClass parent_class;
};

/* Cancels the work before it, and is busy until this one is done. The dialog is its owner. */
void hoist_dialog_start (HoistDialog *self, const HoistWork *work, gpointer data);
void hoist_dialog_stop (HoistDialog *self);

/* A message with one button. */
void hoist_dialog_tell (GtkWindow *parent, const char *heading, const char *body);
/* Asks before a risky step. The response for @yes is "agree"; Enter and Escape decline. */
AdwMessageDialog *
hoist_dialog_new_question (GtkWindow *parent, const char *heading, const char *yes);

/* Lets the user pick a local file. @chosen is called only if that happens. */
void hoist_dialog_choose_file (GtkWidget *owner,
                               const char *title,
                               void (*chosen) (gpointer owner, const char *path));

/* Also hides the other pages from screen readers, which GTK 4.8 does not. */
void hoist_dialog_show_page (GtkStack *stack, GtkWidget *page);

/* A row that shows plain text, and leads on. */
GtkWidget *hoist_dialog_new_link_row (const char *title, const char *subtitle);
/* For the description of an AdwStatusPage, which takes markup. */
void hoist_dialog_describe (AdwStatusPage *page, const char *text);
/* A flat button whose @name is its tooltip and its accessible label. */
GtkWidget *hoist_dialog_new_icon_button (const char *icon, const char *name);
/* An icon that screen readers pass over. */
GtkWidget *hoist_dialog_new_decoration (const char *icon);
/* A label of one line that shortens itself. */
GtkWidget *hoist_dialog_new_line (const char *text);
/* libadwaita 1.2 gives the buttons in its entry rows a tooltip, but no accessible label. */
void hoist_dialog_name_buttons (GtkWidget *widget);
