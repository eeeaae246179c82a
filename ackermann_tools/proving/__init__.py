"""The proving ground. Only `embedded_runs` needs MuJoCo, and the rest works with any simulator."""
