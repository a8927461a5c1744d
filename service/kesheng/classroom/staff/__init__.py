"""What teachers, officers and administrators do. Each use case checks who is asking."""
