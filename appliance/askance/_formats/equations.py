"""Equations on one line, from Office's markup or from MathML: `(a+b)/2`, `√(x²+1)`."""

from collections.abc import Iterator

from askance._formats.container import Element, attribute, name_of
from askance._formats.runs import LOWERED, RAISED, Run, fraction, grouped, typeset

_OFFICE_SCRIPTS = {"sub": LOWERED, "sup": RAISED}
_MATHML_SCRIPTS = {
    "msub": (LOWERED,),
    "msup": (RAISED,),
    "msubsup": (LOWERED, RAISED),
    "munder": (LOWERED,),
    "mover": (RAISED,),
    "munderover": (LOWERED, RAISED),
}
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), "") | {0x2061: " "}


def office_math(node: Element) -> Iterator[Run]:
    name = name_of(node)
    if name == "t":
        yield Run(node.text or "")
    elif name in _OFFICE_SCRIPTS:
        yield Run(_office_text(node), _OFFICE_SCRIPTS[name])
    elif name == "lim":
        yield Run(_office_text(node), LOWERED if name_of(node.getparent()) == "limLow" else RAISED)
    elif name == "f" and _setting(node, "type", "bar") == "noBar":  # a stack, as in a binomial
        yield Run(", ".join(map(_office_text, node.iterchildren("{*}num", "{*}den"))))
    elif name == "f":
        yield from fraction(_office_text(node.find("{*}num")), _office_text(node.find("{*}den")))
    elif name == "rad":
        yield from _root(_office_text(node.find("{*}deg")), _office_text(node.find("{*}e")))
    elif name in ("d", "m", "mr", "eqArr"):
        gap = _setting(node, "sepChr", "|") if name == "d" else ", " if name == "mr" else "; "
        inner = gap.join(
            map(_office_text, node.iterchildren("{*}e", "{*}mr")) if name != "m" else _rows(node)
        )
        ends = (_setting(node, "begChr", "("), _setting(node, "endChr", ")")) if name == "d" else ("", "")
        yield Run(inner.join(ends))
    elif name not in ("del", "moveFrom") and not name.endswith("Pr"):
        yield from [Run(_setting(node, "chr", "∫"))] if name == "nary" else []
        for child in node:
            yield from [Run(" ")] if name in ("nary", "func") and name_of(child) == "e" else []
            yield from office_math(child)


def _rows(matrix: Element) -> Iterator[str]:
    return (typeset(office_math(row)) for row in matrix.iterchildren("{*}mr"))


def _office_text(node: Element) -> str:
    return "" if node is None else typeset(run for child in node for run in office_math(child)).strip()


def _setting(node: Element, name: str, default: str) -> str:
    found = node.find(f"{{*}}{name_of(node)}Pr/{{*}}{name}")
    return default if found is None else attribute(found, "val")


def mathml(node: Element) -> Iterator[Run]:
    name = name_of(node)
    if name in ("annotation", "annotation-xml", "mphantom", ""):
        return
    if not len(node):
        text = (node.text or "").strip().translate(_INVISIBLE_OPERATORS)
        yield Run(f"{text} " if name == "mspace" or (name == "mi" and len(text) > 1) else text)
    elif name in _MATHML_SCRIPTS:
        yield from mathml(node[0])
        yield from map(Run, map(_mathml_text, node[1:]), _MATHML_SCRIPTS[name])
    elif name == "mfrac":
        yield from fraction(_mathml_text(node[0]), _mathml_text(node[-1]))
    elif name == "mroot":
        yield from _root(_mathml_text(node[-1]), _mathml_text(node[0]))
    elif name == "msqrt":
        yield from _root("", _mathml_text(*node))
    elif name in ("mtable", "mtr"):
        yield Run(("; " if name == "mtable" else ", ").join(map(_mathml_text, node)))
    elif name == "mfenced":
        yield Run(f"{node.get('open', '(')}{', '.join(map(_mathml_text, node))}{node.get('close', ')')}")
    else:
        yield from (run for child in node for run in mathml(child))


def _mathml_text(*nodes: Element) -> str:
    return typeset(run for node in nodes for run in mathml(node)).strip()


def _root(degree: str, radicand: str) -> list[Run]:
    return [Run(degree, RAISED), Run(f"√{grouped(radicand)}")]
