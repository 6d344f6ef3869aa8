lazaret_library(canvas USES confine m PACKAGES cairo fontconfig glib-2.0)
lazaret_embed(canvas canvas_font_settings fonts.conf)
