"""Learning from a network, beside AALpy on onnxruntime.

On an imperfect network, AALpy learns for a few seconds, with its imports and loading left out, and a
whole process of nerode's learns as many states. On any other, each is a whole process: nerode's default
extraction with its certificate, and L* alone.
"""

import json
import sys
from collections.abc import Iterator

import networks
import peers
from measure import Bench, Row, answer, command
from networks import Network

PAC = {"method": "pac", "epsilon": peers.EPSILON, "delta": peers.DELTA, "max_length": peers.MAX_LENGTH}
# A network that needs more states than this is imperfect.
MANY_STATES = 60


def rows(bench: Bench) -> Iterator[Row]:
    seconds = 0.3 if bench.quick else 5
    for network in [*networks.given(bench), *networks.trained(bench)]:
        if answer(_pac(network, "tree", MANY_STATES))["stopped"] == "max-states":
            yield from (_states(bench, network, learner, seconds) for learner in ("lstar", "tree"))
        else:
            yield _whole(bench, network, seconds)


def _pac(network: Network, learner: str, states: int) -> list[str]:
    return command(
        "extract", [network.path], network.options | PAC | {"learner": learner, "max_states": states}
    )


def _states(bench: Bench, network: Network, learner: str, seconds: float) -> Row:
    model, start = network.peer(), bench.clock()
    states, _ = peers.learn(learner, network.options["alphabet"], model.accepts, seconds)
    theirs = states / (bench.clock() - start)
    line = _pac(network, learner, states)
    ours = len(answer(line)["dfa"]["transitions"]) / bench.process(line)
    task = "Learning with L*" if learner == "lstar" else "Learning with a tree"
    return Row(task, f"{network.name}, {states} states", ours, "AALpy", theirs, "states/s")


def _whole(bench: Bench, network: Network, seconds: float) -> Row:
    line = command("extract", [network.path], network.options)
    settings = map(json.dumps, (network.options, network.threshold, seconds))
    peer = [sys.executable, peers.__file__, str(network.path), *settings]
    # On a sparse language L* is quick because it finds nothing, so the sizes are shown.
    sizes = f"{len(answer(line)['dfa']['transitions'])} states against {answer(peer)[0]}"
    return Row(
        "Whole extraction", f"{network.name}, {sizes}", bench.process(line), "AALpy", bench.process(peer), "s"
    )
