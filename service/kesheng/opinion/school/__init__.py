"""A school's own opinion models: training them, keeping them, and the one in use."""
