"""A whole bot in the protocol of docs/reference/protocol.md. It needs nothing of tricklab.

tricklab tournament skat "mine=exec:python examples/bot.py" random
"""

import json
import random
import sys


def choose(request):
    legal = request["legal_moves"]
    if request["phase"] == "play":
        return random.Random(request["seed"]).choice(legal)
    return legal[0]  # pass, or the lowest bet


for line in sys.stdin:
    request = json.loads(line)
    reply = {"format": "tricklab-engine", "version": 1} if "format" in request else {"move": choose(request)}
    print(json.dumps(reply), flush=True)
