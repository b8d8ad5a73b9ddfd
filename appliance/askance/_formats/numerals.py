"""The numbers of clauses and lists, in the styles that HTML and OpenDocument call 1, a, A, i and I."""

_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip
_LARGEST = 3999  # in any style but digits


def numeral(number: int, style: str) -> str:
    """`01` has a leading zero. After z come aa and bb, as in Word."""
    if style.lower() not in ("a", "i") or not 0 < number <= _LARGEST:
        return str(number).zfill(2 if style == "01" else 1)
    if style.lower() == "a":
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    else:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text
