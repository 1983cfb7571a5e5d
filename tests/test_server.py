"""`sentitrace serve`, on a stand-in backend. Every server here is started by its test, on a free port of loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path

import pytest
from huggingface_hub import InferenceClient
from stand_in_backend import CountingBackend, WordTokenizer
from tiny import make_model

from sentitrace import Analyzer, Explanation, extras
from sentitrace.apps.server import batching, bodies, running
from sentitrace.apps.server.routes import build_app
from sentitrace.inference.explainer import Explainer
from sentitrace.loading.choice import ModelChoice

PATIENCE = 120
EXPLAINER = Explainer(CountingBackend(), WordTokenizer())
LARGE_TEXT = "the long soup is good. " * 300
LARGEST_BODY = b'{"inputs": "good"}'.ljust(bodies.MAX_BODY_BYTES)


class Panic(BaseException):
    """As a tokenizer's is, this is not an Exception."""


class GatedBackend(CountingBackend):
    """Notes the texts of each batch, waits while its gate is shut, and fails on the word "poison"."""

    def __init__(self):
        self.batches = []
        self.gate = threading.Event()
        self.gate.set()

    def run(self, windows, **wanted):
        texts = [window.text for window in windows]
        self.batches.append(texts)
        assert self.gate.wait(PATIENCE)
        if any("poison" in text for text in texts):
            raise Panic(f"Cannot read {texts}")
        return super().run(windows)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def send(port, path, body=None, headers=None):
    """The connection of a request that has been sent. A dict goes as JSON, and an iterator in chunks."""
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    content = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, content, headers or {})
    return connection


def receive(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def expected(texts, aspects=None):
    return 200, [result.to_dict() for result in EXPLAINER(texts, aspects)]


@dataclass
class Served:
    port: int
    backend: GatedBackend
    batcher: batching.Batcher

    def ask(self, path, body=None, headers=None):
        return receive(send(self.port, path, body, headers))

    def occupy(self, text="first"):
        """Send a request that keeps the model busy until the gate opens."""
        self.backend.gate.clear()
        self.backend.batches.clear()
        connection = send(self.port, "/explain", {"inputs": text})
        wait_until(lambda: self.backend.batches)
        return connection

    def enqueue(self, body, path="/explain"):
        before = self.batcher.open_requests
        connection = send(self.port, path, body)
        wait_until(lambda: self.batcher.open_requests > before)
        return connection


@pytest.fixture(scope="module")
def start():
    with ExitStack() as stack:

        def start_server(token=None, explainer=None):
            explainer = explainer or Explainer(GatedBackend(), WordTokenizer())
            batcher = batching.Batcher(explainer)
            server = running.build_server(build_app(batcher, token))
            listener = socket.create_server(("127.0.0.1", 0))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, PATIENCE)
            stack.callback(setattr, server, "should_exit", True)
            return Served(listener.getsockname()[1], explainer.backend, batcher)

        yield start_server


@pytest.fixture(scope="module")
def shared_server(start):
    return start()


@pytest.fixture
def served(shared_server):
    yield shared_server
    shared_server.backend.gate.set()
    wait_until(lambda: shared_server.batcher.open_requests == 0)


@pytest.fixture
def client_of(monkeypatch):
    # With telemetry, the client may ask the Hub what to put in its User-Agent.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    return lambda served, token="unused": InferenceClient(f"http://127.0.0.1:{served.port}", token=token)


@pytest.mark.parametrize(
    "texts",
    [["the soup is good", "", 'bad "é" 😀 \x00\n'], [], ["bad", LARGE_TEXT, "good"]],
    ids=["few", "none", "large"],
)
def test_explain_gives_each_texts_result_in_order(served, texts):
    assert served.ask("/explain", {"inputs": texts, "parameters": {"aspects": ["soup"]}}) == expected(texts, ["soup"])


def test_one_text_gets_a_list_too(served):
    assert served.ask("/explain", {"inputs": "good"}) == expected(["good"])


def test_a_real_models_answer_reads_back_as_its_explanation(start, checkpoint):
    explainer = ModelChoice(checkpoint, "cpu").load()
    _, (answer,) = start(explainer=explainer).ask("/explain", {"inputs": "The soup was good."})
    assert [Explanation.from_dict(answer)] == explainer(["The soup was good."])


def test_the_root_gives_each_texts_classes_by_rank(served):
    yes, no, blank = {"label": "yes", "score": 0.625}, {"label": "no", "score": 0.375}, {"label": None, "score": None}
    assert served.ask("/", {"inputs": "good"}) == (200, [[yes, no]])
    assert served.ask("/", {"inputs": ["good", " "], "parameters": {"top_k": 1}}) == (200, [[yes], [blank]])


def test_inference_client_classifies_a_text_or_a_list(served, client_of):
    classify = client_of(served).text_classification
    assert [(item.label, item.score) for item in classify("good")] == [("yes", 0.625), ("no", 0.375)]
    assert [item.label for item in classify("bad", top_k=1, function_to_apply="softmax")] == ["no"]
    assert [[item.label for item in text] for text in classify(["good", "bad"])] == [["yes", "no"], ["no", "yes"]]
    assert [[item.label for item in text] for text in classify(["good", "bad"], top_k=1)] == [["yes"], ["no"]]


@pytest.mark.usefixtures("client_of")
def test_the_manuals_requests_are_answered(served):
    manual = (Path(__file__).parents[1] / "docs" / "serving.md").read_text(encoding="utf-8")
    _, (result,) = served.ask("/explain", re.search("-d '(.*)'", manual)[1])
    assert [aspect["term"] for aspect in result["aspects"]] == ["battery"]
    names = {}
    exec(re.search("```py\n(.*?)```", manual, re.DOTALL)[1].replace(":8000", f":{served.port}"), names)
    assert [len(classes) for classes in names["for_each_text"]] == [2, 2]


def test_waiting_requests_share_a_batch_and_keep_their_own_aspects(served):
    first = served.occupy()
    asked = [(["good soup, bad tea", f"text {number}"], [term]) for number, term in enumerate(["soup", "tea", "text"])]
    waiting = [served.enqueue({"inputs": texts, "parameters": {"aspects": terms}}) for texts, terms in asked]
    classifying = served.enqueue({"inputs": "bad", "parameters": {"top_k": 1}}, "/")
    served.backend.gate.set()
    assert receive(first) == expected(["first"])
    assert [receive(connection) for connection in waiting] == [expected(*request) for request in asked]
    assert receive(classifying) == (200, [[{"label": "no", "score": 0.625}]])
    assert len(served.backend.batches) == 2


@pytest.mark.parametrize(("batch_tokens", "sizes"), [(512, [2, 1]), (None, [3])], ids=["cpu", "gpu"])
def test_short_texts_are_not_padded_to_a_long_one_where_that_costs(start, batch_tokens, sizes):
    backend = GatedBackend()
    backend.info = replace(backend.info, window_size=64, batch_tokens=batch_tokens)
    served = start(explainer=Explainer(backend, WordTokenizer()))
    _, results = served.ask("/explain", {"inputs": ["good", "so " * 50, "bad"]})
    assert [result["polarity"] for result in results] == [0.25, 0, -0.25]
    assert [len(batch) for batch in backend.batches[1:]] == sizes


def test_every_answer_is_its_own_requests_among_many_clients(served):
    requests = [[f"good {number}"] * (number % 3) + [LARGE_TEXT] * (number % 25 == 0) for number in range(100)]
    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(lambda texts: served.ask("/explain", {"inputs": texts}), requests))
    assert answers == [expected(texts) for texts in requests]


def test_a_failing_request_fails_alone_and_its_text_is_not_logged(served, caplog):
    first = served.occupy()
    before = served.enqueue({"inputs": "good"})
    failing = [served.enqueue({"inputs": text}) for text in ("poison", f"poison {LARGE_TEXT}")]
    refused = served.enqueue({"inputs": "good", "parameters": {"aspects": [""]}})
    after = served.enqueue({"inputs": "bad"})
    served.backend.gate.set()
    assert [receive(item) for item in (first, before, after)] == [expected([text]) for text in ("first", "good", "bad")]
    assert [receive(item)[0] for item in (*failing, refused)] == [500, 500, 422]
    assert "Panic" in caplog.text and "poison" not in caplog.text


def test_a_short_request_does_not_wait_for_a_large_one(served):
    large = served.occupy(LARGE_TEXT)
    short = served.enqueue({"inputs": "good"})
    assert served.ask("/health") == (200, {"status": "ok"})
    served.backend.gate.set()
    assert (receive(short), receive(large)) == (expected(["good"]), expected([LARGE_TEXT]))
    assert served.backend.batches.index(["good"]) == 1


def test_a_large_request_uses_every_lane_of_the_backend(start):
    backend = GatedBackend()
    backend.info = replace(backend.info, batches_at_once=2)
    large = start(explainer=Explainer(backend, WordTokenizer())).occupy(LARGE_TEXT)
    wait_until(lambda: len(backend.batches) == 2)
    backend.gate.set()
    assert receive(large) == expected([LARGE_TEXT])


def test_the_work_of_clients_that_leave_is_dropped(served):
    leaving = [served.occupy(LARGE_TEXT), served.enqueue({"inputs": "unwanted"})]
    wait_until(lambda: not served.batcher._waiting)
    leaving.append(served.enqueue({"inputs": "still queued"}))
    for connection in leaving:
        connection.close()
    wait_until(lambda: served.batcher.open_requests == 0)
    served.backend.gate.set()
    assert served.ask("/explain", {"inputs": "good"}) == expected(["good"])
    assert sum(LARGE_TEXT in batch for batch in served.backend.batches) == 1
    assert not any("still queued" in batch for batch in served.backend.batches)


@pytest.mark.parametrize(
    ("limit", "value", "text"),
    [("MAX_OPEN_REQUESTS", 1, "good"), ("MAX_LARGE_REQUESTS_SIZE", 10_000, LARGE_TEXT)],
    ids=["requests", "characters"],
)
def test_a_full_queue_is_refused_until_there_is_room(served, monkeypatch, limit, value, text):
    monkeypatch.setattr(batching, limit, value)
    first = served.occupy(text)
    with closing(send(served.port, "/explain", {"inputs": text})) as connection:
        response = connection.getresponse()
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
    served.backend.gate.set()
    assert receive(first) == served.ask("/explain", {"inputs": text}) == expected([text])


@pytest.mark.parametrize("path", ["/", "/explain"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"inputs": "good",}', 400, "column 1"),
        (b'{"inputs": "caf\xe9"}', 400, "not UTF-8"),
        (b'{"inputs": ' + b"[" * 100_000, 400, "nested too deeply"),
        (b'{"inputs": [NaN]}', 400, "no NaN"),
        (b'{"inputs": -Infinity}', 400, "no -Infinity"),
        (b'{"inputs": ' + b"9" * 5000 + b"}", 400, "too many digits"),
        (b'["good"]', 422, "not an object"),
        (b"{}", 422, "inputs: It is missing"),
        (b'{"inputs": 1e999}', 422, "inputs: Input should be a string"),
        (b'{"inputs": null}', 422, "inputs: Input should be a string"),
        (b'{"inputs": ["good", null]}', 422, "inputs[1]: Input should be a valid string"),
        (b'{"inputs": [["good"]]}', 422, "inputs[0]: Input should be a valid string"),
        (b'{"inputs": [{"text": "a"}]}', 422, "inputs[0].text_pair: It is missing. A pair is"),
        (b'{"inputs": {"text": "a", "text_pair": 1}}', 422, "inputs.text_pair: Input should be a valid string"),
        (rb'{"inputs": {"text": "a", "text_pair": "\ud83d"}}', 422, "inputs.text_pair: Character 0 is a lone"),
        (rb'{"inputs": "a\ud83d"}', 422, "inputs: Character 1 is a lone surrogate"),
        (rb'{"inputs": ["good", "\udc00"]}', 422, "inputs[1]: Character 0 is a lone surrogate"),
        (rb'{"inputs": "a", "parameters": {"aspects": ["\ud83d"]}}', 422, "aspects[0]: Character 0 is a lone"),
        (rb'{"inputs": "a", "\ud83d": 1}', 422, "unicode"),
        (b'{"inputs": "a", "text": "b"}', 422, "text: This route has no such field"),
        (b'{"inputs": "a", "parameters": {"aspect": []}}', 422, "parameters.aspect: This route has no such field"),
        (b'{"inputs": "a", "parameters": []}', 422, "parameters: Input should be an object"),
        (b'{"inputs": "a", "parameters": {"aspects": "soup"}}', 422, "aspects: Input should be a valid list"),
        (b'{"inputs": "a", "parameters": {"top_k": 0}}', 422, "parameters.top_k"),
        (b'{"inputs": "a", "parameters": {"top_k": true}}', 422, "parameters.top_k"),
        (b'{"inputs": "a", "parameters": {"function_to_apply": "none"}}', 422, "parameters.function_to_apply"),
        ({"inputs": ["a"] * (bodies.MAX_TEXTS + 1)}, 413, "1,001 texts"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_body_is_refused_with_its_cause(served, path, body, status, cause):
    answered, answer = served.ask(path, body)
    assert answered == status and cause in answer["error"]


@pytest.mark.parametrize("framed", [bytes, lambda body: iter([body[:100], body[100:]])], ids=["whole", "chunked"])
def test_a_body_may_reach_the_limit_but_not_pass_it(served, framed):
    assert served.ask("/explain", framed(LARGEST_BODY)) == expected(["good"])
    for body in (LARGEST_BODY + b" ", LARGEST_BODY * 8):
        status, answer = served.ask("/explain", framed(body))
        assert status == 413 and "2,097,152 bytes" in answer["error"]


def test_a_body_that_never_comes_is_given_up(served, monkeypatch):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.01)
    assert served.ask("/explain", b"{", {"Content-Length": "20"})[0] == 408


@pytest.mark.parametrize(("path", "status"), [("/predict", 404), ("/explain", 405)])
def test_a_wrong_route_is_told_the_right_ones(served, path, status):
    answered, answer = served.ask(path)
    assert answered == status and "POST /explain" in answer["error"]


def test_a_token_guards_the_model_but_not_health(start, client_of):
    served = start("s3cret")
    for path in ("/", "/explain"):
        for given in (None, "Bearer", "Bearer s3cre", "Bearer s3crett", "Bearer sécret", "Basic s3cret", "s3cret"):
            assert served.ask(path, b"not read", {"Authorization": given} if given else {})[0] == 401
    assert served.ask("/explain", {"inputs": "good"}, {"Authorization": "bearer s3cret"}) == expected(["good"])
    assert client_of(served, "s3cret").text_classification("good")[0].label == "yes"
    assert served.ask("/health")[0] == 200
    assert served.ask("/openapi.json")[1]["paths"]["/explain"]["post"]["security"] == [{"token": []}]


@pytest.mark.parametrize("text", ["good soup", "good soup. " * 400], ids=["small", "large"])
def test_a_pair_gets_the_answer_that_python_gives(start, encoder, processor, text):
    model = make_model("tracenet", encoder(), separator_token_id=processor.tokenizer.sep_token_id)
    explainer = Analyzer(model, processor)._explainer()
    pairs = [{"text": text, "text_pair": aspect} for aspect in ("soup", "the film")]
    wanted = [result.polarity for result in explainer(pairs)]
    assert wanted[0] != pytest.approx(wanted[1], abs=1e-6)
    served = start(explainer=explainer)
    _, results = served.ask("/explain", {"inputs": pairs})
    assert [result["polarity"] for result in results] == pytest.approx(wanted, abs=1e-6)
    _, (result,) = served.ask("/explain", {"inputs": pairs[1]})
    assert "missing_pair" not in result["warning_codes"]


def test_openapi_describes_the_routes_and_its_examples_work(served):
    _, description = served.ask("/openapi.json")
    schemas = description["components"]["schemas"]
    assert set(description["paths"]) == {"/", "/explain", "/health"}
    assert set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(description))) <= set(schemas)
    assert set(schemas["Explanation"]["properties"]) == set(Explanation(text="").to_dict())
    for path, body in {"/": "ClassifyBody", "/explain": "ExplainBody"}.items():
        assert served.ask(path, schemas[body]["examples"][0])[0] == 200
    with closing(send(served.port, "/docs")) as connection:
        assert b"/openapi.json" in connection.getresponse().read()


@pytest.mark.parametrize(
    ("address", "token", "warns"), [("127.0.0.1", None, False), ("0.0.0.0", None, True), ("0.0.0.0", "set", False)]
)
def test_an_open_server_beyond_loopback_is_warned_of(caplog, address, token, warns):
    running.warn_if_open(address, token)
    assert ("SENTITRACE_TOKEN" in caplog.text) == warns


def test_a_port_in_use_is_refused_before_the_model_loads(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = command("serve", "--port", port, "--model", "./absent", fails=True)
    assert f"127.0.0.1, port {port}: Address already in use" in error


@pytest.mark.parametrize(("token", "cause"), [("", "is empty"), ("two words", "without spaces")])
def test_an_unusable_token_is_refused(command, monkeypatch, token, cause):
    monkeypatch.setenv("SENTITRACE_TOKEN", token)
    assert cause in command("serve", "--port", 0, "--model", "./absent", fails=True)


def test_a_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert "pip install fastapi uvicorn" in command("serve", "--port", 0, fails=True)


SERVE_WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers"]))
from stand_in_backend import CountingBackend, WordTokenizer
from sentitrace.apps import cli
from sentitrace.inference.explainer import Explainer

class HeldBackend(CountingBackend):
    def run(self, windows, **wanted):
        if windows[0].text == "good":
            print("busy", flush=True)
            sys.stdin.readline()
        return super().run(windows)

cli._load = lambda *_: Explainer(HeldBackend(), WordTokenizer())
cli.main(["serve", "--port", "0"])
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_stopped_server_finishes_its_open_request(stop):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = os.environ | {"SENTITRACE_TOKEN": "s3cret"}
    program = [sys.executable, "-c", SERVE_WITHOUT_TORCH]
    with subprocess.Popen(program, cwd=Path(__file__).parent, env=environment, text=True, **pipes) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())
            assert address, process.stderr.read()
            port = int(address[1])
            assert receive(send(port, "/explain", {"inputs": "bad"}))[0] == 401
            connection = send(port, "/explain", {"inputs": "good"}, {"Authorization": "Bearer s3cret"})
            assert process.stdout.readline() == "busy\n"
            process.send_signal(stop)
            wait_until(lambda: not is_listening(port))
            assert process.communicate("go on\n", PATIENCE) == ("", "")
            assert (receive(connection), process.returncode) == (expected(["good"]), 0)
        finally:
            process.kill()
