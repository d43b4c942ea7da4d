// The view of the input files: their progress, and then their totals, charts and advice.

import { callServer, Refresher } from "../api.js";
import { findElement, getElement } from "../dom.js";
import { AdvicePanel } from "./advice.js";
import { Histogram } from "./histogram.js";
import { markSelectedEntity, renderEntities, renderLargestItems } from "./lists.js";
import { renderNotices, renderProgress, renderTotals } from "./status.js";
import { Treemap } from "./treemap.js";

/** @import { Overview, ProfileView, Settings } from "../types.d.ts" */

const POLL_MILLISECONDS = 150;

export class TableView {
  #histogram = new Histogram();
  #treemap = new Treemap();
  #advice;
  #openItem;
  #groupSelect = findElement("#group-select", HTMLSelectElement);
  /** @type {string | null} `null` selects all items. */
  #entity = null;
  #profileRefresher = new Refresher(
    () => callServer("table/profile", { entity: this.#entity }),
    (profile) => profile && this.#showProfile(profile),
  );

  /**
   * @param {Settings} settings
   * @param {(text: string) => void} openItem Opens an item, given as DynamoDB JSON, in the editor.
   */
  constructor(settings, openItem) {
    this.#advice = new AdvicePanel(settings.traffic);
    this.#openItem = openItem;
    for (const element of document.querySelectorAll(".file-names"))
      element.textContent = settings.files.map((name) => (name === "-" ? "standard input" : name)).join(", ");
    getElement("group-button").addEventListener("click", async () => {
      if (!(await callServer("table/group", { attribute: this.#groupSelect.value || null }))) return;
      await this.load();
      this.#groupSelect.focus();
    });
  }

  /** Displays the server's progress until it has analyzed the input, and then the result. */
  async load() {
    let status = await callServer("table");
    while (status?.state === "loading") {
      renderProgress(status);
      showSection("loading");
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      status = await callServer("table");
    }
    if (status?.state === "failed") getElement("failure-message").textContent = status.message;
    if (status?.state === "ready") await this.#showOverview(status);
    if (status) showSection(status.state);
    // One item needs no overview, unless the user has selected a view.
    if (
      status?.state === "ready" &&
      status.totals.item_count === 1 &&
      status.errors.length + status.warnings.length === 0 &&
      location.hash === ""
    )
      await this.#openLargeItem(null, 0);
  }

  /** @param {Overview} overview */
  async #showOverview(overview) {
    renderNotices(overview);
    renderEntities(overview, (entity) => this.#selectEntity(entity));
    const options = overview.groupable_attributes.map((name) => new Option(name, name));
    this.#groupSelect.replaceChildren(new Option("Nothing", ""), ...options);
    this.#groupSelect.value = overview.group_attribute ?? "";
    getElement("group-field").hidden = getElement("group-button").hidden = options.length === 0;
    await Promise.all([this.#selectEntity(null), this.#advice.load(overview.totals)]);
  }

  /** @param {string | null} entity */
  #selectEntity(entity) {
    this.#entity = entity;
    return this.#profileRefresher.refresh();
  }

  /** @param {ProfileView} profile */
  #showProfile({ totals, histogram, attributes, largest }) {
    const entity = this.#entity;
    getElement("scope-title").textContent = entity === null ? "All items" : `Entity ${entity}`;
    markSelectedEntity(entity);
    renderTotals(totals);
    this.#histogram.showBuckets(histogram, totals.item_count);
    this.#treemap.showTiles(attributes, totals.bytes);
    renderLargestItems(largest, (index) => this.#openLargeItem(entity, index));
  }

  /**
   * @param {string | null} entity
   * @param {number} index
   */
  async #openLargeItem(entity, index) {
    const text = await callServer("table/item", { entity, index });
    if (text !== undefined) this.#openItem(text);
  }
}

/** @param {string} currentState */
function showSection(currentState) {
  for (const state of ["absent", "loading", "failed", "ready"]) {
    getElement(`table-${state}`).hidden = state !== currentState;
  }
}
