"""A learner for `kind = "command"`: it steps against the sign of each coordinate of the gradient."""

import json
import math
import sys

step = 0.0
for line in sys.stdin:
    message = json.loads(line)
    if message["op"] == "start":
        step = message["parameters"]["step"]
        point = message["start"]
    else:
        # olo projects each point on the set, and sends back the one that was played.
        moves = zip(message["point"], message["gradient"], strict=True)
        point = [x - math.copysign(step, g) for x, g in moves]
    print(json.dumps({"point": point}), flush=True)
