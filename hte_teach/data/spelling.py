"""When are two names, labels or codes the same?"""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.errors import listing

YES_NO = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}
PERSON = r"p|pt|pat|patient|u?subj|subject|participant|person|record|study|rand|screening|nhs"
IDENTIFIER = re.compile(
    rf"id|mrn|patient|subject|participant|({PERSON}|randomi[sz]ation)[\W_]?(id|no|nr|num|number|code)"
    r"|(pat|subj)\w*?[\W_]?(no|nr|num|number)"
)


def tidy(text: str) -> str:
    """Text without stray spaces, and with one way of writing each accent."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", text)).split())


def label(value: Any) -> str:
    """One spelling for 2, 2.0 and "2"."""
    return f"{value + 0:.15g}" if isinstance(value, float | np.floating) else str(value)


def key(value: Any) -> str:
    """What two spellings of one name or label have in common."""
    return unicodedata.normalize("NFKC", tidy(label(value))).casefold().removesuffix(".")


def look_up(value: Any, known: Collection[Any]) -> Any:
    """`value` as `known` spells it, if just one fits; otherwise as it is. Yes, True and 01 fit 1."""
    counts_on = any(key(item).isdecimal() and key(item) not in YES_NO for item in known)

    def meaning(item: Any) -> str:
        text = re.sub(r"^0+(?=\d+$)", "", key(item))
        return text if counts_on else str(YES_NO.get(text, text))

    fits = {item for item in known if meaning(item) == meaning(value)}
    return fits.pop() if len(fits) == 1 else value


def refuse_twins(column: pd.Series) -> None:
    """Labels such as "Male" and "male" may be one, or two (as the genotypes "AA" and "Aa" are)."""
    labels = pd.Series(column.dropna().unique(), dtype=object)
    keys = labels.map(key)
    if keys.nunique() > 1 and keys.duplicated().any():
        raise ValueError(
            f"Column {column.name!r} has labels that differ only in letter case or spacing: "
            f"{listing(labels[keys.duplicated(keep=False)])}. When reading a file, pass "
            f"case={{{column.name!r}: 'merge'}} if they mean the same, or 'keep' if not. In a table, "
            'spell them alike, or keep them apart with .astype("category").'
        )
