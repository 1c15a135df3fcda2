"""docs/architecture.md against the code."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ROWS = re.findall(r"(?m)^\| `([a-z]+)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text())
USES = {layer: set(re.findall(r"`(\w+)`", uses)) for layer, uses in ROWS}


def includes(layer):
    """Pairs of a file's name and a header that it includes."""
    return [
        (path.name, header)
        for path in (ROOT / "src" / layer).rglob("*.*")
        for header in re.findall(r'(?m)^#\s*include\s*([<"].*?)[>"]', path.read_text())
    ]


def below(layer):
    return USES[layer].union(*map(below, USES[layer]))


def test_the_table_has_every_folder_after_those_that_it_uses():
    assert set(USES) == {path.name for path in (ROOT / "src").iterdir()}
    order = list(USES)
    assert all(uses <= set(order[: order.index(layer)]) for layer, uses in USES.items())


@pytest.mark.parametrize("layer", USES)
def test_a_layer_includes_and_links_only_what_the_table_says(layer):
    included = {header[1:].split("/")[0] for _, header in includes(layer) if header[0] == '"'}
    assert included - {layer} <= below(layer)
    linked = re.search(r"USES([a-z\s]*)", (ROOT / "src" / layer / "CMakeLists.txt").read_text())
    assert set(linked[1].split() if linked else []) == USES[layer]


def test_the_core_knows_no_files_mpi_terminal_or_boost():
    order = list(USES)
    core = [pair for layer in order[: order.index("records")] for pair in includes(layer)]
    outside = r"<(filesystem|[fi]o?stream|cstdio|unistd|mpi|hdf5|highfive|toml|boost)"
    assert not [pair for pair in core if re.match(outside, pair[1])]


def test_estimation_knows_no_physics():
    assert "physics" not in below("estimation")


def test_a_task_includes_no_other_and_is_named_outside_its_folder_only_by_the_registry():
    folders = {path.name for path in (ROOT / "src/tasks").iterdir() if path.is_dir()} - {"common"}
    for path in (ROOT / "src").rglob("*pp"):
        used = set(re.findall(r'#include "tasks/(\w+)/', path.read_text())) & folders
        assert used <= {path.parent.name}, path
    assert set(re.findall(r"X\((\w+)\)", (ROOT / "src/tasks/registry.cpp").read_text())) == folders
