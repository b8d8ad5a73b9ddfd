"""Recipes, blueprints and the builder behind `askance pack`. Not a public API: use the commands."""
