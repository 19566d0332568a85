hanse_part(hanse_coordinator COLD "." LINKS hanse_common)
