"""A browser's side of Streamlit's websocket protocol, without the browser."""

import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Client:
    def __init__(self, server, query=""):
        self.query, self.frames, self.elements, self.polls = query, [], [], {}
        self.socket = connect(
            f"{server.url.replace('http', 'ws')}/_stcore/stream", ssl=server.tls, max_size=None, proxy=None
        )

    def __enter__(self):
        self.socket.__enter__()
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, page="", fragment="", values=None, automatic=False):
        """`values` maps widget ids to text, to a number, to a tick, or to "click"."""
        message = BackMsg()
        run = message.rerun_script
        run.query_string, run.page_name, run.fragment_id, run.is_auto_rerun = self.query, page, fragment, automatic
        for widget, value in (values or {}).items():
            field = "trigger_value" if value == "click" else "bool_value" if value is True else "string_value"
            field = "double_value" if isinstance(value, float) else field
            run.widget_states.widgets.add(id=widget, **{field: True if value == "click" else value})
        self.socket.send(message.SerializeToString())

    def receive(self, timeout_s=90):
        """Whether this message ended a run."""
        self.frames.append(frame := self.socket.recv(timeout_s))
        message = ForwardMsg.FromString(frame)
        if message.delta.HasField("new_element"):
            element = message.delta.new_element
            self.elements.append((getattr(element, element.WhichOneof("type")), message.delta.fragment_id))
        if message.HasField("auto_rerun"):
            self.polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        return message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def run(self, *arguments, **options):
        """Returns the seconds that the answer took."""
        began, self.elements = time.perf_counter(), []
        self.send(*arguments, **options)
        while not self.receive():
            pass
        return time.perf_counter() - began

    def widget(self, label):
        """Its id and its fragment's."""
        return next(
            (each.id, fragment) for each, fragment in self.elements if getattr(each, "label", "").startswith(label)
        )

    def shows(self, text):
        return any(text in str(each).replace("\\", "") for each, _ in self.elements)
