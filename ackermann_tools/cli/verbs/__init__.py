"""One verb a file. Each defines a click command of the same name as the file."""
