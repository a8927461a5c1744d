"""Statistics and scikit-learn estimators that know nothing of schools."""
