"""Reads a day of orders from a CSV file or a workbook, as order systems export it and as people type it.

`day.read` is the way in. `csv_rows` and `workbook` give rows of text; `table` finds the header and what each column
holds; `stops` and `vehicles` read the columns. How a column is spelt is decided from all of its cells.
"""
