#!/usr/bin/env python3
"""Measures the character error rate and the speed of OCR beside RapidOCR, on pages rendered from typed PDFs.

    pip install rapidocr==3.10.1 onnxruntime edlib
    python3 tests/bench/ocr.py --cli target/release/footnote-cli --pages 2 FILE.pdf...

Each page is rendered by pdftoppm at 200 dpi. Its skewed copy is rotated by 1 to 5 degrees and saved as a JPEG. Both
programs use the models of the rapidocr package. Footnote's time includes starting its processes and loading the models
for each page, and RapidOCR's does not. Every third document, in the order of their names, is held out from tuning.

There are two error rates, each an edit distance divided by the length of the reference:

- ordered: the whole page against Footnote's text of the typed page, so a difference in reading order counts.
- by line: each line of pdftotext against the most similar part of the text, so order and extra text do not count.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import edlib
import rapidocr
from PIL import Image

MODELS_DIRECTORY = Path(rapidocr.__file__).parent / "models"
DPI = 200
MIN_PAGE_CHARS = 300
HOLDOUT_INTERVAL = 3
TYPOGRAPHIC_CHARACTERS = str.maketrans("‘’“”–—−|", "''\"\"--- ")


@dataclass
class Sample:
    split: str
    variant: str
    path: Path
    typed_text: str
    reference_lines: list[str]


@dataclass
class Score:
    ordered_errors: int
    ordered_length: int
    line_errors: int
    line_length: int
    seconds: float


def run_command(*arguments: object, stdin: str = "") -> str:
    environment = os.environ | {"FOOTNOTE_MODELS_DIR": str(MODELS_DIRECTORY), "FOOTNOTE_ONLY_HOSTS": ""}
    command = [str(argument) for argument in arguments]
    return subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True, check=True).stdout


def extract_text(cli_path: Path, path: Path) -> str:
    row = json.dumps({"id": 0, "path": str(path)})
    return json.loads(run_command(cli_path.resolve(), "measure", "extract", stdin=row)).get("text", "")


def normalize_text(text: str) -> str:
    """Ignores ligatures, the shapes of quotation marks and dashes, cell separators and the amount of whitespace."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(TYPOGRAPHIC_CHARACTERS).split())


def render_samples(cli_path: Path, pdf_path: Path, split: str, page_count: int, directory: Path) -> Iterator[Sample]:
    rng = random.Random(pdf_path.name)
    total_count = int(re.findall(r"Pages:\s+(\d+)", run_command("pdfinfo", pdf_path))[0])
    for page_number in sorted(rng.sample(range(1, total_count + 1), min(page_count, total_count))):
        page_range = ["-f", page_number, "-l", page_number]
        stem = directory / f"{pdf_path.stem}-{page_number}"
        run_command("pdfseparate", *page_range, pdf_path, f"{stem}.pdf")
        typed_text = normalize_text(extract_text(cli_path, Path(f"{stem}.pdf")))
        if len(typed_text) < MIN_PAGE_CHARS:
            continue
        raw_lines = run_command("pdftotext", "-raw", *page_range, pdf_path, "-").splitlines()
        lines = [line for raw_line in raw_lines if (line := normalize_text(raw_line).rstrip("-"))]
        run_command("pdftoppm", "-r", DPI, "-png", "-singlefile", *page_range, pdf_path, stem)
        angle = rng.choice([-1, 1]) * rng.uniform(1, 5)
        skewed_image = Image.open(f"{stem}.png").rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        skewed_image.save(f"{stem}.jpg", quality=75)
        for variant, extension in [("straight", "png"), ("skewed", "jpg")]:
            yield Sample(split, variant, Path(f"{stem}.{extension}"), typed_text, lines)


def score_sample(sample: Sample, recognize_text: Callable[[Path], str]) -> Score:
    start_time = time.perf_counter()
    text = recognize_text(sample.path)
    seconds = time.perf_counter() - start_time
    sample.path.with_name(f"{sample.path.name}.txt").write_text(text, encoding="utf-8")
    text = normalize_text(text) or " "
    line_errors = sum(edlib.align(line, text, mode="HW")["editDistance"] for line in sample.reference_lines)
    ordered_errors = edlib.align(sample.typed_text, text)["editDistance"]
    return Score(ordered_errors, len(sample.typed_text), line_errors, sum(map(len, sample.reference_lines)), seconds)


def format_scores(scores: list[Score]) -> str:
    ordered_rate = sum(score.ordered_errors for score in scores) / sum(score.ordered_length for score in scores)
    median_rate = statistics.median(score.ordered_errors / score.ordered_length for score in scores)
    line_rate = sum(score.line_errors for score in scores) / sum(score.line_length for score in scores)
    seconds = statistics.mean(score.seconds for score in scores)
    return f"ordered {ordered_rate:6.2%} (median {median_rate:6.2%})  by line {line_rate:6.2%}  {seconds:5.2f} s a page"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdf_paths", nargs="+", type=Path, metavar="FILE.pdf")
    parser.add_argument("--cli", type=Path, default=Path("target/release/footnote-cli"))
    parser.add_argument("--pages", type=int, default=2, help="the number of pages sampled from each document")
    parser.add_argument("--split", choices=["tuning", "held-out"], help="measure only these documents")
    parser.add_argument("--no-rapidocr", action="store_true")
    parser.add_argument("--output", type=Path, help="a directory that keeps the images and their recognized text")
    options = parser.parse_args()

    recognizers: dict[str, Callable[[Path], str]] = {}
    if not options.no_rapidocr:
        engine = rapidocr.RapidOCR(params={"Global.log_level": "error"})
        recognizers["RapidOCR"] = lambda path: "\n".join(engine(path).txts or [])
    recognizers["Footnote"] = lambda path: extract_text(options.cli, path)

    scores: dict[tuple[str, str, str], list[Score]] = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = options.output or Path(temporary_directory)
        directory.mkdir(parents=True, exist_ok=True)
        for index, pdf_path in enumerate(sorted(options.pdf_paths, key=lambda path: path.name), 1):
            split = "tuning" if index % HOLDOUT_INTERVAL else "held-out"
            if options.split not in (None, split):
                continue
            for sample in render_samples(options.cli, pdf_path, split, options.pages, directory):
                for name, recognize_text in recognizers.items():
                    score = score_sample(sample, recognize_text)
                    scores.setdefault((sample.split, sample.variant, name), []).append(score)
                    print(f"{sample.path.name[-40:]:40} {name}  {format_scores([score])}", flush=True)
    for (split, variant, name), group in sorted(scores.items()):
        print(f"{split:8} {variant:8} {len(group):3} pages {'':12} {name}  {format_scores(group)}")


if __name__ == "__main__":
    main()
