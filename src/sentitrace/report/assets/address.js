// The view lives in the address, after its "#", so that a link can be sent on and Back works.

const OPENED_PREFIX = "open.";
// How the page is laid out, as opposed to which rows it counts.
const SETTINGS = ["compare", "sort", "groups", "themes", "chart"];

/**
 * A view has `filters`, the criteria of the rows that the page counts; `opened`, those of the rows in the drawer, which
 * is shut if there are none; and `settings`. Whatever else the address holds is passed over.
 */
function currentView() {
  const view = { filters: [], opened: [], settings: {} };
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    const opened = name.startsWith(OPENED_PREFIX) ? name.slice(OPENED_PREFIX.length) : null;
    if (FACETS.has(name)) view.filters.push([name, value]);
    else if (FACETS.has(opened)) view.opened.push([opened, value]);
    else if (SETTINGS.includes(name)) view.settings[name] = value;
  }
  return view;
}

/** The address of the current view, with some of its parts replaced. The drawer is shut unless they open it. */
function addressWith(changes) {
  const view = { ...currentView(), opened: [], ...changes };
  const opened = view.opened.map(([facet, key]) => [OPENED_PREFIX + facet, key]);
  // After a bare "#", a browser would scroll to the top.
  return `#?${new URLSearchParams([...view.filters, ...Object.entries(view.settings), ...opened])}`;
}

function addressWithSetting(name, value) {
  return addressWith({ settings: { ...currentView().settings, [name]: value } });
}

/** The address with a facet filtered by one key, or by none if that is null. */
function addressWithFilter(facet, key) {
  const others = currentView().filters.filter(([name]) => name !== facet);
  return addressWith({ filters: key === null ? others : [...others, [facet, key]] });
}

/** Shows a view at once, rather than when the browser gets round to saying that the address has changed. */
function goTo(address, { replace = false } = {}) {
  if (replace) location.replace(address);
  else location.hash = address;
  showView();
}
