"""Reading a club's spreadsheet into results."""
