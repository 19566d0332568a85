hanse_part(hanse_participant LINKS hanse_common ZLIB::ZLIB)
set_source_files_properties(queries/sample.cpp queries/tally.cpp PROPERTIES COMPILE_OPTIONS -O3)  # They loop over every row.
