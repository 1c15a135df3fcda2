"""Fuzzes each reader in turn, from seeds that are made here. `make fuzz` runs it.

Everything goes into BUILD/fuzz: a corpus for each reader, which a later run builds on, and any
input that fails. Give that file to its BUILD/fuzz_* program, in that folder.
"""

import argparse
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io

ROOT = Path(__file__).parents[2]
GUARDED = 2  # the status with which Hdf5Guard ends a process, as it should
T = np.arange(12) / 8
X = np.round(np.sin(3 * T), 3)


def rows(form):
    return "".join(form.format(t=t, x=x, i=i) for i, (t, x) in enumerate(zip(T, X, strict=True)))


def text_seeds():
    yield "\n".join((ROOT / "inputs/records/synthetic-2.csv").read_text().splitlines()[:20]) + "\n"
    yield (ROOT / "inputs/forward/gust.csv").read_text()
    yield "\ufeffDrop 4\r\n\r\nt;x;note\r\nms;mm;\r\n" + rows("{t};{x};ok\r\n").replace(".", ",")
    yield '"Time (s)","a [m/s^2]","F/kN",\n' + rows('"{t}","{x}",NaN,\n') + "Mean,0.2\n"
    yield "% fs = 2 kHz\n% x_mm v\n" + rows("  {x:.3e}  {t}\n")
    yield "X,CH1,Start,Increment,\nSequence,Volt,-1e-3,2e-6\n" + rows("{i},{x},\n")
    yield "Sample Interval,1e-3,,0,1\nVertical Units,V,,0.001,2\n" + rows(",,,1{t},{x}\n")
    yield rows("{t}\n")
    for encoding in ("utf-16", "utf-16-be", "latin-1"):
        yield ("t (µs),a (m/s²)\n" + rows("{t},{x}\n")).encode(encoding)
    yield (
        "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\nChannels\t1\t\n"
        "Y_Unit_Label\tg\t\nX0\t0\t\nDelta_X\t0.125\t\n***End_of_Header***\t\t\n"
        "X_Value\tAcceleration\tComment\n" + rows("\t{x}\n")
    )


def uff_seeds():
    def dataset(kind, sampling, data):
        axes = "".join(
            f"{code:10}    0    0    0 {'NONE':20} {unit:20}\n"
            for code, unit in [(17, "ms"), (8, "mm"), (0, "NONE"), (0, "NONE")]
        )
        head = f"    -1\n    {kind}\nx\nNONE\nNONE\nNONE\nNONE\n    1\n{sampling}\n{axes}"
        return head.encode() + data + b"    -1\n"

    even = dataset("58", "2 12 1 0.0E+00 1.25E-01 0", rows("{x:13.5E}\n").encode())
    yield even
    yield dataset("58", "4 12 0 0 0 0", rows(" {t} {x}\n").encode())
    yield even + dataset("58b 1 2 11 96", "4 12 1 0 0.125 0", X.astype("<f8").tobytes())
    units = b"    -1\n   164\n         5mm\n 1.0D+03 1.0D+03 1.0D+00\n    -1\n"
    yield units + dataset("58b 2 2 11 48", "2 12 1 0 0.125 0", X.astype(">f4").tobytes())


def hdf5_seeds():
    for options in ({}, {"chunks": (4,), "compression": "gzip"}):
        buffer = io.BytesIO()
        # The earliest form has no checksums, which would stop most changes at the door.
        with h5py.File(buffer, "w", libver="earliest") as file:
            file.attrs["fs"] = 8
            file.create_dataset("run/x", data=X, **options).attrs["units"] = "mm"
            file["v"] = (1000 * X[:, None]).astype("i2")
            file["v"].attrs.update(scale_factor=1e-3, _FillValue=-1, unit=np.bytes_("m/s"))
            file["t0"], file["t0_units"] = 0.5, "ms"
            file["log"] = np.rec.fromarrays([T, X], names="t,a")
        yield buffer.getvalue()


def matlab_seeds():
    plain = {"fs": 8, "x": X.astype("f4"), "x_unit": "mm"}
    nested = {"s": {"data": np.c_[T, X], "units": np.array(["s", "µm"], object)}}
    for variables, version in ((plain, "4"), (plain, "5"), (nested, "5")):
        buffer = io.BytesIO()
        scipy.io.savemat(buffer, variables, format=version)
        yield buffer.getvalue()


def xlsx_seeds():
    names = '<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>x</t></is></c></row>'
    data = rows('<row><c s="1"><v>45351.{i:02}</v></c><c r="B{i}"><f/><v>{x}</v></c></row>')
    links = "".join(
        f'<Link Id="{x}" Type="/{x}" Target="{x}"/>' for x in ("sharedStrings", "styles", "a")
    )
    parts = {
        "workbook.xml": '<sheet name="A" id="a"/><sheet name="B" id="a"/>',
        "_rels/workbook.xml.rels": links,
        "sharedStrings": "<si><t>t</t></si>",
        "styles": '<numFmt numFmtId="200" formatCode="[h]"/>'
        '<cellXfs><xf/><xf numFmtId="200"/></cellXfs>',
        "a": names + data,
    }
    buffer = io.BytesIO()
    # Stored, so that a change reaches the XML, which is parsed before its checksum is known.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr("xl/" + name, f"<part>{content}</part>")
    yield buffer.getvalue()


def study_seeds():
    """The shipped studies, with the files that they name in the current folder."""
    for study in sorted((ROOT / "inputs").rglob("*.toml")):
        yield re.sub(r'(?m)^#.*\n|(?<=")[\w./]+/(?=[^"/]+\.(csv|h5)")', "", study.read_text())


def expression_seeds():
    yield "k * u^n * (1 + c * v) + z"
    yield "if(u < u_max, max(u - 0.4 * u_max, 0)**1.5, sqrt(abs(u))) / mass"
    yield "sign(v) + tanh(v / 1e-3) - min(load, exp(-t), log(v0)) * cos(w * t) + sin(.5)"


SEEDS = {
    "text": text_seeds,
    "uff": uff_seeds,
    "hdf5": hdf5_seeds,
    "matlab": matlab_seeds,
    "xlsx": xlsx_seeds,
    "study": study_seeds,
    "expression": expression_seeds,
}


def prepare_studies(program):
    for record in (ROOT / "inputs").rglob("*.csv"):
        shutil.copy(record, ".")
    study = ROOT / "inputs/decide/baselines.toml"
    subprocess.run([program, "run", study, "--overwrite"], check=True, capture_output=True)
    keys = re.findall(r"(?m)^\| `(\S+)` \| (.*?) \|", (ROOT / "docs/keys.md").read_text())
    values = ["0", "1", "-1", "1e300", "1e-300", "1000000", "true", "[0, 1]", "inf"]
    words = [*values, "[sweep]", "[sweep.paired]", "[sweep.sample]", "[[record]]", "count = 3"]
    for key, rule in keys:
        choices = re.findall(r"[\w-]+", rule.partition("one of")[2])
        words += [key.rpartition(".")[2], *choices]
        words += [f"\\x0a{key} = {value}\\x0a" for value in [f"'{c}'" for c in choices] or values]
    Path("study.words").write_text("".join(f'"{word}"\n' for word in words))


def fuzz(build, name, seconds):
    """Whether it found nothing in so much CPU time."""
    Path(name).mkdir(exist_ok=True)
    for i, seed in enumerate(SEEDS[name]()):
        Path(name, f"seed-{i}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    command = [build / f"fuzz_{name if name in ('study', 'expression') else 'record'}", name]
    command += [f"-artifact_prefix={name}-", "-timeout=60", "-rss_limit_mb=4096"]
    if name == "study":
        prepare_studies(build / "hailpinn")
        command += ["-dict=study.words", "-max_len=2000"]

    settings = {"ASAN_OPTIONS": "allow_addr2line=1", "UBSAN_OPTIONS": "allow_addr2line=1"}
    settings["HAILPINN_FUZZ_READER"] = name
    if name in ("hdf5", "matlab"):
        # The library asks for whatever size a file states, and leaks a little when it gives up.
        settings["ASAN_OPTIONS"] += ":detect_leaks=0"
        settings["ASAN_OPTIONS"] += ":allocator_may_return_null=1:max_allocation_size_mb=2100"
        command += ["-malloc_limit_mb=4096"]

    log, end, status = Path(f"{name}.log"), os.times().children_user + seconds, GUARDED
    with log.open("w") as stream:
        while status == GUARDED and (left := int(end - os.times().children_user)) > 0:
            limited = ["prlimit", "--core=0", f"--cpu={left}:{left + 10}", *command]
            status = subprocess.run(limited, stderr=stream, env=os.environ | settings).returncode
    clean = status in (GUARDED, -signal.SIGXCPU)
    lines = log.read_text(errors="replace").splitlines()
    print(f"{name}:", *(lines[-1:] if clean else lines[-40:]), sep="\n", flush=True)
    return clean


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve())
    parser.add_argument("--readers", nargs="+", choices=SEEDS, default=list(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="of CPU time, for each")
    options = parser.parse_args()
    (options.build / "fuzz").mkdir(exist_ok=True)
    os.chdir(options.build / "fuzz")
    outcomes = [fuzz(options.build, name, options.seconds) for name in options.readers]
    sys.exit(0 if all(outcomes) else 1)
