# A circuit 2.2 m wide and about 43 m long, for a 1:10 car. It starts at the origin, along x.
image: track.png
resolution: 0.05
origin: [-8.0, -2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
