lazaret_program(content USES confine cryptography policy unpack safexml jsonwalk
    PACKAGES libmagic gumbo libcmark libpng libjpeg libqpdf)
