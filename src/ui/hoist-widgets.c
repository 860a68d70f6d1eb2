#include "ui/hoist-widgets.h"

void
hoist_widgets_show_page (GtkStack *stack, GtkWidget *page)
{
  gtk_stack_set_visible_child (stack, page);
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (stack)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    gtk_accessible_update_state (GTK_ACCESSIBLE (child), GTK_ACCESSIBLE_STATE_HIDDEN, child != page,
                                 -1);
}

GtkWidget *
hoist_widgets_new_link_row (const char *title, const char *subtitle)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                    "title-lines", 2, NULL);
  GtkWidget *arrow = hoist_widgets_new_decoration ("go-next-symbolic");

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  adw_action_row_set_subtitle (row, subtitle);
  adw_action_row_add_suffix (row, arrow);
  g_object_bind_property (row, "activatable", arrow, "visible", G_BINDING_DEFAULT);

  return GTK_WIDGET (row);
}

static void
name_after_tooltip (GtkWidget *button)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  gtk_widget_get_tooltip_text (button), -1);
}

void
hoist_widgets_name_buttons (GtkWidget *widget)
{
  g_autofree char *icon = NULL;

  if (GTK_IS_BUTTON (widget) || GTK_IS_MENU_BUTTON (widget))
    g_object_get (widget, "icon-name", &icon, NULL);
  if (icon != NULL && gtk_widget_get_tooltip_text (widget) != NULL)
    {
      g_signal_connect (widget, "notify::tooltip-text", G_CALLBACK (name_after_tooltip), NULL);
      name_after_tooltip (widget);
    }

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    hoist_widgets_name_buttons (child);
}

GtkWidget *
hoist_widgets_new_icon_button (const char *icon, const char *name)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  name_after_tooltip (button);
  return button;
}

GtkWidget *
hoist_widgets_new_decoration (const char *icon)
{
  return g_object_new (GTK_TYPE_IMAGE, "icon-name", icon, "accessible-role",
                       GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
}

GtkWidget *
hoist_widgets_new_line (const char *text)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "single-line-mode", TRUE,
                       "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 32, "hexpand", TRUE,
                       NULL);
}
