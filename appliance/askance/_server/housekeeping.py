"""What chat tools ask their model about a chat: its title, tags and follow-ups. None is a question.

A heuristic, over the default prompts of Open WebUI and LibreChat.
"""

import json
import re

_TITLE_WORDS = 6
_ABOUT_THE_CHAT = re.compile(
    r"\b(?:title for (?:the|this|a) conversation|analyze this conversation and provide"
    r"|concise,? (?:3-5 word )?(?:title|phrase) with an emoji|broad tags categorizing"
    r"|relevant follow-up questions or prompts|autocompletion system)",
    re.IGNORECASE,
)
_TASK = re.compile(r"\s*### Task:(?!\s*Respond to the user query).*</chat_history>", re.DOTALL)
_WANTED = re.compile(r'\{\s*"(title|tags|follow_ups|queries|text)"\s*:')
_FIRST_SAID = re.compile(r"""^\W*user:\s*"?(.+)""", re.IGNORECASE | re.MULTILINE)
_INSTRUCTION = re.compile(r"(?i)\s*(?:### Task:|(?:please )?(?:provide|generate|create|write|analyze)\b)")


def housekeeping_reply(prompt: str) -> str | None:
    """None for any other prompt. A title is the first words that the user said, and a list is empty."""
    opening = prompt[:300]
    if not (_TASK.match(prompt) or (_INSTRUCTION.match(opening) and _ABOUT_THE_CHAT.search(opening))):
        return None
    said = _FIRST_SAID.search(prompt)
    title = " ".join(re.findall(r"\w[\w'’.-]*\w|\w", said[1])[:_TITLE_WORDS] if said else []) or "New chat"
    if wanted := _WANTED.search(prompt):
        return json.dumps({wanted[1]: {"title": title, "text": ""}.get(wanted[1], [])})
    for word, key in (("tags", "tags"), ("follow-up", "follow_ups")):
        if word in opening.partition(".")[0]:
            return json.dumps({key: []})
    return title
