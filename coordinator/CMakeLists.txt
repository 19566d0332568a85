hanse_part(hanse_coordinator LINKS hanse_common)
target_compile_options(hanse_coordinator PRIVATE -O1)  # It sees no row, and builds sooner so.
