"""`askance bundle`."""

import typer

app = typer.Typer(help="Make the air-gap bundle.")
