"""PDF: from characters and lines at their places on a page, to blocks."""
