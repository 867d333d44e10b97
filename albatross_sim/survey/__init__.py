"""Regions and surveys: their four tables, their folders, and their trips as diaries."""
