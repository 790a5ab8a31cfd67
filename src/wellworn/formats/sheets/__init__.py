"""Sheets for drivers: one for each route, as a page to print or as a workbook."""
