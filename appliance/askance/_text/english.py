"""Whether a text is in some language other than English. A heuristic over scripts and common words."""

import unicodedata

from askance._text.terms import STOP_WORDS, words
from askance._text.word_classes import ALSO_FOREIGN, FOREIGN_WORDS

_ENGLISH, _FOREIGN = STOP_WORDS - ALSO_FOREIGN, FOREIGN_WORDS - STOP_WORDS
_OTHER_SCRIPTS = 0.3  # of the letters
_LONG_TEXT = 15  # words in lower case


def is_foreign(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    accented = [letter for letter in letters if not letter.isascii()]
    if sum("LATIN" not in unicodedata.name(letter, "") for letter in accented) > _OTHER_SCRIPTS * len(
        letters
    ):
        return True
    every = words(text)
    english, foreign = (sum(word in known for word in every) for known in (_ENGLISH, _FOREIGN))
    if foreign >= 2 and foreign > max(4 * english, len(every) / 10):
        return True
    # Prose with none of the commonest English words, and not a list of names.
    return bool(accented) and not english and sum(word.islower() for word in text.split()) >= _LONG_TEXT
