"""A model for `nerode --command`: does Python's `float` take this text?

nerode extract --command 'python3 examples/programs/is_number.py' --alphabet 0,1,.,e,-,_
"""

import json
import sys


def probability(word: list[str]) -> float:
    try:
        float("".join(word))
    except ValueError:
        return 0.0
    return 1.0


for line in sys.stdin:
    print(json.dumps([probability(word) for word in json.loads(line)]), flush=True)
