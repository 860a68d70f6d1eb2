#include "ui/hoist-speed-graph.h"

#define N_SAMPLES 30 /* one a second */
#define LINE_WIDTH 1.5

struct _HoistSpeedGraph
{
  GtkWidget parent_instance;

  double samples[N_SAMPLES]; /* by second, modulo their number */
  gint64 newest;
  double peak;
};

G_DEFINE_FINAL_TYPE (HoistSpeedGraph, hoist_speed_graph, GTK_TYPE_WIDGET)

void
hoist_speed_graph_record (HoistSpeedGraph *self, double bytes_per_second)
{
  gint64 now = g_get_monotonic_time () / G_USEC_PER_SEC + N_SAMPLES;

  if (now == self->newest)
    return;

  for (gint64 second = MAX (self->newest + 1, now - N_SAMPLES); second < now; second++)
    self->samples[second % N_SAMPLES] = 0;

  self->samples[now % N_SAMPLES] = bytes_per_second;
  self->newest = now;
  self->peak = 0;
  for (int i = 0; i < N_SAMPLES; i++)
    self->peak = MAX (self->peak, self->samples[i]);

  /* With nothing to show it would look like a text entry. It keeps its room. */
  gtk_widget_set_opacity (GTK_WIDGET (self), self->peak > 0);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
hoist_speed_graph_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HoistSpeedGraph *self = HOIST_SPEED_GRAPH (widget);
  double width = gtk_widget_get_width (widget);
  double height = gtk_widget_get_height (widget);
  GdkRGBA color;
  cairo_t *cr;

  cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));
  for (int i = 0; i < N_SAMPLES; i++)
    {
      double share = self->samples[(self->newest + 1 + i) % N_SAMPLES] / MAX (self->peak, 1);

      cairo_line_to (cr, width * i / (N_SAMPLES - 1),
                     height - LINE_WIDTH / 2 - share * height * 0.8);
    }

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_set_line_width (cr, LINE_WIDTH);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke_preserve (cr);

  cairo_line_to (cr, width, height);
  cairo_line_to (cr, 0, height);
  color.alpha *= 0.2F;
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_fill (cr);
  cairo_destroy (cr);
}

static void
hoist_speed_graph_class_init (HoistSpeedGraphClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = hoist_speed_graph_snapshot;
  gtk_widget_class_set_css_name (widget_class, "speedgraph");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
hoist_speed_graph_init (HoistSpeedGraph *self)
{
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_opacity (GTK_WIDGET (self), 0);
}
