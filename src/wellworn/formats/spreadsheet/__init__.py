"""Reads a day of orders from a CSV file or a workbook, as order systems export it and as people type it.

`day.read` is the way in. `csv_rows` and `workbook` give rows of text; `table` finds the header and what each column
holds; `stops` and `vehicles` read the columns. How a column is spelt is decided from all of its cells.

Where one reading is plainly meant, it is taken. Where two are possible and give different plans, the file is refused
with the cell, and with the option that settles it. Nothing that bears on the plan is left to a warning.
"""
