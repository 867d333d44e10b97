"""One person's day: its timetable, its room for another stop, and its vehicles."""
