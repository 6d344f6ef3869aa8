# poppler is under the GPL, so it is linked into this program and no other.
lazaret_program(pdftext USES canvas PACKAGES poppler-glib)
