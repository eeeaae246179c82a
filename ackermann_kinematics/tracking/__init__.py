"""Following a path: `plan.prepare` makes it drivable, and `follower.Follower` drives it."""
