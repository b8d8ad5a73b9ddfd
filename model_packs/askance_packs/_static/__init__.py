"""The static variant of a pack: fixed shapes, standard operators and activation scales set beforehand."""
