"""The chat route, with the official client."""

import json

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from askance import Answer, Citation, Turn
from askance._server.transcript import conversation, message_for
from recorder import allow
from serving import TOKEN, Http, daemon_here
from works import ALARM, PRESSURE


class Chat:
    def __init__(self, client, stream):
        self.client, self._stream = client, stream
        self.messages = [{"role": "system", "content": "You are a helpful assistant."}]

    def say(self, content, **more):
        self.messages.append({"role": "user", "content": content})
        call = {"model": "askance", "messages": self.messages, "temperature": 0.7, "extra_body": more}
        if self._stream:
            with self.client.chat.completions.stream(
                **call, stream_options={"include_usage": True}
            ) as chunks:
                completion = chunks.get_final_completion()
        else:
            completion = self.client.chat.completions.create(**call)
        (choice,) = completion.choices
        assert (choice.finish_reason, completion.usage.total_tokens) == ("stop", 0)
        self.messages.append({"role": choice.message.role, "content": choice.message.content})
        return choice.message.content


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def chat(works, request):
    with daemon_here() as http, openai.OpenAI(base_url=f"{http.url}/v1", api_key=TOKEN) as client:
        yield Chat(client, request.param)


def test_an_answer_a_follow_up_a_question_back_and_an_abstention(chat):
    assert [model.id for model in chat.client.models.list()] == ["askance"]
    assert chat.say("How much does it weigh?") == 'What do you mean by "it"?'
    assert "410 kg" in chat.say("the Corvin lathe")
    said = chat.say([{"type": "text", "text": PRESSURE}])
    assert said.endswith("\n\n---\n\nHalvex press, Ratings: “The maximum pressure is 16 bar.”")
    assert "940 kg" in chat.say("How much does it weigh?")
    assert chat.say("Who won the regatta of 1988?").startswith("I cannot tell from the documents.")


def test_the_purpose_and_the_approval_are_ordinary_turns(chat, server, box):
    allow(server, mode="confirm", access=["restricted"])
    assert chat.say(ALARM) == "What do you need this for?"
    assert "7741" in chat.say("A fire drill")
    assert box.journal(last=1)[0].purpose == "A fire drill"

    shown = chat.say("Summarise the cooling of the Halvex press")
    approval = shown.rpartition("reply: ")[2]
    assert approval in chat.say(f"approve {'0' * 64}")
    assert not server.log
    assert "far-model" in chat.say(approval)
    (sent,) = server.log
    assert sent.message in shown
    chat.say("Summarise the service of the Halvex press")
    assert len(server.log) == 1


def test_errors_are_the_clients_own(works):
    with daemon_here() as http, openai.OpenAI(base_url=f"{http.url}/v1", api_key=TOKEN) as client:
        asked = [{"role": "user", "content": PRESSURE}]
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="wrong").models.retrieve("askance")
        with pytest.raises(openai.NotFoundError, match="Ask for"):
            client.chat.completions.create(model="another", messages=asked)
        with pytest.raises(openai.UnprocessableEntityError, match="End the messages"):
            client.chat.completions.create(model="askance", messages=[], stream=True)
        long_chat = [*asked, {"role": "assistant", "content": "x" * 30_000}] + asked * 300
        completion = client.chat.completions.create(model="askance", messages=long_chat)
        assert "16 bar" in completion.askance["answer"]


MARKUP = st.lists(
    st.sampled_from([*"![]()<>\\: \na", "![a](//b)", "<img src=a>", "[a]: //b", "[a]", "<ab:c>"]), max_size=12
).map("".join)


@given(MARKUP, MARKUP)
def test_a_documents_markup_makes_no_link_image_or_html_and_comes_back_as_it_was(text, quote):
    citation = Citation(document="a", title=quote, page=None, section=None, quote=quote, span=(0, 0))
    answer = Answer(
        answer=text, citations=(citation,), question="", guess=None, confidence=1, passages=(), ms=0
    )
    message = message_for(answer)
    kinds = {each.type for block in MarkdownIt().parse(message) for each in (block, *(block.children or ()))}
    assert not kinds & {"link_open", "image", "html_inline", "html_block"}
    (said,), _, _ = conversation([Turn(role="assistant", text=message), Turn(role="user", text="Why?")])
    assert said.text == text


HISTORY = f"### Chat History:\n<chat_history>\nUSER: {PRESSURE}\nASSISTANT: 16 bar\n</chat_history>"
TITLE = "What is the maximum pressure of"


def test_a_chat_tools_own_prompts_are_neither_searched_nor_escalated(works, server, box):
    """Each has the opening words and the layout of that tool's default."""
    allow(server)
    librechat = "Provide a concise, 5-word-or-less title for the conversation.\n\nConversation:\nUser: "
    prompts = {librechat + PRESSURE: TITLE} | {
        f'### Task:\n{task}\nJSON format: {{ "{key}": … }}\n{HISTORY}': json.dumps({key: value})
        for task, key, value in [
            ("Generate a concise, 3-5 word title with an emoji.", "title", TITLE),
            ("Generate 1-3 broad tags categorizing the themes.", "tags", []),
            ("Suggest 3-5 relevant follow-up questions.", "follow_ups", []),
        ]
    }
    with daemon_here() as http, openai.OpenAI(base_url=f"{http.url}/v1", api_key=TOKEN) as client:
        for prompt, reply in prompts.items():
            assert [Chat(client, stream).say(prompt, escalate=True) for stream in (False, True)] == [
                reply
            ] * 2
        assert (server.log, box.journal()) == ([], ())
        Chat(client, False).say("Which title for the conversation log does the Halvex press use?")
        assert len(box.journal()) == 1


def test_a_browser_is_let_in_by_its_origin_and_still_needs_a_token(works, cli):
    ours, route = "https://chat.example", "/v1/chat/completions"
    wishes = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization,x-own",
    }
    with daemon_here(origins=(ours,)) as http, Http(http.url, "wrong") as browser:
        leave = browser.options(route, headers={"origin": ours, **wishes})
        assert (leave.status_code, leave.headers["access-control-allow-origin"]) == (200, ours)
        other = browser.options(route, headers={"origin": "https://other.example", **wishes})
        assert "access-control-allow-origin" not in other.headers
        refused = browser.get("/v1/models", headers={"origin": ours})
        assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, ours)
    with daemon_here() as http:
        assert "access-control-allow-origin" not in http.get("/v1/models", headers={"origin": ours}).headers
    assert cli("serve", "--allow-origin", "*").status == 2
