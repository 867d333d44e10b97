"""What is refused in the four tables, which days are set aside, and what `check` remarks on."""
