hanse_part(hanse_certs COLD "." LINKS hanse_common)
