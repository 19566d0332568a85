hanse_part(hanse_participant COLD "blur|daemon|gate|ledger|masks|participant|policy|settings"
  LINKS hanse_common ZLIB::ZLIB $<LINK_ONLY:date::date-tz> unistring)
set_source_files_properties(data/arrow/type.cpp PROPERTIES COMPILE_DEFINITIONS USE_OS_TZDB=1)
set_source_files_properties(queries/sample.cpp queries/tally.cpp PROPERTIES COMPILE_OPTIONS -O3)  # They loop over every row.
set_source_files_properties(local/design.cpp local/examples.cpp local/linear.cpp PROPERTIES COMPILE_OPTIONS -O3)  # Likewise.
