from ackermann_kinematics.car import Car
from ackermann_tools.drivers.keyboard import Keyboard

TICK = 0.02


def test_the_keyboard_drives_only_while_keys_are_held():
    keyboard = Keyboard(Car())
    assert keyboard.command(0, TICK) is None
    keyboard.press("W", 0)
    keyboard.press("\x1b[D", 0.5)
    assert keyboard.command(0.52, TICK) == (0.5, 0, 0.01, 0)
    assert keyboard.command(1.0, TICK) == (0.5, 0, 0.01, 0)
    assert keyboard.command(1.3, TICK) is None
    keyboard.press("c", 2)
    assert keyboard.command(2.3, TICK) == (0, 0, 0, 0)
