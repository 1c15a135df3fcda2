"""Fields over a panel, in VTK's XML formats."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from hailpinn.results import Results


def files(results: Results, run: int) -> Iterator[tuple[str, bytes]]:
    """By name: the peak stresses, a map, and the frames of the wave with their times."""
    stem = f"panel-{run}"
    if stress := results.arrays("stress", run):
        faces = {f"peak_stress_{each.face.item()}": each for each in stress["peak"]}
        yield f"{stem}-stress.vtr", _grid(stress, faces)
    if chart := results.arrays("map", run):
        stones = {f"peak_stress_stone{i + 1}": x for i, x in enumerate(chart["peak_stress"])}
        yield f"{stem}-map.vtr", _grid(chart, stones)
    if wave := results.arrays("wave", run):
        root = Element("VTKFile", type="Collection", version="1.0")
        collection = SubElement(root, "Collection")
        for i, frame in enumerate(wave["deflection"]):
            name = f"{stem}-wave-{i:03}.vtr"
            SubElement(collection, "DataSet", timestep=repr(float(wave["t"][i])), file=name)
            yield name, _grid(wave, {"deflection": frame})
        yield f"{stem}-wave.pvd", tostring(root)


def _grid(places: xr.Dataset, fields: dict[str, xr.DataArray]) -> bytes:
    def add(parent: Element, name: str, values: ArrayLike) -> None:
        array = SubElement(parent, "DataArray", type="Float64", Name=name, format="ascii")
        array.text = " ".join(f"{x:.7g}" for x in np.ravel(values))

    extent = f"0 {places['x'].size - 1} 0 {places['y'].size - 1} 0 0"
    root = Element("VTKFile", type="RectilinearGrid", version="1.0")
    piece = SubElement(
        SubElement(root, "RectilinearGrid", WholeExtent=extent), "Piece", Extent=extent
    )
    data = SubElement(piece, "PointData", Scalars=next(iter(fields)))
    for name, values in fields.items():
        add(data, name, values.T)  # x varies fastest
    coordinates = SubElement(piece, "Coordinates")
    for name, points in ("x", places["x"].values), ("y", places["y"].values), ("z", np.zeros(1)):
        add(coordinates, name, points)
    return bytes(tostring(root))
