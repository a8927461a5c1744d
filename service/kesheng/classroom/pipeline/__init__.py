"""From an upload to its text: checks, jobs, leases and the workers that run them."""
