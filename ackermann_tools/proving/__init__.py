"""The proving ground. Only `embedded_runs` needs MuJoCo; the rest serves any simulator."""
