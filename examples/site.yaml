# A workshop of 14 m by 8 m, with shelves, two doors, a bay and a gap at a wall.
image: site.png
resolution: 0.05
origin: [-2.0, -3.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
