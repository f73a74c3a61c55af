"""Files and tables: reading, naming and limiting what users give us."""
