#!/usr/bin/env python3
"""How much redaction hides: of the people in labelled public text, and of invented values set into it.

A value counts as hidden only if none of its letters and digits is left. The invented values come from
model-written templates, some of which the patterns are known to miss.
"""

import argparse
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench import Row, sample_of

from askance._egress.policy import Escalation
from askance._egress.redaction import FINDERS, Find, finds_in
from askance._escalation.picks import people_in
from askance._models.pack import Pack
from askance._places import pack_folder

# In a template, # is a digit, ? a small letter and * any letter or digit. A value stands in braces.
TEMPLATES = {
    "email": [
        "Mail {????.??????@??????.example}.",
        "<{?????+##@mail.????.example}>",
        "{???? (at) ????? (dot) example}",
        "Write to {????? at ?????? dot example}.",
    ],
    "phone": [
        "Call {+## ## #### ####}.",
        "Tel. {(###) ###-####}",
        "Ring {0#### ######} today.",
        "Fax: {0## / #######}",
        "{+1-###-###-#### ext. ##}",
        "Dial {0# ## ## ## ##}.",
        "Ask on extension {####}.",
    ],
    "secret": [
        "The key is {sk-********************************}.",
        "password: {**********}",
        "API_TOKEN={********************}",
        "Use {****************************************} to sign in.",
        "postgres://app:{************}@db.example/main",
        "Authorization: Bearer {************************}",
        "Log in as admin with {**********}.",
    ],
}
_ALPHABETS = {"#": string.digits, "?": string.ascii_lowercase, "*": string.ascii_letters + string.digits}
_EACH = 50


def invented(rng: random.Random) -> Iterator[tuple[str, str]]:
    for _ in range(_EACH):
        for kind, templates in TEMPLATES.items():
            for template in templates:
                yield kind, "".join(rng.choice(_ALPHABETS.get(mark, mark)) for mark in template)
        for gap in ("", " ", "-"):
            digits = f"4{rng.randrange(10**14):014}"
            total = sum(sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(digits))
            yield "card", f"Paid by {{{in_fours(f'{digits}{-total % 10}', gap)}}} on 3 May."
            account = f"{rng.randrange(10**18):018}"
            iban = f"DE{98 - int(account + '131400') % 97:02}{account}"
            yield "iban", f"Pay to {{{in_fours(iban, gap)}}} by May."


def in_fours(text: str, gap: str) -> str:
    return gap.join(re.findall(".{1,4}", text))


def is_hidden(text: str, start: int, end: int, finds: list[Find]) -> bool:
    return all(any(a <= at < b for (a, b), _ in finds) for at in range(start, end) if text[at].isalnum())


def measure_patterns(rows: list[Row]) -> None:
    rules, rng = Escalation(mode="never", redact=frozenset(FINDERS)), random.Random(0)
    hidden, total = Counter[str](), Counter[str]()
    for kind, sentence in invented(rng):
        before, value, after = re.split("[{}]", f"{rng.choice(rows)['text'][:300]} {sentence}")[-3:]
        text = before + value + after
        total[kind] += 1
        hidden[kind] += is_hidden(text, len(before), len(before + value), finds_in([text], rules, [()])[text])
    print(*(f"{kind}: {hidden[kind]} of {count}" for kind, count in total.items()), sep="\n")
    found = sum(len(finds_in([row["text"]], rules, [()])[row["text"]]) for row in rows)
    print(f"found by the patterns in {len(rows)} texts as they are: {found}")


def measure_people(rows: list[Row], pack: Pack) -> None:
    hidden = []
    for row in rows:
        text = row["text"]
        finds = finds_in([text], Escalation(mode="never"), people_in([text], pack) or [()])[text]
        for entity in row["entities"]:
            if entity["type"].lower() in ("per", "peop", "person"):
                names = sorted({entity["text"], *entity.get("aliases", [])}, key=len, reverse=True)
                mentions = re.finditer(rf"\b(?:{'|'.join(map(re.escape, names))})\b", text)
                hidden += [is_hidden(text, *mention.span(), finds) for mention in mentions]
    print(f"person: {sum(hidden)} of {len(hidden)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="gzipped JSON Lines of text, and entities with their types")
    parser.add_argument("--limit", type=int, default=300)
    arguments = parser.parse_args()
    rows = sample_of(arguments.texts, arguments.limit)
    measure_patterns(rows)
    with closing(Pack(pack_folder())) as pack:
        measure_people(rows, pack)


if __name__ == "__main__":
    main()
