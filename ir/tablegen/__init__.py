"""The importer: from TableGen's records to tables. Nothing here runs when a table is loaded."""
