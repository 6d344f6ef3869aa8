# libclamav is under the GPL, version 2: no other program may link it.
lazaret_program(scan USES confine PACKAGES libclamav)
lazaret_embed(scan scan_data data/*)
