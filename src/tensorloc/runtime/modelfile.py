"""The `.tloc` file, which docs/model-file.md specifies."""

import json
import os
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from tensorloc.runtime import pyramid
from tensorloc.runtime.errors import InputError
from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform
from tensorloc.runtime.model import Model
from tensorloc.runtime.network import MAP_KNOTS, SCAN_KNOTS, Network
from tensorloc.runtime.sheet import Sheet, peak_table

MAGIC = b"TLOC"
VERSION = 1
MOST_BYTES = 256_000_000
"""The limit on a file and on its inflated body. Four times as many corrections may stand in it."""

_HEADER = struct.Struct("<4sHII")  # magic, version, the body's length and its CRC-32
_SECTIONS = {
    "summary": "u1",
    "labels": "u1",
    "macs": "u1",
    "names": "u1",
    "radios": "<u4",
    "geo": "<f8",
    "radius": "<f4",
    "widths": "<u4",
    "weights": "<f2",
    "frames": "<f8",
    "layout": "<u4",
    "support": "u1",
    "peaks": "u1",
    "gaps": "u1",
    "values": "i1",
}
_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")


def pack(model: Model) -> bytes:
    is_mac = np.array([bool(_MAC.fullmatch(name)) for name in model.aps])
    order = np.argsort(~is_mac, kind="stable")
    names, macs = [model.aps[ap] for ap in order], is_mac.sum()
    radios = model.radio_of_ap[order]
    gaps, values = _to_runs(np.concatenate([sheet.corrections for sheet in model.sheets]))
    sections = {
        "summary": bytearray(json.dumps(model.summary, separators=(",", ":"), allow_nan=False).encode()),
        "labels": _joined([label for key in model.floors for label in key]),
        "macs": bytearray.fromhex("".join(names[:macs]).replace(":", "")),
        "names": _joined(names[macs:]),
        # Mostly each AP's radio is the last one's or the next, so differences deflate well.
        "radios": np.diff(radios, prepend=0) % model.radios,
        "geo": model.geo.to_degrees if model.geo else (),
        "radius": model.radius_weights,
        "widths": (model.radios, *model.network.first.shape, len(model.network.last)),
        "weights": np.concatenate([weights.ravel() for weights in model.network.weights()]),
        "frames": [(*sheet.origin, sheet.cell) for sheet in model.sheets],
        "layout": [
            number
            for sheet in model.sheets
            for number in (
                sheet.floor,
                *sheet.support.shape,
                *sheet.steps,
                len(sheet.neighbours),
                *sheet.neighbours,
            )
        ],
        "support": np.concatenate([sheet.support.ravel() for sheet in model.sheets]),
        "peaks": peak_table(model.sheets, model.radios),
        "gaps": gaps,
        "values": values,
    }
    body = b""
    deflater = zlib.compressobj(9, wbits=-15, memLevel=9, strategy=zlib.Z_FILTERED)
    for name, dtype in _SECTIONS.items():
        content = np.asarray(sections[name]).astype(dtype).tobytes()
        # Ending the block gives each section a Huffman code of its own.
        body += deflater.compress(struct.pack("<I", len(content)) + content) + deflater.flush(zlib.Z_BLOCK)
    body += deflater.flush()
    return _HEADER.pack(MAGIC, VERSION, len(body), zlib.crc32(body)) + body


def read(path: str | os.PathLike[str]) -> Model:
    with Path(path).open("rb") as file:
        return unpack(file.read(MOST_BYTES), os.fspath(path))


def unpack(content: bytes, name: str = "model") -> Model:
    if not content.startswith(MAGIC):
        raise InputError(f"{name}: not a tensorloc model")
    if len(content) < _HEADER.size:
        raise InputError(f"{name}: the model is cut short")
    _, version, length, checksum = _HEADER.unpack_from(content)
    body = content[_HEADER.size :]
    if version > VERSION:
        raise InputError(
            f"{name}: the model has format {version}, from a newer tensorloc; upgrade to open it"
        )
    if len(body) < length:
        raise InputError(
            f"{name}: the model is cut short, at {len(content)} of {length + _HEADER.size} bytes"
        )
    if version < 1 or len(body) > length or zlib.crc32(body) != checksum:
        raise InputError(f"{name}: the model was altered or damaged, as its checksum does not match")
    try:
        return _model_from(_sections(zlib.decompressobj(-15).decompress(body, MOST_BYTES)))
    except (ValueError, IndexError, ArithmeticError, RecursionError, struct.error, zlib.error) as error:
        raise InputError(f"{name}: the model is malformed ({error})") from None


def _sections(body: bytes) -> dict[str, np.ndarray]:
    sections, at = {}, 0
    for name, dtype in _SECTIONS.items():
        (length,) = struct.unpack_from("<I", body, at)
        sections[name] = np.frombuffer(body, dtype, length // np.dtype(dtype).itemsize, at + 4)
        at += 4 + length
    return sections


def _model_from(sections: dict[str, np.ndarray]) -> Model:
    radios, channels, width, narrower = sections["widths"].tolist()
    macs = [mac.tobytes().hex(":") for mac in sections["macs"].reshape(-1, 6)]
    labels = _split(sections["labels"])
    shapes = [(len(SCAN_KNOTS) + 1, len(MAP_KNOTS), channels), (channels,), (channels, width)]
    shapes += [(channels, width), (width,), (width, narrower), (narrower,), (narrower,)]
    weights = np.split(sections["weights"].astype(np.float32), np.cumsum([np.prod(s) for s in shapes[:-1]]))
    geo = [tuple(row) for row in sections["geo"].reshape(-1, 6).tolist()]
    model = Model(
        aps=(*macs, *_split(sections["names"])),
        radio_of_ap=sections["radios"].astype(np.intp).cumsum() % max(radios, 1),
        floors=tuple(FloorKey(*key) for key in zip(labels[::2], labels[1::2], strict=True)),
        sheets=_sheets_from(sections, radios),
        network=Network(*(flat.reshape(shape) for flat, shape in zip(weights, shapes, strict=True))),
        radius_weights=sections["radius"].reshape(channels + 2),
        geo=GeoTransform((geo[0], geo[1])) if geo else None,
        summary=json.loads(sections["summary"].tobytes()),
    )
    if (
        (len(model.aps), model.radios) != (len(model.radio_of_ap), radios)
        or max(sheet.floor for sheet in model.sheets) >= len(model.floors)
        or max(max(sheet.neighbours) for sheet in model.sheets) >= len(model.sheets)
        or not all(np.isfinite(sections[name]).all() for name in ("geo", "radius", "weights", "frames"))
    ):
        raise ValueError("its parts do not agree")
    return model


def _sheets_from(sections: dict[str, np.ndarray], radios: int) -> tuple[Sheet, ...]:
    layout, supports = sections["layout"].tolist(), sections["support"]
    corrections = _from_runs(sections["gaps"], sections["values"])
    frames, all_peaks = sections["frames"].reshape(-1, 3).tolist(), sections["peaks"].reshape(-1, radios)
    sheets = []
    for (x, y, cell), peaks in zip(frames, all_peaks, strict=True):
        fixed = 4 + pyramid.DEPTH
        floor, rows, columns, *steps, count = layout[:fixed]
        neighbours, layout = tuple(layout[fixed : fixed + count]), layout[fixed + count :]
        support, supports = supports[: rows * columns].reshape(rows, columns), supports[rows * columns :]
        present = np.flatnonzero(peaks)
        size = len(present) * sum(pyramid.node_counts(pyramid.parents_of(np.argwhere(support))))
        own, corrections = corrections[:size].reshape(size), corrections[size:]
        sheets.append(
            Sheet(floor, (x, y), cell, support, present, peaks[present], neighbours, np.array(steps), own)
        )
    return tuple(sheets)


def _to_runs(sparse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each non-zero value, and the count of zeros before it in bytes of which 255 means "and more"."""
    at = np.append(np.flatnonzero(sparse), len(sparse))
    whole, rest = np.divmod(np.diff(at, prepend=-1) - 1, 255)
    gaps = np.full(len(at) + whole.sum(), 255, np.uint8)
    gaps[np.cumsum(whole + 1) - 1] = rest
    return gaps, sparse[at[:-1]]


def _from_runs(gaps: np.ndarray, values: np.ndarray) -> np.ndarray:
    ends = gaps < 255
    at = (gaps + ends).cumsum(dtype=np.intp)[ends] - 1
    if at[-1] > 4 * MOST_BYTES:
        raise ValueError("its map is too large")
    sparse = np.zeros(at[-1], np.int8)
    sparse[at[:-1]] = values
    return sparse


def _joined(texts: list[str]) -> bytearray:
    return bytearray(b"".join(text.encode() + b"\xff" for text in texts))  # 0xFF never occurs in UTF-8


def _split(section: np.ndarray) -> list[str]:
    return [text.decode() for text in section.tobytes().split(b"\xff")[:-1]]
