"""AALpy and nerode read each other's DOT."""

import pytest
from aalpy.utils import load_automaton_from_file


@pytest.mark.parametrize(
    "source",
    [
        "examples/languages/tomita3.json",
        "examples/languages/ecommerce.json",
        r're:(login "send(a, b)"* [,<é] | "label")+',
    ],
)
def test_aalpy_loads_our_dot_and_we_load_its_copy(nerode, tmp_path, source):
    ours = nerode("show", source, "--out", tmp_path / "ours.dot")["dfa"]
    theirs = load_automaton_from_file(tmp_path / "ours.dot", "dfa")
    assert theirs.initial_state.state_id == "0" and len(theirs.states) == len(ours["transitions"])
    for state in theirs.states:
        number = int(state.state_id)
        row = {str(symbol): int(target.state_id) for symbol, target in state.transitions.items()}
        assert row == dict(zip(ours["alphabet"], ours["transitions"][number], strict=True))
        assert state.is_accepting == (number in ours["accepting"])

    theirs.save(tmp_path / "theirs")
    assert nerode("show", tmp_path / "theirs.dot")["dfa"] == ours
