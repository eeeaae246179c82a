# For the default car's room. Behind the short wall, the shade is 40% of white, and so is the speed.
image: speed.png
mode: scale
resolution: 0.5
origin: [-4.0, -5.5, 0.0]
negate: 0
occupied_thresh: 1.0
free_thresh: 0.0
