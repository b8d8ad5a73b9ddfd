"""A model pack on disk, and one small class for each model's role."""
