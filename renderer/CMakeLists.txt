lazaret_program(render USES confine policy template m
    PACKAGES xlsxwriter pangocairo fontconfig libcmark)
lazaret_embed(render report_templates html/* ${PROJECT_SOURCE_DIR}/gateway/common/template/report/*)
lazaret_embed(render report_font_settings pdf/fonts.conf)
