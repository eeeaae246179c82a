"""What gives a car its commands: files, manoeuvres, a path follower and the keyboard."""
