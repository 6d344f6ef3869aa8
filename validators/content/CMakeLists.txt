lazaret_program(content USES confine policy unpack safexml jsonwalk
    PACKAGES libmagic gumbo libcmark libpng libjpeg libqpdf)
