"""The example's car with slipping tyres. `examples/` is no package, so it is run by its path."""

import runpy

from support import ROOT

_EXAMPLE = runpy.run_path(str(ROOT / "examples" / "single_track.py"))
FRONT, REAR, SingleTrack = (_EXAMPLE[name] for name in ("FRONT", "REAR", "SingleTrack"))
