"""The box that takes a file, and its limit of size."""

import gradio

MAX_UPLOAD_MB = 100
MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 2**20

# The server enforces the limit, but Gradio tells of that only in passing, and to no handler. So the browser stops a
# larger file before Gradio sees it.
_REFUSE_LARGE_FILES = """
const refusal = element.querySelector("p");
const check = (event) => {
    const [file] = event.dataTransfer?.files ?? event.target.files ?? [];
    if (!file || !event.target.closest("#upload")) return;
    refusal.hidden = file.size <= props.most_bytes;
    if (refusal.hidden) return;
    refusal.textContent = `${file.name}: ${props.reason}`;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "change") event.target.value = "";
    else event.target.dispatchEvent(new DragEvent("dragleave", { bubbles: true }));
};
const tab = element.closest("[role=tabpanel]");
for (const type of ["change", "drop"]) tab.addEventListener(type, check, { capture: true });
"""


def add_upload_box() -> gradio.File:
    """Add the box to the tab that is being built."""
    gradio.Markdown(f"CSV, TSV, Excel, JSON, Parquet or plain lines, of up to {MAX_UPLOAD_MB} MB.")
    file = gradio.File(label="File", elem_id="upload")
    gradio.HTML(
        '<p class="said said-error" role="alert" hidden></p>',
        elem_id="too-large",
        padding=False,
        js_on_load=_REFUSE_LARGE_FILES,
        most_bytes=MAX_UPLOAD_BYTES,
        reason=f"this is over {MAX_UPLOAD_MB} MB. Split it, or score it with the command “sentitrace predict”.",
    )
    return file
