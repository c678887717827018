"""Reading a spreadsheet: `grid` turns a file into rows of text, and `reader` turns those into results."""
