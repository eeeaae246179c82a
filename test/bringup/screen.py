"""A virtual screen, on which a test looks at windows and clicks. It is never the user's own."""

import re
import subprocess

import numpy as np
from PIL import ImageGrab
from ros_harness import needs

WIDTH, HEIGHT = 1280, 800
_TIMEOUT = 400.0  # s; without a GPU, a busy computer draws a frame now and then


class Screen:
    """With room for two windows, side by side. The bench's later processes open theirs on it."""

    def __init__(self, bench):
        needs(programs=["Xvfb", "xdotool"])
        size = f"{2 * WIDTH}x{HEIGHT}x24"
        server = bench.start(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", size
        )
        number = bench.until(lambda: re.search(r"^(\d+)$", server.output, re.M), "Xvfb")[1]
        bench.environment.update(DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb")
        self.bench = bench

    def until(self, condition, what):
        return self.bench.until(condition, what, _TIMEOUT)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.bench.environment, capture_output=True, text=True, check=False
        ).stdout

    def window(self, title, place):
        """Wait for a window, and put it in place 0 or 1."""
        found = self.until(
            lambda: self.xdotool("search", "--onlyvisible", "--name", title), f"a window {title}"
        )
        self.xdotool("windowmove", found.split()[0], place * WIDTH, 0)
        return Window(self, found.split()[0], place * WIDTH)


class Window:
    def __init__(self, screen, number, left):
        self.screen, self.number, self.left = screen, number, left

    def image(self):
        box = (self.left, 0, self.left + WIDTH, HEIGHT)
        return ImageGrab.grab(box, xdisplay=self.screen.bench.environment["DISPLAY"])

    def pixels(self, hue, left, top, right, bottom):
        """Those in a box that have a hue, in degrees, however they are lit: rows of x and y."""
        image = self.image().crop((left, top, right, bottom))
        hues, saturation, value = np.asarray(image.convert("HSV")).transpose(2, 0, 1) / 255
        near = abs((hues * 360 - hue + 180) % 360 - 180) < 6
        return np.argwhere((near & (saturation > 0.45) & (value > 0.1)).T) + np.array([left, top])

    def mouse(self, x, y, *then):
        self.screen.xdotool("mousemove", self.left + round(x), round(y), *then)
