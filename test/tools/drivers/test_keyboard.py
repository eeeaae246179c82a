from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.keyboard import Keyboard

TICK = 0.02


def test_the_keyboard_drives_only_while_keys_are_held():
    keyboard = Keyboard(Car())
    assert keyboard.command(0, TICK) is None
    keyboard.press("W", 0)
    keyboard.press("\x1b[D", 0.5)
    assert keyboard.command(0.52, TICK) == Command(0.5, steering=0.01)
    assert keyboard.command(1.0, TICK) == Command(0.5, steering=0.01)
    assert keyboard.command(1.3, TICK) is None
    keyboard.press("c", 2)
    assert keyboard.command(2.3, TICK) == Command(0, steering=0)
