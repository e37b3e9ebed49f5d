"""build.py CORPUS: write the lexicon that the built-in models share. Run it from the repository's root.

internal/detect/model/lexicon.go describes the file, and the hashes here must equal those of package detect.
"""

import gzip
import json
import math
import re
import struct
import sys
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import teacher
from teacher import Floats

SLOT_BITS, MEANING_WIDTH, NAME_WIDTH, LIST_FEATURES = 18, 64, 32, 12
MASK = (1 << 64) - 1
CONTINUES, PREFIX_ONLY = 1 << 13, 1 << 12  # bits of a class
HAN_WORD = re.compile(r"[\u4e00-\u9fff]{1,4}")
PAIRS = Path("internal/detect/simplified.txt").read_text().replace("\n", "")
SIMPLIFIED = str.maketrans(PAIRS[::2], PAIRS[1::2])
PARTS_OF_SPEECH = ["nr", "nrt", "nrfg", "ns", "nt", "nz", "n", "v", "a", "m", "t", "d", "r"]


def fold(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c)).lower().translate(SIMPLIFIED)


def token_hash(word: str) -> int:
    h = 14695981039346656037
    for c in word:
        h = (h ^ ord(c)) * 1099511628211 & MASK
    return h


def entry_hash(word: str) -> int:
    h = 0
    for token in word if HAN_WORD.fullmatch(word) else [word]:
        h = (((h << 23 & MASK) | h >> 41) ^ token_hash(token)) * 0x9E3779B97F4A7C15 & MASK
        h ^= h >> 32
    return h


def bucket(value: float, *limits: float) -> int:
    return sum(bool(value >= limit) for limit in limits)


class Lists:
    """What the word lists say of a word, as numbers from 0 to 1 and as one small class."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> dict[str, dict[str, Any]]:
            rows: dict[str, dict[str, Any]] = {}
            with gzip.open(folder / f"{name}.jsonl.gz") as lines:
                for rank, row in enumerate(map(json.loads, lines)):
                    rows.setdefault(fold(row["text"]), row | {"rank": rank})
            return rows

        self.rows = {path.name.split(".")[0]: read(path.name.split(".")[0]) for path in folder.glob("*.gz")}
        self.given = Counter(fold(Path("data/pii/lists/zh-given.txt").read_text()))
        self.foreign = Counter(fold(Path("data/pii/lists/zh-foreign.txt").read_text()))
        self.foreign.update("".join(w for w, row in self.rows["zh-words"].items() if row["pos"] == "nrt"))
        self.places = {w[:-1] for w, row in self.rows["zh-divisions"].items() if len(w) > 2 and row["level"] != "township"}

    def top(self, name: str, n: int) -> list[str]:
        return list(self.rows[name])[:n]

    def rank(self, name: str, word: str) -> float:
        row = self.rows[name].get(word)
        return 1 - math.log(row["rank"] + 1) / 13 if row else 0

    def count(self, name: str, word: str) -> float:
        return math.log1p(self.rows[name].get(word, {}).get("count", 0)) / 14

    def english(self, word: str) -> list[float]:
        ranked = ("us-given-female", "us-given-male", "us-surnames", "en-words-spoken", "en-words-wikipedia")
        listed = ("world-given", "world-surnames", "en-street-types", "en-address-words", "en-titles")
        return [self.rank(name, word) for name in ranked] + [0.5 * (word in self.rows[name]) for name in listed]

    def character(self, c: str) -> list[float]:
        counts = [self.count(name, c) for name in ("zh-surnames", "zh-given-chars", "zh-words")]
        return [
            *counts,
            math.log1p(self.given[c]) / 4,
            math.log1p(self.foreign[c]) / 6,
            0.5 * (c in self.rows["zh-address-words"]),
        ]

    def english_class(self, word: str, personal: float) -> int:
        female, male, surname, spoken, written, given, family, street, unit, title = self.english(word)
        kind = 1 if street else 2 if title else 3 if unit else 0
        first, last = max(bucket(max(female, male), 0.01, 0.5), given > 0), max(bucket(surname, 0.25, 0.42), family > 0)
        common = bucket(max(spoken, written), 0.2, 0.32, 0.48)
        return 1 + (((first * 3 + last) * 4 + common) * 4 + kind) * 4 + bucket(personal, 0.15, 0.4, 0.7)

    def chinese_class(self, word: str) -> int:
        if len(word) == 1:
            surname, given, _, modern, foreign, address = self.character(word)
            names = bucket(surname, 0.01, 0.45, 0.6) * 3 + bucket(max(given * 1.5, modern), 0.15, 0.4)
            return 1024 + (names * 3 + bucket(foreign, 0.3, 0.6)) * 2 + (address > 0)
        pos = self.rows["zh-words"].get(word, {}).get("pos")
        part = PARTS_OF_SPEECH.index(pos) + 1 if pos in PARTS_OF_SPEECH else 0
        place = word in self.places or word in self.rows["zh-divisions"]
        return 2048 + (part * 2 + place) * 3 + bucket(self.count("zh-words", word), 0.33, 0.5)


def principal(vectors: Floats, sample: Floats, width: int) -> Floats:
    centred = sample - sample.mean(0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    projected: Floats = (vectors - sample.mean(0)) @ axes[:, ::-1][:, :width]
    return projected


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def meaning_vectors(words: list[str]) -> Floats:
    vectors, chinese = unit(teacher.meanings(words)), np.array([bool(HAN_WORD.fullmatch(w)) for w in words])
    for language in (chinese, ~chinese):  # what is left is the meaning, not the language
        vectors[language] -= vectors[language].mean(0)
    projected = principal(vectors, vectors, MEANING_WIDTH)
    return unit(projected / np.sqrt(projected.std(0))) * 2


def entity_vectors(words: list[str], lists: Lists) -> Floats:
    """Whether the model knows the word, three probes for kinds of name, then its main directions."""
    vectors, whole = teacher.entities(words)
    features = np.array([lists.english(w) for w in words])
    given, surname, word = features[:, :2].max(1), features[:, 2], features[:, 3:5].max(1)
    targets = np.stack([given > word + 0.1, surname > word + 0.05, (given > word) | (surname > word)], 1).astype(np.float32)
    probes = np.zeros_like(targets)
    for group in (whole, ~whole):
        x = np.c_[unit(vectors[group]), np.ones(group.sum(), np.float32)]
        probes[group] = x @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ targets[group])
    rest = principal(unit(vectors), unit(vectors[whole]), NAME_WIDTH - LIST_FEATURES - 2)
    out: Floats = np.c_[0.5 * whole, probes, rest * 2.5]
    return out


def vocabulary(lists: Lists) -> tuple[list[str], list[str]]:
    """The words with a meaning vector, and the further ones that only the tagger reads."""
    own = Counter(
        w for path in sorted(Path("data").glob("*/train/*.txt")) for w in re.findall(r"[a-z]+", path.read_text().lower())
    )
    chinese = [w for w in lists.rows["zh-words"] if HAN_WORD.fullmatch(w)]
    characters = list(dict.fromkeys("".join([*chinese, *lists.rows["zh-surnames"], *lists.given, *lists.foreign])))
    common = [
        *lists.top("en-words-spoken", 16000),
        *lists.top("en-words-wikipedia", 18000),
        *(w for w, n in own.items() if n > 1),
    ]
    common += [*characters, *chinese[:24000]]
    rare = [*lists.top("en-words-spoken", 40000), *lists.top("en-words-wikipedia", 55000), *lists.top("us-surnames", 30000)]
    for name in ("us-given-female", "us-given-male", "world-given", "world-surnames", "en-street-types", "en-address-words"):
        rare += lists.rows[name]
    rare += [*chinese[:42000], *sorted(lists.places)]
    usable = [w for w in dict.fromkeys(common + rare) if re.fullmatch(r"[a-z]+", w) or HAN_WORD.fullmatch(w)]
    first = set(common)
    return [w for w in usable if w in first], [w for w in usable if w not in first]


def quantise(vectors: Floats) -> bytes:
    return bytes(np.clip(np.round(vectors * 127), -127, 127).astype(np.int8).tobytes())


def main(corpus: Path) -> None:
    lists = Lists(corpus / "pii/lists")
    common, rare = vocabulary(lists)
    english = [w for w in common + rare if w.isascii()]
    words = common + [w for w in rare if w.isascii()]  # the ones with a row
    meanings, row = meaning_vectors(common), {w: i for i, w in enumerate(words)}
    names, classes = np.zeros((len(words), NAME_WIDTH), np.float32), {}
    for word, vector in zip(english, entity_vectors(english, lists), strict=True):
        names[row[word]] = [*lists.english(word), *vector]
        classes[word] = lists.english_class(word, vector[3])
    for word in (w for w in common + rare if not w.isascii()):
        classes[word] = lists.chinese_class(word)
        if len(word) == 1 and word in row:
            names[row[word]] = [*(-x for x in lists.character(word)), *meanings[row[word]][: NAME_WIDTH - 6]]
    for word in [w for w in classes if not w.isascii() and len(w) > 2]:
        classes[word[:2]] = classes.get(word[:2], PREFIX_ONLY) | CONTINUES
    slots, no_row = np.zeros(1 << SLOT_BITS, "<u8"), (1 << 18) - 1
    for word, word_class in classes.items():  # commonest first, so those take one probe
        at = (h := entry_hash(word)) % len(slots)
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = h >> 32 << 32 | row.get(word, no_row) << 14 | word_class
    header = struct.pack("<2I56x", len(common), len(words))
    Path("internal/detect/model/weights/lexicon.bin").write_bytes(header + slots.tobytes() + quantise(meanings) + quantise(names))
    print(f"{len(classes)} entries, {len(common)} with a meaning")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
