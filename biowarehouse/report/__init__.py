"""The HTML report, and displays for notebooks."""
