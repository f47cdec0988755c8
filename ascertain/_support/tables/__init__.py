"""Reading a table as people save it: any separator or sheet, with a title and empty rows."""

from ascertain._support.tables.finding import Records, as_heading, find_table, read_table

__all__ = ["Records", "as_heading", "find_table", "read_table"]
