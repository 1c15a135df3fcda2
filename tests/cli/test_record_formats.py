"""Records in binary formats, workbooks and gzip, as other programs write them."""

import bz2
import gzip
import io
import json
import lzma
import re
import subprocess
import tarfile
import time
import zipfile
import zlib

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.io.wavfile
import xarray as xr

# u'' + 5 u' + 1e4 u = 0. A wrong unit of time shows in the law, and one of length in the range.
T = np.arange(200) * 1e-3
U = 1e-3 * np.exp(-2.5 * T) * np.cos(np.sqrt(1e4 - 2.5**2) * T)
MM = 1e3 * U
GAP = np.arange(200) % 50 == 25


def inspect(hailpinn, name):
    """The lines above the columns, and for each column its unit, factor, first and so on."""
    head, columns = hailpinn("inspect", name).stdout.split("\n\n")[:2]
    keys, *rows = (re.split(r"  +", line) for line in columns.splitlines())
    return head, {row[1]: dict(zip(keys, row, strict=True)) for row in rows}


def check(hailpinn, name, column, *words, missing=0):
    head, columns = inspect(hailpinn, name)
    shown = columns[column]
    assert float(shown["to SI"]) * float(shown["max"]) == pytest.approx(1e-3, rel=1e-6), head
    assert float(shown["to SI"]) * float(shown["min"]) == pytest.approx(U.min(), rel=1e-3)
    assert int(shown["missing"]) == missing
    done = hailpinn(
        "identify", name, "--unknown", "u,v", "--json", "--overwrite", "-o", "o.h5", *words
    )
    law = json.loads(done.stdout.splitlines()[0])["terms"]
    assert law["u"]["estimate"] == pytest.approx(1e4, rel=1e-4)
    assert law["v"]["estimate"] == pytest.approx(5, rel=1e-3)


def refusal(hailpinn, name, *words):
    message = hailpinn("identify", name, *words, status=2).stderr
    assert name in message
    return message


def hdf5(hailpinn, items, name="lab.h5", **options):
    """A key with @ is an attribute of what stands before it."""
    with h5py.File(hailpinn.folder / name, "w", **options) as file:
        for key, value in items.items():
            owner, at, attribute = key.partition("@")
            if at:
                file[owner or "/"].attrs[attribute] = value
            else:
                file[key] = value
    return name


def put(hailpinn, data, name="lab"):
    (hailpinn.folder / name).write_bytes(data)
    return name


@pytest.mark.parametrize(
    "step",
    [
        {"dt": 1.0, "dt@units": "ms"},
        {"dt": 1000, "dt@UNIT": np.bytes_("µs".encode("latin-1"))},
        {"dt": 1.0, "dt_units": "ms"},
        {"@dt": 1.0, "@dt_units": "ms"},
        {"run@dt": 1.0, "@TimeUnit": "ms"},
        {"run/u@wf_increment": 1.0, "run/u@wf_xunit_string": "ms"},
        {"run/u@dx": 7, "run/u@x_increment": 1.0, "run/u@x_units": "ms"},
        {"@dt_ms": 1, "@time_units": "s"},
        {"@dt": "1 ms"},
        {"meta/fs": 1.0, "meta/fs@Units": "kHz", "meta/gains": [1, 2]},
        {"@fs": 1000, "@time_units": "ms"},
        {"run@dt": 1e-3, "slow/T": np.ones(100), "slow/dt": 60},
        {"run/t": 1e3 * T, "@time_units": "ms"},
    ],
    ids=str,
)
def test_hdf5_time_has_its_unit(hailpinn, step):
    check(hailpinn, hdf5(hailpinn, {"run/u": U} | step), "run/u")


@pytest.mark.parametrize(
    "key",
    [
        *("run/u@" + key for key in ["Units", "UNIT", "unit_string", "NI_UnitDescription", "EU"]),
        *["run/u_units", "run@u_unit", "run@units", "units/u"],
    ],
)
def test_hdf5_units_are_found_however_they_are_spelt(hailpinn, key):
    check(hailpinn, hdf5(hailpinn, {"run/u": MM, "run/t": T, key: "mm"}), "run/u")


def test_hdf5_start_has_its_unit(hailpinn):
    items = {"u": U, "u@wf_increment": 1, "u@wf_start_offset": -20, "u@wf_xunit_string": "ms"}
    assert "-0.02 s + 0.001 s" in inspect(hailpinn, hdf5(hailpinn, items))[0]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ({"dt": 1, "dt@units": "ticks"}, "give rate"),
        ({"dt_ms": 1, "dt_ms@units": "s"}, "contradicts"),
        ({"t": T, "u@units": ["mm", "in"]}, "unclear, in u/units"),
        ({"t": T, "u@units": 7}, "not known"),
    ],
)
def test_hdf5_in_doubt_is_not_taken_for_si(hailpinn, items, cause):
    assert cause in refusal(hailpinn, hdf5(hailpinn, {"u": U} | items))


@pytest.mark.parametrize(
    ("fill", "attributes"),
    [
        (-9999, {"missing_value": -9999}),
        ([9, 9, 8, 8], {"missing_value": [8, 9]}),
        (-999.9, {"missing_value": -999.9}),  # which is another number in single precision
        (-9999, {"missing_value": "-9999"}),
        (-7, {"valid_min": -1}),
        (7, {"valid_max": 1e-3}),
        ([7, -7, 7, -7], {"valid_range": [-1, 1]}),
        (9.969209968386869e36, {}),
    ],
)
def test_missing_values_are_no_data(hailpinn, fill, attributes):
    u = U.astype("f4")
    u[GAP] = fill
    items = {"t": T, "u": u} | {"u@" + key: value for key, value in attributes.items()}
    check(hailpinn, hdf5(hailpinn, items), "u", missing=4)


@pytest.mark.parametrize("limits", [np.int16([-30000, 30000]), [-1.05e-3, 1.05e-3]])
def test_limits_of_packed_values_are_in_their_own_type(hailpinn, limits):
    counts = np.where(GAP, 32767, np.round(U * 3e7)).astype("i2")
    items = {"t": T, "u": counts, "u@scale_factor": 1 / 3e7, "u@valid_range": limits}
    check(hailpinn, hdf5(hailpinn, items), "u", missing=4)


def test_hdf5_matrices_and_tables(hailpinn):
    named = ["--time", "data_1", "--displacement", "data_2"]
    for data in (np.c_[1e3 * T, MM], np.c_[1e3 * T, MM].T):
        items = {
            "data": data,
            "data@units": ["ms", "mm"],
            "gains": [1, 2],
            "image": np.ones((300, 99)),
        }
        check(hailpinn, hdf5(hailpinn, items), "data_2", *named)
    table = np.rec.fromarrays([np.arange(200), MM.astype("f4")], names="t_ms,u_mm")
    check(hailpinn, hdf5(hailpinn, {"log": table, "fft": np.fft.fft(U, 256)}), "log/u_mm")
    check(hailpinn, hdf5(hailpinn, {"t": T, "u": U, "calibration": np.ones((999, 2))}), "u")


STEPS = np.arange(200).astype("timedelta64[ms]")
STAMPS = (np.datetime64("2024-02-29T23:59:59.9") + STEPS).astype("datetime64[ns]")


@pytest.mark.parametrize(
    ("coordinate", "units"),
    [(None, None), (STEPS, None), (STAMPS, None), (STAMPS, "nanoseconds since 1970-01-01")],
    ids=["none", "timedelta", "datetime", "epoch"],
)
def test_xarray(hailpinn, coordinate, units):
    data = xr.Dataset({"u": ("time", MM, {"units": "mm"})})
    data = data.assign_attrs(dt=1e-3) if coordinate is None else data.assign_coords(time=coordinate)
    encoding = {"time": {"units": units}} if units else {}
    data.to_netcdf(hailpinn.folder / "lab.nc", engine="h5netcdf", encoding=encoding)
    check(hailpinn, "lab.nc", "u")
    if units:
        assert inspect(hailpinn, "lab.nc")[1]["time"]["last"] == "1.99e+08"


def matlab(variables, **options):
    buffer = io.BytesIO()
    scipy.io.savemat(buffer, variables, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("options", [{}, {"do_compression": True, "oned_as": "column"}])
@pytest.mark.parametrize(
    ("variables", "column"),
    [
        ({"t": T, "u": U, "note": "dry", "fft": np.fft.fft(U, 256), "none": []}, "u"),
        ({"Fs": np.int16(1000), "u_mm": MM.astype("f4")}, "u_mm"),
        ({"shot": {"dt": 1, "dt_units": "ms", "u": 1e6 * U, "units": "µm"}}, "shot/u"),
        ({"t": np.arange(200), "u": MM, "units": {"t": "ms", "u": "mm"}}, "u"),
        ({"fs": 1000, "shots": np.array([{"u": U}, {"u": U[:9]}])}, "shots/1/u"),
    ],
    ids=["vectors", "rate", "struct", "struct of units", "cells"],
)
def test_matlab(hailpinn, variables, column, options):
    check(hailpinn, put(hailpinn, matlab(variables, **options)), column)


@pytest.mark.parametrize("units", [np.array(["ms", "mm"], object), np.array(["ms", "mm"])])
def test_matlab_matrix(hailpinn, units):
    for data in (np.c_[1e3 * T, MM], np.c_[1e3 * T, MM].T):
        name = put(hailpinn, matlab({"data": data, "units": units}))
        check(hailpinn, name, "data_2", "--time", "1", "--displacement", "2")


def test_matlab_4(hailpinn):
    variables = {"Tinterval": 1e-3, "u": MM, "u_unit": "mm"}
    check(hailpinn, put(hailpinn, matlab(variables, format="4")), "u")


def test_matlab_7_3(hailpinn):
    items = {"s/u": MM[None], "s/fs": [[1e3]], "#refs#/a": np.ones(999)}
    for key, text in {"s/units": "mm", "s/note": "dry " * 60}.items():
        items[key] = np.frombuffer(text.encode("utf-16-le"), "u2")[:, None]
        items[key + "@MATLAB_class"] = np.bytes_("char")
    name = hdf5(hailpinn, items, userblock_size=512)
    with (hailpinn.folder / name).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")
    check(hailpinn, name, "s/u")


FORMATS = ["General", "yyyy\\-mm\\-dd hh:mm:ss.000", "[h]:mm:ss.000", '0.0 "mm";[Red]-0.0']
DATE, CLOCK, LABELLED = 1, 2, 3


def styled(number, style):
    return (f's="{style}"', f"<v>{number:.16g}</v>")


def workbook(sheets, properties=""):
    """A cell is None, a number, a shared text, or the attributes and content of its element."""
    strings, parts = [], {}

    def cell(value, reference):
        if isinstance(value, str):
            strings.append(value if "<" in value else f"<t>{value}</t>")
            value = ('t="s"', f"<v>{len(strings) - 1}</v>")
        attributes, content = value if isinstance(value, tuple) else ("", f"<v>{value}</v>")
        return f'<c r="{reference}" {attributes}>{content}</c>'

    listed, links = "", ""
    for i, (name, rows) in enumerate(sheets.items()):
        body = "".join(
            f'<row r="{r}">'
            + "".join(
                cell(v, f"{c}{r}") for c, v in zip("BCDE", row, strict=False) if v is not None
            )
            + "</row>"
            for r, row in enumerate(rows, 1)
            if row
        )
        # Once sheets have been moved or deleted, their numbers are not those of their parts.
        parts[f"worksheets/sheet{9 - i}.xml"] = (
            f"<worksheet><sheetData>{body}</sheetData></worksheet>"
        )
        listed += f'<sheet name="{name}" sheetId="{i + 1}" r:id="s{i}"/>'
        links += f'<Relationship Id="s{i}" Target="worksheets/sheet{9 - i}.xml"/>'
    for kind in ("sharedStrings", "styles"):
        links += f'<Relationship Id="{kind}" Type="urn:/{kind}" Target="/xl/{kind}.xml"/>'
    codes = "".join(
        f"<numFmt numFmtId='{164 + i}' formatCode='{c}'/>" for i, c in enumerate(FORMATS)
    )
    styles = "".join(f'<xf numFmtId="{164 + i}"/>' for i in range(len(FORMATS)))
    parts |= {
        "workbook.xml": f'<workbook xmlns:r="r">{properties}<sheets>{listed}</sheets></workbook>',
        "_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "sharedStrings.xml": "<sst>" + "".join(f"<si>{s}</si>" for s in strings) + "</sst>",
        "styles.xml": f"<styleSheet><numFmts>{codes}</numFmts><cellStyleXfs><xf numFmtId='14'/>"
        f"</cellStyleXfs><cellXfs>{styles}</cellXfs></styleSheet>",
    }
    return zipped({"xl/" + name: text for name, text in parts.items()})


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ROWS = [list(row) for row in zip(1e3 * T, MM, strict=True)]
SHEET = [["t (ms)", "u (mm)"], *ROWS]


def test_a_workbook_has_the_layouts_of_text(hailpinn):
    top = [["Drop 4, 7.5 g"], [], ["Date", styled(45351, DATE)], [], ["t", "u"], ["ms", "mm"]]
    sheets = {
        "Notes": [["Panel 3"], ["wet"]],
        "Empty": [],
        "Data": [*top, *ROWS[:90], [], *ROWS[90:], [], ["Mean", 0.1]],
        "Rig": [["mass", 0.02], ["height", 1.5], ["shots", 3]],
    }
    name = put(hailpinn, workbook(sheets))
    check(hailpinn, name, "u")
    assert "sheet 'Data'; names on line 5" in inspect(hailpinn, name)[0]


def test_every_kind_of_cell_keeps_its_meaning(hailpinn):
    runs = "<r><t>u (m</t></r><r><t>m)</t></r><rPh><t>yu</t></rPh>"
    rows = [[("", f"<f>ROW()</f><v>{t}</v>"), styled(u, LABELLED)] for t, u in ROWS]
    rows[25][1] = ('t="e"', "<f>NA()</f><v>#N/A</v>")
    rows[75][1] = ('t="str"', '<f>""</f><v></v>')
    rows[125][1] = None
    for heading in (runs, ('t="inlineStr"', f"<is>{runs}</is>")):
        name = put(hailpinn, workbook({"Data": [["t\n(ms)", heading], *rows]}))
        check(hailpinn, name, "u (mm)", missing=3)


@pytest.mark.parametrize(
    ("cell", "properties", "shown"),
    [
        (styled(45351.5 + 0.125 / 86400, DATE), "", "2024-02-29T12:00:00.125000"),
        (
            styled(43889.5 + 25e-6 / 86400, DATE),
            '<workbookPr date1904="1"/>',
            "2024-02-29T12:00:00.000025",
        ),
        (styled(0.75 + 0.125 / 86400, CLOCK), "", "18:00:00.125000"),
        (('t="e"', "<v>#DIV/0!</v>"), "", "#DIV/0!"),
        (("", "<f>B2</f><v/>"), "", "#VALUE! (a formula that was never calculated"),
    ],
)
def test_a_cell_that_is_no_number_is_shown_with_its_sheet_and_row(
    hailpinn, cell, properties, shown
):
    name = put(hailpinn, workbook({"Data": [*SHEET[:9], [8, cell], *SHEET[10:]]}, properties))
    assert f"lab[Data]:10: '{shown}" in refusal(hailpinn, name)


def test_of_two_sheets_of_data_neither_is_chosen_unasked(hailpinn):
    name = put(
        hailpinn, workbook({"One": [SHEET[0], *([t, 2 * u] for t, u in ROWS)], "Two": SHEET})
    )
    assert "both 'One/u (mm)' and 'Two/u (mm)'" in refusal(hailpinn, name)
    check(hailpinn, name, "Two/u (mm)", "--displacement", "Two/u (mm)")
    name = put(hailpinn, workbook({"One": SHEET, "Two": [*SHEET[:50], ["paused"], *SHEET[50:]]}))
    assert "lab[Two]:51: text before more numbers" in refusal(hailpinn, name)


CSV = ("t (ms),u (mm)\n" + "".join(f"{t},{u}\n" for t, u in ROWS)).encode()


def test_gzip_around_any_format(hailpinn):
    h5 = (hailpinn.folder / hdf5(hailpinn, {"t": T, "u": U})).read_bytes()
    for data, column in [
        (CSV, "u (mm)"),
        (CSV.decode().encode("utf-16"), "u (mm)"),
        (h5, "u"),
        (matlab({"t": T, "u": U}), "u"),
        (workbook({"Data": SHEET}), "u (mm)"),
    ]:
        check(hailpinn, put(hailpinn, gzip.compress(data)), column)
    name = put(hailpinn, gzip.compress(CSV[:999]) + gzip.compress(CSV[999:]) + bytes(50))
    assert "rows    200" in inspect(hailpinn, name)[0]
    assert "twice" in refusal(hailpinn, put(hailpinn, gzip.compress(gzip.compress(CSV))))


def test_a_bomb_is_refused_before_it_is_unpacked(hailpinn):
    blanks = b" " * 100_000_000
    packed = zlib.compress(blanks)
    element = np.uint32([15, len(packed)]).tobytes() + packed
    for data in (
        gzip.compress(blanks[:10_000_000]) * 1000,
        matlab({}) + element * 100,
        zipped({"xl/workbook.xml": blanks}),
    ):
        start = time.monotonic()
        assert "unpacks to more than the limit" in refusal(hailpinn, put(hailpinn, data))
        assert time.monotonic() - start < 5


WHOLE = {
    "gzip": gzip.compress(CSV, mtime=0),
    "mat": matlab({"s": {"t": T, "u": U}}),
    "compressed mat": matlab({"s": {"t": T, "u": U}}, do_compression=True),
    "xlsx": workbook({"Data": SHEET}),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_a_cut_file_is_refused(hailpinn, kind):
    data = WHOLE[kind]
    for size in (*range(130, len(data), len(data) // 20), len(data) - 5):
        assert "cut off" in refusal(hailpinn, put(hailpinn, data[:size]))


@pytest.mark.parametrize("kind", WHOLE)
def test_a_damaged_file_is_refused_or_reads_as_before(hailpinn, kind):
    data = WHOLE[kind]
    before = hailpinn("inspect", put(hailpinn, data)).stdout
    for at in (*range(116, 320, 4), *range(320, len(data), 97)):
        put(hailpinn, data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        command = hailpinn.command("inspect", "lab")
        done = subprocess.run(command, cwd=hailpinn.folder, capture_output=True, timeout=60)
        if done.returncode != 0:
            assert (done.returncode, done.stderr[:13]) == (2, b"hailpinn: lab"), at
        elif kind != "mat":  # which has no checksum
            assert done.stdout.decode() == before, at


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def tar(buffer):
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("empty.csv"))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"TDSm\x0e\0\0\0", "TDMS.*nptdms"),
        (bytes(xr.Dataset({"u": ("t", U)}).to_netcdf(engine="scipy")), "netCDF-3.*h5netcdf"),
        (written(lambda file: np.save(file, U)), "npy.*numpy.load"),
        (written(lambda file: np.savez(file, u=U)), "zip.*npz"),
        (written(lambda file: scipy.io.wavfile.write(file, 1000, U)), "WAV.*wavfile"),
        (written(tar), "tar archive.*unpack"),
        (b"PAR1\x15\x04", "Parquet.*pandas"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "xls.*save it"),
        (
            zipped({"mimetype": "application/vnd.oasis.opendocument"}, zipfile.ZIP_STORED),
            "ods.*xlsx",
        ),
        (bz2.compress(CSV), "bzip2.*unpack"),
        (lzma.compress(CSV), "xz.*unpack"),
        (U.tobytes() + bytes(8), "binary, in no known format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(hailpinn, data, words):
    assert re.search(words, refusal(hailpinn, put(hailpinn, data)))
