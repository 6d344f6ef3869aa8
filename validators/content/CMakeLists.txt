lazaret_program(content USES confine policy unpack safexml
    PACKAGES libmagic gumbo libcmark libpng libjpeg libqpdf)
