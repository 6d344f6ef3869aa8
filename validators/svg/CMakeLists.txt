lazaret_program(svg USES canvas PACKAGES librsvg-2.0)
