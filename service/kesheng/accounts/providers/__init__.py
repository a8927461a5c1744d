"""The school's own sign-in, which vouches for a 工号 or 学号. Nothing here stores or logs."""
