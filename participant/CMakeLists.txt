hanse_part(hanse_participant LINKS hanse_common ZLIB::ZLIB)
