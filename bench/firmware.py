"""Write a model's header, and the firmware that runs it."""

from pathlib import Path

from ..hil.firmware.header import header
from ..hil.firmware.sources import sources, unit_files
from ..pipeline.models import load_model, shipped_models
from ..scenarios import InputError
from .outputs import MADE_BY, claim, write_texts


def export_firmware(model: str | Path, out: str | Path = "model.h", with_sources: bool = False) -> list[Path]:
    """Write a trained model as a C header.

    Returns the files that were written. A source file that is there already stays, and is refused if it differs.
    """
    name, out = str(model), Path(out)
    if name not in shipped_models() and not name.lower().endswith(".json"):
        raise InputError(
            f"MODEL: got {name!r}; allowed: physio, steering, fusion, or a model file (.json) from `train`"
        )
    if out.suffix != ".h" or (with_sources and out.name != "model.h"):
        raise InputError(
            f"--out: got {str(out)!r}; allowed: a file {'called model.h' if with_sources else 'that ends in .h'}"
        )
    trained = load_model(shipped_models().get(name, Path(name)))
    texts = {out: header(trained, name, MADE_BY)}
    claim(out)
    if with_sources:
        for inner, text in (sources() | unit_files(trained.feature_set)).items():
            if not (path := out.parent / inner).exists():
                texts[path] = text
            elif not path.is_file() or path.read_text(encoding="utf-8", errors="replace") != text:
                raise InputError(
                    f"{path}: differs from the file to be written; leave out --sources, or choose another --out"
                )
    write_texts(texts)
    return list(texts)
