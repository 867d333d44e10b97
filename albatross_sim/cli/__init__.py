"""The command line: arguments, progress and display."""
