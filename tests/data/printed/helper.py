import json


def add(a, b):
    return a + b


def parse(text):
    return json.loads(text)
