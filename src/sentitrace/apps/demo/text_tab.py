"""The tab that explains one text."""

import gradio

from ...inference.svg_drawing import DEFAULT_WIDTH, MIN_WIDTH
from .messages import Messages
from .models import Models, terms_in

_WIDEST_DRAWING = 1100
_WITH_WIDTH = """(model, aspects, text) => [model, aspects, text, document.getElementById("text-tab").clientWidth]"""
# This runs in the browser, so typing costs no requests, and an answer that comes after a change is never shown.
_IF_CURRENT = """(answer, ...asked) => {
    const isCurrent = answer && asked.every((value, index) => value === answer.asked[index]);
    return isCurrent ? answer.html : "";
}"""


def _explain(models: Models, model: str, aspects: str, text: str, width: int) -> str:
    messages = Messages()
    drawing = ""
    with messages.gathering():
        explainer = models.load(model)
        terms = terms_in(aspects, explainer.info)
        (result,) = models.explain(explainer, [text], terms)
        drawing = result._repr_html_(min(max(width, MIN_WIDTH), _WIDEST_DRAWING))
        mentioned = {aspect.term for aspect in result.aspects}
        for term in terms:
            if term not in mentioned:
                messages.add("notice", f"“{term}” is not mentioned in the text.")
    return messages.to_html() + drawing


def add_text_tab(models: Models, model: gradio.Dropdown, aspects: gradio.Textbox) -> None:
    """Add the tab to the page that is being built."""

    def answer_for(model: str, aspects: str, text: str, width: int | None) -> dict[str, object]:
        html = _explain(models, model, aspects or "", text or "", width or DEFAULT_WIDTH)
        return {"asked": [model, aspects, text], "html": html}

    with gradio.Tab("A text"), gradio.Column(elem_id="text-tab"):
        text = gradio.Textbox("", label="Text", placeholder="The rooms are lovely, but the walls are thin.")
        button = gradio.Button("Explain", variant="primary")
        drawing = gradio.HTML(elem_id="drawing", padding=False, min_height=60)
        width = gradio.Number(precision=0, visible=False)
        answer = gradio.JSON(visible=False)

    asked = [model, aspects, text]
    answered = gradio.on(
        [button.click, text.submit],
        answer_for,
        [*asked, width],
        answer,
        js=_WITH_WIDTH,
        show_progress_on=drawing,
        trigger_mode="always_last",
    )
    answered.then(None, [answer, *asked], drawing, js=_IF_CURRENT)
    gradio.on([field.change for field in asked], None, [answer, *asked], drawing, js=_IF_CURRENT)
