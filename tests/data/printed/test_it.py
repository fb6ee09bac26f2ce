import json

import helper


def test_sum():
    assert helper.add(1, 1) == 3


def test_parse():
    print("some output")
    helper.parse("{")


def test_passes():
    pass
