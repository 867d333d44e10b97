"""scikit-learn estimators that know nothing of schedules."""
