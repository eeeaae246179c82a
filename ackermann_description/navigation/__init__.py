"""All that Nav2 needs to drive a vehicle: settings, behaviour trees, and a room to try them in."""
