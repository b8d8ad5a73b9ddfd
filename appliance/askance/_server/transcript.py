"""A chat tool's messages: an outcome as one, a transcript as a request, and the tool's own prompts."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from askance._audit_values import Proposal
from askance._dialogue.threads import LONGEST_TURN, MOST_TURNS
from askance._errors import InputError
from askance._text.clean import one_line
from askance._values import Answer, Citation, Clarification, Excerpt, Outcome, Turn

_NOTES = "\n\n---\n\n"  # what follows is for the reader, and is no part of the conversation
_APPROVAL = re.compile(r"\W*approve\W+([0-9a-f]{64})\W*", re.IGNORECASE)
# Markdown that would make a chat tool fetch or hide something: links, images and HTML.
_LIVE = re.compile(r"(?<=\])[(\[:]|<(?=[A-Za-z/!?])|\\(?=[\\<(\[:])")
_ESCAPED = re.compile(r"\\([\\<(\[:])")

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


def message_for(outcome: Outcome) -> str:
    if isinstance(outcome, Clarification):
        return _inert(outcome.prompt)
    if isinstance(outcome, Answer):
        said, notes = (
            outcome.answer,
            [
                outcome.working or "",
                *(_source(each, each.quote) for each in outcome.citations),
                outcome.reason or "",
            ],
        )
    else:
        said, notes = f"I cannot tell from the documents. {outcome.reason}", []
        if excerpt := outcome.excerpt:
            notes = [f"Not sure. The closest text:\n\n{_source(excerpt, excerpt.text)}"]
    parts = [*map(_inert, filter(None, notes)), *([_proposed(outcome.proposal)] if outcome.proposal else [])]
    return _inert(said) + (_NOTES + "\n\n".join(parts) if parts else "")


def conversation(turns: Sequence[Turn]) -> tuple[list[Turn], str, str | None]:
    """The history, the question, and any approval, which puts the question before it again."""
    if not turns or turns[-1].role != "user":
        raise InputError("The last message is not the user's.\nEnd the messages with a question.")
    said: list[Turn] = []
    approval = None
    for turn in turns:
        found = _APPROVAL.fullmatch(turn.text) if turn.role == "user" else None
        if found and [each.role for each in said[-2:]] == ["user", "assistant"]:
            said.pop()
            approval = found[1].lower()
        else:
            said.append(turn)
            approval = None
    return [_as_said(turn) for turn in said[-MOST_TURNS - 1 : -1]], said[-1].text, approval


def _as_said(turn: Turn) -> Turn:
    text = _ESCAPED.sub(r"\1", turn.text.partition(_NOTES)[0]) if turn.role == "assistant" else turn.text
    return replace(turn, text=text[:LONGEST_TURN])


def _source(where: Citation | Excerpt, quote: str) -> str:
    page = where.page and f"page {where.page_label or where.page}"
    section = where.section != where.title and where.section
    place = ", ".join(part for part in (where.title, page, section) if part)
    return one_line(f"{place}: “{quote}”")


def _proposed(proposal: Proposal) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", proposal.text))])
    return (
        f"This would go to `{proposal.url}`:\n\n{fence}\n{proposal.text}\n{fence}\n\n"
        f"To send it, reply: approve {proposal.approval}"
    )


def _inert(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text)


def housekeeping_reply(prompt: str) -> str | None:
    """To what a tool asks about the chat itself, by a heuristic over Open WebUI's and LibreChat's prompts.

    None for any other prompt. A title is the first words that the user said, and a list is empty.
    """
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
