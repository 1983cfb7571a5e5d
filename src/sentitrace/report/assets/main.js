// Shows the view that the address names, now and whenever it changes.

const FOCUSABLE = "a, button, input, select";

// The view as it was last shown, and its texts.
const shown = { page: null, opened: null, texts: null };

/** Runs `redraw`, and then puts the focus on what has taken the place of the element that had it. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  const section = focused.closest("#page > [id], main > [id]");
  const place = section ? [...section.querySelectorAll(FOCUSABLE)].indexOf(focused) : -1;
  redraw();
  if (focused.isConnected || section === null) return;
  const candidates = [...section.querySelectorAll(FOCUSABLE)];
  const heir = document.getElementById(focused.id) ?? candidates[place] ?? candidates.at(-1);
  (heir ?? document.getElementById("search")).focus({ preventScroll: true });
}

function showPage(view) {
  const scope = Slice.of(view.filters);
  const texts = scope.where("labelled", "yes");
  shown.texts = texts;
  showFilters(view.filters);
  showSummary(view, scope, texts);
  showThemes(view, texts);
  showAspects(texts);
  showGroups(view, texts);
  showChanges(view, texts);
  showTexts(texts);
  document.getElementById("status").textContent = `The page counts ${counted(texts.size, "text")}.`;
}

/** Opening the drawer leaves the page as it is, so that shutting it returns to the same place. */
function showView() {
  const view = currentView();
  const page = JSON.stringify([view.filters, view.settings]);
  const opened = JSON.stringify(view.opened);
  // It is shut first, so that the focus is back in the page when that is redrawn.
  if (view.opened.length === 0) showDrawer([]);
  if (page !== shown.page) keepingFocus(() => showPage(view));
  if (view.opened.length > 0 && opened !== shown.opened) showDrawer(view.opened);
  Object.assign(shown, { page, opened });
}

showSource();
buildFilters();
showView();
addEventListener("hashchange", showView);
document.getElementById("download").addEventListener("click", () => downloadRows(shown.texts.rows));
document.getElementById("print").addEventListener("click", () => print());
drawer.addEventListener("cancel", shutDrawer);
drawer.addEventListener("click", (event) => {
  // Its content fills it, so only a click on the backdrop has the drawer itself as its target.
  if (event.target === drawer) shutDrawer();
});
