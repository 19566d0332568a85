hanse_part(hanse_certs LINKS hanse_common)
target_compile_options(hanse_certs PRIVATE -O1)  # It sees no row, and builds sooner so.
