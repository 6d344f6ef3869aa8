lazaret_program(collect USES confine unpack safexml PACKAGES ext2fs com_err)
