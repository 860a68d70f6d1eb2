/* Small widgets that the dialogs share. Their texts are plain, never markup. */
#pragma once

#include <adwaita.h>

/* Also hides the other pages from screen readers, which GTK 4.8 does not. */
void hoist_widgets_show_page (GtkStack *stack, GtkWidget *page);

/* A row that leads on. */
GtkWidget *hoist_widgets_new_link_row (const char *title, const char *subtitle);
/* A flat button whose @name is its tooltip and its accessible label. */
GtkWidget *hoist_widgets_new_icon_button (const char *icon, const char *name);
/* An icon that screen readers pass over. */
GtkWidget *hoist_widgets_new_decoration (const char *icon);
/* A label of one line that shortens itself. */
GtkWidget *hoist_widgets_new_line (const char *text);
/* Gives each button within that shows only an icon its tooltip as its accessible label, which
 * neither GTK 4.8 nor the entry rows of libadwaita 1.2 do. */
void hoist_widgets_name_buttons (GtkWidget *widget);
