"""Rules in words, pictures and pages."""
