// Starts the page, and switches between its views and themes.

import { callServer, setRequestLimit } from "./api.js";
import { getElement } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { TableView } from "./table/table-view.js";

/** @param {string} defaultView The view for a URL without a fragment. */
function showCurrentView(defaultView) {
  const views = ["item", "table"];
  const currentView = views.find((view) => location.hash === `#${view}`) ?? defaultView;
  for (const view of views) {
    getElement(`${view}-view`).hidden = view !== currentView;
    getElement(`${view}-link`).ariaCurrent = view === currentView ? "page" : null;
  }
}

function enableThemeButton() {
  const button = getElement("theme-button");
  const preference = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} isDark */
  const setTheme = (isDark) => {
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    button.ariaPressed = String(isDark);
  };
  button.ariaPressed = String(preference.matches);
  preference.addEventListener("change", () => setTheme(preference.matches));
  button.addEventListener("click", () => setTheme(button.ariaPressed !== "true"));
}

enableThemeButton();
const settings = await callServer("settings");
if (settings) {
  setRequestLimit(settings.max_request_bytes);
  const defaultView = settings.files.length > 0 ? "table" : "item";
  addEventListener("hashchange", () => showCurrentView(defaultView));
  showCurrentView(defaultView);

  const editor = new Editor(settings.example);
  const tableView = new TableView(settings, async (text) => {
    await editor.openItem(text);
    location.hash = "item";
    showCurrentView(defaultView);
    editor.focusTree();
    scrollTo(0, 0);
  });
  await Promise.all([editor.openItem(settings.example), tableView.load()]);
}
