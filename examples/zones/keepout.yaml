# For the default car's room. The black square, x from 2 to 4 and y from -0.5 to 1.5, is forbidden.
image: keepout.png
resolution: 0.5
origin: [-4.0, -5.5, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
