"""The page: the choice of a model and of aspects, over a tab for a text and one for a file."""

import gradio

from ...inference.backend import ModelInfo
from .file_runs import Runs
from .file_tab import FileTab
from .messages import Messages, notice
from .models import Models, has_aspects
from .text_tab import add_text_tab

_ASPECTS_HINT = "Things to ask about, if any"


def _describe(info: ModelInfo) -> str:
    abilities = {
        "opinions": info.has_opinions,
        "word effects": info.has_effects,
        "phrase trees": info.has_trees,
        "layers of word weights": info.layer_count > 0,
    }
    given = ["labels", *(name for name, is_given in abilities.items() if is_given)]
    return f"Gives {', '.join(given)}"


def build_page(models: Models, runs: Runs) -> gradio.Blocks:
    """The page, ready to launch."""
    with gradio.Blocks(title="sentitrace", analytics_enabled=False) as page:
        gradio.Markdown("# sentitrace\nThe sentiment of a text, and the reasons.")
        with gradio.Row():
            model = gradio.Dropdown(
                models.names, value=models.names[0], label="Model", info="Loading", filterable=False
            )
            aspects = gradio.Textbox("", label="Aspects", info=_ASPECTS_HINT, placeholder="battery, delivery")
        about_model = gradio.HTML(elem_id="about-model", padding=False)
        with gradio.Tabs():
            add_text_tab(models, model, aspects)
            file_tab = FileTab(runs, model, aspects)

        def offer_options(name: str) -> dict[gradio.components.Component, object]:
            """Load a model, and disable the options that it lacks."""
            messages = Messages()
            changes = {model: gradio.update(info="Could not be loaded")}
            with messages.gathering():
                info = models.load(name).info
                for warning in info.notices:
                    messages.add("notice", warning.text)
                hint = _ASPECTS_HINT if has_aspects(info) else "This model cannot find aspects"
                changes = {
                    model: gradio.update(info=_describe(info)),
                    aspects: gradio.update(interactive=has_aspects(info), info=hint),
                    file_tab.opinions: file_tab.offer_opinions(info),
                }
            return changes | {about_model: messages.to_html()}

        def announce_loading() -> tuple[object, str]:
            return gradio.update(info="Loading"), notice("Loading the model. The first time, it may be downloaded.")

        quietly = {"show_progress": "hidden", "trigger_mode": "always_last"}
        chosen = gradio.on([page.load, model.change], announce_loading, None, [model, about_model], **quietly)
        chosen.then(offer_options, model, [model, aspects, file_tab.opinions, about_model], **quietly)
        page.unload(file_tab.discard)
    return page
