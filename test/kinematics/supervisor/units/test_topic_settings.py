"""The topics of sources and emergency stops."""

import pytest

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.supervisor.settings import EStop, Source


@pytest.mark.parametrize("section", [Source, EStop])
def test_a_topic_is_words_between_slashes(section):
    for topic in ("a", "/Joy/Cmd_2", "_hidden/b"):
        assert section(topic).topic == topic
    for topic in ("", "2d", "joy/", "joy//a", "joy/2", "a b", "café"):
        with pytest.raises(SettingError, match=f"{topic!r} is not a topic name") as refusal:
            section(topic)
        assert refusal.value.key == "topic"
