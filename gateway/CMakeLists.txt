lazaret_subdirectories(*)
