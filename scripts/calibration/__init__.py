"""Does each analysis give the right answer on simulated data, under its own model and away from it?"""
