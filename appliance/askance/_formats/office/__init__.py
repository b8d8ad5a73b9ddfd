"""The files of word processors, spreadsheets and slides."""
