"""The appliance as MCP's client has it: every reply comes through the gateway."""

import json
import shlex
from typing import Any

from askance._audit_values import Proposal
from askance._desk.handover import HOW_TO_ALLOW, Handover
from askance._desk.request import checked_request
from askance._egress.checkpoint import NotSentError
from askance._egress.mcp_gateway import Packet
from askance._engine import Appliance
from askance._errors import InputError
from askance._mcp.calls import Call, GraphPath, GraphShow, Search, call_of
from askance._text.clean import one_line
from askance._values import Event, Notice, ignore


class Gated(Appliance):
    def reply(self, tool: str, arguments: dict[str, Any]) -> str:
        """An error holds nothing from a document."""
        call = call_of(tool, arguments)
        try:
            desk, packet = self._prepared(call)
            if desk.mcp_gateway.wants_approval(packet.proposal, call.approve):
                raise InputError(self._how_to_approve(tool, arguments))
            return desk.mcp_gateway.release(packet, call.approve)
        except NotSentError as error:
            raise InputError(f"Nothing can be given. {error}\n{HOW_TO_ALLOW}") from error

    def preview(self, text: str) -> Proposal:
        """For a person: what a call, as `_how_to_approve` writes it, would be given."""
        try:
            arguments = json.loads(text)
            call = call_of(arguments["tool"], arguments)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError('That is not a call.\nWrite {"tool": "ask", "question": "…"}.') from None
        try:
            return self._prepared(call)[1].proposal
        except NotSentError as error:
            raise InputError(f"Nothing would be given. {error}\n{HOW_TO_ALLOW}") from error

    def _prepared(self, call: Call) -> tuple[Handover, Packet]:
        if isinstance(call, GraphShow):
            desk = self._handover("graph", call.purpose)
            return desk, desk.entities(one_line(call.name))
        if isinstance(call, GraphPath):
            desk = self._handover("graph", call.purpose)
            return desk, desk.chain(one_line(call.start), one_line(call.end))
        request = checked_request(call.question, call.within or (), call.history or (), call.purpose)
        if isinstance(call, Search):
            desk = self._handover("search", request.purpose)
            return desk, desk.hits(request, call.top)
        desk = self._handover("ask", request.purpose)
        return desk, desk.outcome(request, self._calibration(ignore))

    def _handover(self, command: str, purpose: str | None) -> Handover:
        notices: list[str] = []

        def noting(event: Event) -> None:
            notices.extend([event.text] if isinstance(event, Notice) else [])

        access = self._access(command, purpose)
        desk = Handover(self._library, self._journal, self._pack, access, noting, notices)
        desk.mcp_gateway.require(set())
        return desk

    def _how_to_approve(self, tool: str, arguments: dict[str, Any]) -> str:
        """The client is not told the approval, or it could give it itself."""
        given = {name: value for name, value in arguments.items() if name != "approve"}
        places = ["--library", str(self._library.folder), "--pack", str(self._pack_folder)]
        command = shlex.join(["askance", "mcp", *places, "--preview", json.dumps({**given, "tool": tool})])
        other = " The approval given is for another reply." if arguments.get("approve") else ""
        return (
            f"The policy wants a person to approve this very reply.{other} Ask the user to run the command "
            "below themselves. If they give you the approval that it prints, call again with it as "
            f"`approve`.\n{command}"
        )
