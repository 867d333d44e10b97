"""Importing a French travel survey from the folder that MobiSurvStd makes of it."""
