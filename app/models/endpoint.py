"""Models behind an HTTP API: OpenAI's chat completions, or Anthropic's messages. Slow to import."""

import json
import re
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings as RequestSettings
from pydantic_ai.tools import ToolDefinition

from app.jsonvalues import mend_text
from app.model_settings import ModelChoice, ModelSettings, Provider, model_setting
from app.models import errors
from app.models.answers import storable
from app.models.chat import Chat, Reply, Tokens, ToolCall, ToolResult, Turn

_ANSWER_TOOL = "answer"
# Given no key, the providers' libraries would look for one in the environment, and send it to this address.
_NO_KEY = "none"
_CONNECT_SECONDS = 10
# The provider turned the request away before any work.
_BUSY = (429, 503, 529)
_LLAMA_CPP_OVERFLOW = "exceed_context_size_error"


class EndpointBackend:
    """Good for one request."""

    def __init__(self, choice: ModelChoice, settings: ModelSettings) -> None:
        self._choice = choice
        self._settings = settings
        # A redirect would carry the key to another address.
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        self._http = httpx2.AsyncClient(follow_redirects=False, timeout=timeout)
        self._model = (_anthropic if choice.provider is Provider.ANTHROPIC else _openai)(choice, self._http)

    def worst_case(self, chat: Chat) -> Tokens:
        return Tokens(chat.most_input_tokens(), self._settings.model_max_output_tokens)

    async def send(self, chat: Chat) -> Reply:
        options = RequestSettings(max_tokens=self._settings.model_max_output_tokens)
        if chat.tools and self._model.profile.get("openai_chat_function_tools_require_reasoning_off"):
            options["thinking"] = False
        history, parameters = _history(chat), self._parameters(chat)
        try:
            async with self._http:
                response = await model_request(
                    self._model, history, model_settings=options, model_request_parameters=parameters, instrument=False
                )
            return self._reply(response, chat)
        except Exception as error:
            # An endpoint may answer with anything, and the libraries' errors can hold the request.
            failure = self._failure(error, chat)
        raise failure

    def _parameters(self, chat: Chat) -> ModelRequestParameters:
        # Strict modes rewrite a schema, and would forbid every key of a free-form object.
        tools = [
            ToolDefinition(
                name=one.name, description=one.description, parameters_json_schema=one.parameters, strict=False
            )
            for one in chat.tools
        ]
        plain = ModelRequestParameters(function_tools=tools)
        if chat.schema is None:
            return plain
        if self._choice.provider is Provider.OPENAI:
            shape = OutputObjectDefinition(chat.schema, name=_ANSWER_TOOL, strict=False)
            return replace(plain, output_mode="native", output_object=shape)
        # Offered and not forced, because a model that is forced to call a tool may not think first.
        answer = ToolDefinition(
            name=_ANSWER_TOOL, description="Give your answer.", parameters_json_schema=chat.schema, strict=False
        )
        return replace(plain, function_tools=[answer])

    def _reply(self, response: messages.ModelResponse, chat: Chat) -> Reply:
        text = response.text or ""
        if chat.schema and response.tool_calls:
            given = response.tool_calls[-1].args
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        used = response.usage
        tokens = Tokens(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
        return Reply(
            text=mend_text(text),
            calls=[self._call(part) for part in response.tool_calls],
            tokens=tokens if tokens.are_plausible else None,
            is_cut_off=response.finish_reason == "length",
            original=response,
        )

    def _call(self, part: messages.ToolCallPart) -> ToolCall:
        try:
            arguments = json.loads(part.args or "{}") if isinstance(part.args, str) else part.args or {}
        except (ValueError, RecursionError):
            arguments = None
        return ToolCall(part.tool_call_id, mend_text(part.tool_name), storable(arguments, self._settings))

    def _failure(self, error: Exception, chat: Chat) -> errors.ModelError:
        model, setting = errors.titled(self._choice), model_setting(self._choice.purpose)
        if 300 <= getattr(error.__cause__, "status_code", 0) < 400:
            return errors.Rejected(f"{model} is at another address. Correct {setting}_URL.", is_free=True)
        if isinstance(error, exceptions.ModelHTTPError):
            return self._refusal(error, chat)
        if isinstance(error, exceptions.ModelConnectionError):
            never_sent = _caused_by(error, (httpx2.ConnectError, httpx2.ConnectTimeout))
            what = "could not be reached" if never_sent else "dropped the connection"
            return errors.Unreachable(f"{model} {what}. Check {setting}_URL, and try again.", is_free=never_sent)
        if isinstance(error, exceptions.UserError | exceptions.ModelRequestRejectedError):
            said = errors.quotable(str(error), [self._choice.key])
            return errors.Rejected(f"{model} cannot take this request: {said} Check {setting}.", is_free=True)
        return errors.MalformedAnswer(f"{model} did not answer in its API's format. Check {setting}_URL.")

    def _refusal(self, error: exceptions.ModelHTTPError, chat: Chat) -> errors.ModelError:
        model, setting = errors.titled(self._choice), model_setting(self._choice.purpose)
        status = error.status_code
        if status in (401, 403):
            # Such an answer often quotes a part of the key.
            return errors.Rejected(f"{model} refused the key (HTTP {status}). Check {setting}_KEY.", is_free=True)
        is_too_long = isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413
        if is_too_long or error.provider_error_type == _LLAMA_CPP_OVERFLOW:
            return errors.PromptTooLong(f"{model} cannot read so long a prompt. Use a larger one.", is_free=True)
        said = f"HTTP {status}: {errors.quotable(_message_of(error.body), [self._choice.key])}".rstrip(": ")
        if status in _BUSY:
            message = f"{model} takes no more calls for now ({said}). Try again later."
            return errors.RateLimited(message, is_free=True, retry_after=error.retry_after)
        if status >= 500 or status == 408:
            return errors.Unreachable(f"{model} failed ({said}). Try again later.")
        kind = errors.SchemaRejected if chat.schema and status in (400, 422) else errors.Rejected
        return kind(f"{model} refused the request ({said}). Check {setting} and {setting}_URL.", is_free=True)


def _openai(choice: ModelChoice, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    # A retry inside the library would be a call that nothing was reserved for.
    client = AsyncOpenAI(base_url=choice.url, api_key=choice.key or _NO_KEY, http_client=http, max_retries=0)
    # OpenAI's own models refuse `max_tokens`. Some other servers ignore its successor, and would not stop.
    is_openai = bool(re.match(r"gpt-\d|o\d", choice.target)) or str(urlsplit(choice.url).hostname).endswith(
        (".openai.com", ".azure.com")
    )
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai, supports_json_schema_output=True)
    return OpenAIChatModel(choice.target, provider=OpenAIProvider(openai_client=client), profile=profile)


def _anthropic(choice: ModelChoice, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The library adds the version itself.
    url = choice.url.removesuffix("/v1")
    client = AsyncAnthropic(base_url=url, api_key=choice.key or _NO_KEY, http_client=http, max_retries=0)
    return AnthropicModel(choice.target, provider=AnthropicProvider(anthropic_client=client))


def _history(chat: Chat) -> list[messages.ModelMessage]:
    history: list[messages.ModelMessage] = [messages.ModelRequest([messages.SystemPromptPart(chat.instructions)])]
    for turn in chat.turns:
        if isinstance(turn, Reply):
            history.append(turn.original or messages.ModelResponse([messages.TextPart(turn.text)]))
        elif isinstance(last := history[-1], messages.ModelRequest):
            history[-1] = messages.ModelRequest([*last.parts, _part(turn)])
        else:
            history.append(messages.ModelRequest([_part(turn)]))
    return history


def _part(turn: Turn) -> messages.ModelRequestPart:
    if isinstance(turn, ToolResult):
        return messages.ToolReturnPart(turn.call.name, turn.text, turn.call.id)
    return messages.UserPromptPart(str(turn))


def _message_of(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return body if isinstance(body, str) else ""


def _caused_by(error: BaseException | None, kinds: tuple[type[Exception], ...]) -> bool:
    return error is not None and (isinstance(error, kinds) or _caused_by(error.__cause__, kinds))
