"""The people of a run: drawn to totals, and kept on disk where they are many."""
