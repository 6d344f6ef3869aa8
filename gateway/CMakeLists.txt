lazaret_subdirectories(common/* helpers/* *)
