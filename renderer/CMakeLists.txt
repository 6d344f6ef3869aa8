lazaret_program(render USES confine policy template m PACKAGES xlsxwriter pangocairo fontconfig)
lazaret_embed(render report_templates html/*)
lazaret_embed(render report_font_settings pdf/fonts.conf)
