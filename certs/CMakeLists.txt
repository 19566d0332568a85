hanse_part(hanse_certs LINKS hanse_common)
